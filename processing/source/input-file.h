/* A file of pixels that any number of threads can read. Only some of all such files are open at a
 * time. A read fails if the file is no longer what it was, so that no result mixes two versions. */
#pragma once

#include "base/path.h"

typedef struct {
    const char *path;
    gint64 size;     /* when it was opened */
    gint64 modified; /* likewise, in nanoseconds */
} NadirInputFile;

/* It lasts as long as the arena, even if it has no name left, as the members of a bundle do. */
const NadirInputFile *nadir_input_file_open(NadirArena *arena, const char *path, GError **error);

/* Fails, with both sizes, if the file is shorter than `needed` bytes. */
gboolean nadir_input_file_check_size(const NadirInputFile *file, guint64 needed, GError **error);
gboolean nadir_input_file_check_unchanged(const NadirInputFile *file, GError **error);

/* Rows that begin `pitch` bytes apart, and do not overlap. */
typedef struct {
    gint64 offset;
    size_t row_bytes, pitch;
    int count;
} NadirFileRows;

gboolean nadir_input_file_read_rows(const NadirInputFile *file, NadirFileRows from,
                                    char *const *rows, GError **error);
gboolean nadir_input_file_read(const NadirInputFile *file, gint64 offset, void *bytes, size_t size,
                               GError **error);

/* A name by which GDAL finds it, now and later. */
char *nadir_input_file_locate(const NadirInputFile *file);

/* How many descriptors may be kept open, of those wanted: fewer if the process has a low limit. */
guint nadir_descriptor_allowance(guint wanted);
