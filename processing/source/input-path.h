/* What a path from a user or a project means. This is the one place that decides:
 *
 *     @NAME        a layer of the project, unless a file is called so
 *     FILE:PART    variables or a vector layer in a file, unless a file is called so
 *     FOLDER:KEY   one of the scenes whose files lie in a folder or an archive
 *     a.tar.gz     an archive, which stands for the folder of its members
 *     a folder     its files, or the archive that is all it holds
 *
 * URLs and files of STAC items are told apart before this, by catalogue/item-path.h.
 * Which of a folder's files make a scene is a later question, for products/. */
#pragma once

#include "source/location.h"

typedef enum {
    NADIR_INPUT_LAYER,
    NADIR_INPUT_FOLDER,
    NADIR_INPUT_ARCHIVE,
    NADIR_INPUT_FILE, /* or nothing: opening it will say so */
} NadirInputType;

typedef struct {
    NadirInputType type;
    const char *address; /* absolute */
    const char *part;    /* after the colon, or NULL */
} NadirInputPath;

/* Its strings live in the arena. */
NadirInputPath nadir_input_path_parse(NadirArena *arena, const char *path);

/* The archive that an input is, or that is all its folder holds. Otherwise NULL. */
const char *nadir_input_path_find_archive(NadirArena *arena, const NadirInputPath *input);

/* Single questions, for callers that need no more. */
gboolean nadir_is_reference(const char *path);
gboolean nadir_is_archive(const char *path);
/* The absolute address of FILE in FILE or FILE:PART. Sets `part`, unless that is NULL, to the rest
 * of `path` or to NULL. */
char *nadir_location_file(const char *path, const char **part);
