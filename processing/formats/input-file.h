/* A file of pixels that stays open for any number of threads to read, and the names of files. */
#pragma once

#include "core/arena.h"

typedef struct {
    const char *path;
    int descriptor;
    gint64 size; /* when it was opened */
} NadirInputFile;

/* The file is closed with the arena. */
const NadirInputFile *nadir_input_file_open(NadirArena *arena, const char *path, GError **error);

/* Fails, with both sizes, if the file is shorter than `needed` bytes. */
gboolean nadir_input_file_check_size(const NadirInputFile *file, guint64 needed, GError **error);

/* Fills `count` rows of `row_bytes` each from consecutive bytes of the file. */
gboolean nadir_input_file_read_rows(const NadirInputFile *file, gint64 offset, char *const *rows,
                                    int count, size_t row_bytes, GError **error);
gboolean nadir_input_file_read(const NadirInputFile *file, gint64 offset, void *bytes, size_t size,
                               GError **error);

/* Whether a path ends in a dot and one of the `extensions`, such as "tif|tiff", in any case. */
gboolean nadir_path_has_extension(const char *path, const char *extensions);

/* The file's name for display, without its folder and its last extension. */
const char *nadir_path_title(NadirArena *arena, const char *path);

/* The paths in a folder that are not hidden, sorted. Empty if it cannot be listed. */
GPtrArray *nadir_folder_list(const char *folder);
