/* The URLs among the paths of a scene, as addresses that formats can read. */
#pragma once

#include "source/remote/remote-file.h"

typedef struct {
    const char **addresses; /* one for each path; those that are no URLs stay as they are */
    GPtrArray *files;       /* of NadirRemoteFile */
    guint path_count;
} NadirRemoteInputs;

/* Takes paths up to a NULL, and fetches all headers at once. The result lives in the arena. */
const NadirRemoteInputs *nadir_remote_inputs_open(NadirArena *arena, const char *const *paths,
                                                  GError **error);

/* After the formats have read their headers, and have listed the files that they use. */
gboolean nadir_remote_inputs_check(const NadirRemoteInputs *inputs, const GPtrArray *used_files,
                                   GError **error);
