/* Files without a name in the temporary folder, which vanish however the program ends. Any number
 * of threads may read and write one. */
#pragma once

#include <glib.h>

/* A descriptor, or -1. */
int nadir_temporary_open(GError **error);

gboolean nadir_temporary_write(int descriptor, gint64 offset, const void *bytes, size_t size,
                               GError **error);
gboolean nadir_temporary_read(int descriptor, gint64 offset, void *bytes, size_t size,
                              GError **error);

/* Gives FALSE, with an error made from errno. */
gboolean nadir_temporary_fail(GError **error);

/* A part of one file that the whole process shares, so that any number of them take one descriptor.
 */
typedef struct {
    int descriptor;
    gint64 start, size;
} NadirTemporaryPart;

gboolean nadir_temporary_reserve(NadirTemporaryPart *part, gint64 size, GError **error);
/* Gives the space back. A zeroed part has none. */
void nadir_temporary_release(NadirTemporaryPart *part);
