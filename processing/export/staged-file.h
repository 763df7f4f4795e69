/* A file that is written under a temporary name, and takes its target's place only when complete.
 * Freeing one that was not committed removes it. */
#pragma once

#include <glib.h>

typedef struct {
    char *target;
    char *temporary;
    int descriptor;
} NadirStagedFile;

NadirStagedFile *nadir_staged_file_new(const char *target, GError **error);
gboolean nadir_staged_file_commit(NadirStagedFile *file, GError **error);
void nadir_staged_file_free(NadirStagedFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NadirStagedFile, nadir_staged_file_free)

/* Whether both paths lead to one existing file, through links or not. */
gboolean nadir_is_same_file(const char *a, const char *b);
