/* The names of files. */
#pragma once

#include "base/arena.h"

/* Whether a path ends in a dot and one of the `extensions`, such as "tif|tiff", in any case. */
gboolean nadir_path_has_extension(const char *path, const char *extensions);
gboolean nadir_tiff_is_named(const char *path);

/* The file's name for display, without its folder and its last extension. */
const char *nadir_path_title(NadirArena *arena, const char *path);

/* The way from a folder to a path, with ".." where it needs that. */
char *nadir_path_relative_to(const char *path, const char *folder);

/* Whether both paths lead to one existing file, through links or not. */
gboolean nadir_is_same_file(const char *a, const char *b);

/* The paths in a folder that are not hidden, sorted. Empty if it cannot be listed. */
GPtrArray *nadir_folder_list(const char *folder);

/* The same for paths that need not exist yet. */
gboolean nadir_is_same_path(const char *a, const char *b);
/* With another extension, such as "dbf", in place of the last. */
char *nadir_path_with_extension(const char *path, const char *extension);
