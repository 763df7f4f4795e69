#include "formats/tiff-spill.h"

#include "core/error.h"
#include "formats/input-file.h"

#include <errno.h>
#include <glib/gstdio.h>

struct NadirTiffSpill {
    int height;
    size_t row_bytes;

    GMutex lock; /* of the rest */
    int descriptor;
    gboolean *is_decoded; /* by plane */
};

static void free_spill(gpointer data)
{
    NadirTiffSpill *spill = data;
    if (spill->descriptor >= 0)
        close(spill->descriptor);
    g_mutex_clear(&spill->lock);
    g_free(spill->is_decoded);
    g_free(spill);
}

NadirTiffSpill *nadir_tiff_spill_new(NadirArena *arena, int plane_count, int height,
                                     size_t row_bytes)
{
    NadirTiffSpill *spill = g_new(NadirTiffSpill, 1);
    *spill = (NadirTiffSpill){height, row_bytes, .descriptor = -1,
                              .is_decoded = g_new0(gboolean, plane_count)};
    g_mutex_init(&spill->lock);
    return nadir_arena_keep(arena, spill, free_spill);
}

static gint64 locate(const NadirTiffSpill *spill, int plane, int y)
{
    return ((gint64)plane * spill->height + y) * (gint64)spill->row_bytes;
}

/* `row` has room for one. */
static gboolean decode_plane(NadirTiffSpill *spill, NadirTiff *handle, int plane, void *row,
                             GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&spill->lock);
    if (spill->descriptor < 0) {
        g_autofree char *name = NULL;
        spill->descriptor = g_file_open_tmp("nadir-XXXXXX", &name, error);
        if (spill->descriptor < 0)
            return FALSE;
        g_unlink(name);
    }
    for (int y = 0; !spill->is_decoded[plane] && y < spill->height; y++) {
        if (TIFFReadScanline(handle->tiff, row, y, plane) < 0)
            return nadir_tiff_fail_at(handle, 0, y, error);
        if (!nadir_temporary_write(spill->descriptor, locate(spill, plane, y), row,
                                   spill->row_bytes))
            return nadir_temporary_fail(handle->path, error);
    }
    spill->is_decoded[plane] = TRUE;
    return TRUE;
}

gboolean nadir_tiff_spill_read(NadirTiffSpill *spill, NadirTiff *handle, int plane, int y,
                               int row_count, void *rows, GError **error)
{
    return decode_plane(spill, handle, plane, rows, error) &&
           nadir_input_file_read(&(NadirInputFile){handle->path, spill->descriptor},
                                 locate(spill, plane, y), rows, row_count * spill->row_bytes,
                                 error);
}
