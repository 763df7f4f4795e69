/* A list of encoded tiles that wait on disk, beside the output, for their turn in it. One thread
 * appends; afterwards any may read. */
#pragma once

#include <glib.h>

typedef struct NadirSpool NadirSpool;

NadirSpool *nadir_spool_new(const char *output, GError **error);
void nadir_spool_free(NadirSpool *spool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NadirSpool, nadir_spool_free)

/* Has the form of a NadirTileSink's `put`. */
gboolean nadir_spool_append(gpointer spool, const void *bytes, size_t size, GError **error);

int nadir_spool_count(const NadirSpool *spool);
GBytes *nadir_spool_read(const NadirSpool *spool, int index, GError **error);
