#include "engine/spill.h"

#include "base/temporary-file.h"

#include <unistd.h>

struct NadirSpill {
    GMutex lock;
    int descriptor; /* -1 until the first block comes */
    gint64 end;
    GHashTable *free_offsets; /* size → GArray of offsets */
};

typedef struct {
    NadirSpill *spill;
    gint64 offset;
    size_t size;
    NadirRect area;
} Extent;

NadirSpill *nadir_spill_new(void)
{
    NadirSpill *spill = g_new(NadirSpill, 1);
    *spill = (NadirSpill){.descriptor = -1};
    spill->free_offsets = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    g_mutex_init(&spill->lock);
    return spill;
}

void nadir_spill_free(NadirSpill *spill)
{
    if (spill->descriptor >= 0)
        close(spill->descriptor);
    g_hash_table_unref(spill->free_offsets);
    g_mutex_clear(&spill->lock);
    g_free(spill);
}

static GArray *find_free_offsets(NadirSpill *spill, size_t size)
{
    GArray *offsets = g_hash_table_lookup(spill->free_offsets, GSIZE_TO_POINTER(size));
    if (offsets == NULL) {
        offsets = g_array_new(FALSE, FALSE, sizeof(gint64));
        g_hash_table_insert(spill->free_offsets, GSIZE_TO_POINTER(size), offsets);
    }
    return offsets;
}

static void release_extent(gpointer data)
{
    g_autofree Extent *extent = data;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&extent->spill->lock);
    g_array_append_val(find_free_offsets(extent->spill, extent->size), extent->offset);
}

static GBytes *allocate_extent(NadirSpill *spill, size_t size, NadirRect area, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&spill->lock);
    if (spill->descriptor < 0)
        spill->descriptor = nadir_temporary_open(error);
    if (spill->descriptor < 0)
        return NULL;

    Extent *extent = g_new(Extent, 1);
    *extent = (Extent){.spill = spill, .offset = spill->end, .size = size, .area = area};
    GArray *offsets = find_free_offsets(spill, size);
    if (offsets->len > 0) {
        extent->offset = g_array_index(offsets, gint64, offsets->len - 1);
        g_array_set_size(offsets, offsets->len - 1);
    } else {
        spill->end += (gint64)size;
    }
    return g_bytes_new_with_free_func(extent, sizeof *extent, release_extent, extent);
}

GBytes *nadir_spill_write(NadirSpill *spill, const NadirPlane *planes, int count, GError **error)
{
    gint64 plane_bytes = planes->pitch * planes->area.height;
    g_autoptr(GBytes) entry = allocate_extent(spill, count * plane_bytes, planes->area, error);
    for (int i = 0; entry != NULL && i < count; i++) {
        gint64 offset = ((const Extent *)g_bytes_get_data(entry, NULL))->offset + i * plane_bytes;
        if (!nadir_temporary_write(spill->descriptor, offset, planes[i].data, plane_bytes, error))
            return NULL;
    }
    return g_steal_pointer(&entry);
}

gboolean nadir_spill_read(GBytes *entry, int index, const NadirPlane *rows, GError **error)
{
    const Extent *extent = g_bytes_get_data(entry, NULL);
    gint64 row = (gint64)index * extent->area.height + rows->area.y - extent->area.y;
    return nadir_temporary_read(extent->spill->descriptor, extent->offset + row * rows->pitch,
                                rows->data, rows->pitch * rows->area.height, error);
}
