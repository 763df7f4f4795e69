#include "export/spool.h"

#include "base/staged-file.h"

struct NadirSpool {
    NadirStagedFile *file;
    GArray *offsets; /* of each item, and then of the end */
};

NadirSpool *nadir_spool_new(const char *output, GError **error)
{
    NadirStagedFile *file = nadir_staged_file_new(output, error);
    if (file == NULL)
        return NULL;
    nadir_staged_file_hide(file);
    NadirSpool *spool = g_new(NadirSpool, 1);
    *spool = (NadirSpool){.file = file, .offsets = g_array_new(FALSE, TRUE, sizeof(gint64))};
    g_array_set_size(spool->offsets, 1); /* the first offset is 0 */
    return spool;
}

void nadir_spool_free(NadirSpool *spool)
{
    nadir_staged_file_free(spool->file);
    g_array_unref(spool->offsets);
    g_free(spool);
}

int nadir_spool_count(const NadirSpool *spool)
{
    return (int)spool->offsets->len - 1;
}

gboolean nadir_spool_append(gpointer spool, const void *bytes, size_t size, GError **error)
{
    const NadirSpool *self = spool;
    gint64 start = g_array_index(self->offsets, gint64, nadir_spool_count(self));
    gint64 end = start + (gint64)size;
    g_array_append_val(self->offsets, end);
    return nadir_staged_file_write(self->file, start, bytes, size, error);
}

GBytes *nadir_spool_read(const NadirSpool *spool, int index, GError **error)
{
    const gint64 *offset = &g_array_index(spool->offsets, gint64, index);
    size_t size = offset[1] - offset[0];
    g_autofree void *bytes = g_malloc(size);
    if (!nadir_staged_file_read(spool->file, *offset, bytes, size, error))
        return NULL;
    return g_bytes_new_take(g_steal_pointer(&bytes), size);
}
