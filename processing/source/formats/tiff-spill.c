#include "source/formats/tiff-spill.h"

#include "base/error.h"
#include "base/temporary-file.h"
#include "source/location.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
    PIECE_BYTES = 4 << 20,
    CANCEL_POLL_MICROSECONDS = 10000,
};

typedef enum {
    PENDING,
    DECODING,
    DECODED,
} State;

struct NadirTiffSpill {
    int chunk_width, chunk_height, height;
    size_t row_bytes;
    guint32 chunk_count;
    gboolean is_plain; /* the rows lie in the image's own file as they are wanted */

    GMutex lock; /* of the rest */
    GCond changed;
    NadirTemporaryPart rows;
    State *states;
};

static void free_spill(gpointer data)
{
    NadirTiffSpill *spill = data;
    nadir_temporary_release(&spill->rows);
    g_cond_clear(&spill->changed);
    g_mutex_clear(&spill->lock);
    g_free(spill->states);
    g_free(spill);
}

NadirTiffSpill *nadir_tiff_spill_new(NadirArena *arena, TIFF *tiff, NadirRect chunk,
                                     size_t row_bytes)
{
    guint32 height = 0;
    guint32 count = TIFFIsTiled(tiff) ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &height);
    NadirTiffSpill *spill = g_new(NadirTiffSpill, 1);
    *spill = (NadirTiffSpill){
        .chunk_width = chunk.width,
        .chunk_height = chunk.height,
        .height = (int)height,
        .row_bytes = row_bytes,
        .chunk_count = count,
        .is_plain = nadir_tiff_short(tiff, TIFFTAG_COMPRESSION, 0) == COMPRESSION_NONE &&
                    nadir_tiff_short(tiff, TIFFTAG_FILLORDER, 0) == FILLORDER_MSB2LSB &&
                    !TIFFIsByteSwapped(tiff),
        .states = g_new0(State, count)};
    g_mutex_init(&spill->lock);
    g_cond_init(&spill->changed);
    return nadir_arena_keep(arena, spill, free_spill);
}

/* The last strip of each plane may be short. Tiles are always whole. */
static int count_rows(const NadirTiffSpill *spill, TIFF *tiff, guint32 index)
{
    int top =
        (int)(index % nadir_divide_up(spill->height, spill->chunk_height)) * spill->chunk_height;
    return TIFFIsTiled(tiff) ? spill->chunk_height : MIN(spill->chunk_height, spill->height - top);
}

static gint64 row_offset(const NadirTiffSpill *spill, guint32 index, int row)
{
    return ((gint64)index * spill->chunk_height + row) * (gint64)spill->row_bytes;
}

static void describe_chunk(const NadirTiffSpill *spill, TIFF *image, int rows, TIFF *copy)
{
    static const guint32 tags[] = {TIFFTAG_BITSPERSAMPLE, TIFFTAG_SAMPLEFORMAT, TIFFTAG_FILLORDER,
                                   TIFFTAG_COMPRESSION};
    gboolean is_planar = nadir_tiff_short(image, TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE;
    TIFFSetField(copy, TIFFTAG_IMAGEWIDTH, spill->chunk_width);
    TIFFSetField(copy, TIFFTAG_IMAGELENGTH, rows);
    TIFFSetField(copy, TIFFTAG_ROWSPERSTRIP, rows);
    TIFFSetField(copy, TIFFTAG_SAMPLESPERPIXEL,
                 is_planar ? 1 : nadir_tiff_short(image, TIFFTAG_SAMPLESPERPIXEL, 1));
    TIFFSetField(copy, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    TIFFSetField(copy, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    for (guint i = 0; i < G_N_ELEMENTS(tags); i++)
        TIFFSetField(copy, tags[i], nadir_tiff_short(image, tags[i], 1));
    if (nadir_tiff_predictor(image) != PREDICTOR_NONE)
        TIFFSetField(copy, TIFFTAG_PREDICTOR, nadir_tiff_predictor(image));
}

/* libtiff decodes by rows only a strip, and holds all of one unless its file is mapped. So the
 * chunk's bytes become the one strip of a private TIFF, which nobody can shorten under the map. */
static gboolean copy_chunk(const NadirTiffSpill *spill, NadirTiff *handle, guint32 index,
                           int descriptor, GError **error)
{
    TIFF *image = handle->tiff;
    g_autoptr(NadirTiff) copy =
        nadir_tiff_open(g_get_tmp_dir(), descriptor, TIFFIsBigEndian(image) ? "w8b" : "w8l", error);
    if (copy == NULL)
        return FALSE;
    describe_chunk(spill, image, count_rows(spill, image, index), copy->tiff);

    gint64 start = (gint64)TIFFGetStrileOffset(image, index);
    gint64 size = (gint64)TIFFGetStrileByteCount(image, index);
    g_autofree char *piece = g_malloc(PIECE_BYTES);
    for (gint64 done = 0; done < size; done += PIECE_BYTES) {
        tmsize_t more = MIN(size - done, PIECE_BYTES);
        if (!nadir_location_read(handle->file, start + done, piece, more, error))
            return FALSE;
        if (TIFFWriteRawStrip(copy->tiff, 0, piece, more) != more)
            return nadir_temporary_fail(error);
    }
    return TIFFWriteDirectory(copy->tiff) || nadir_temporary_fail(error);
}

static gboolean decode_copy(const NadirTiffSpill *spill, NadirTiff *handle, guint32 index,
                            int descriptor, void *row, GError **error)
{
    g_autoptr(NadirTiff) copy = nadir_tiff_open(handle->path, descriptor, "rMc", error);
    if (copy == NULL)
        return FALSE;
    int rows = count_rows(spill, handle->tiff, index);
    int rows_at_once = (int)MAX(PIECE_BYTES / spill->row_bytes, 1);
    for (int y = 0; y < rows; y++) {
        if (!nadir_check_not_cancelled(error))
            return FALSE;
        if (TIFFReadScanline(copy->tiff, row, y, 0) < 0)
            return nadir_tiff_fail(copy, _("Some of its pixels are damaged"), error);
        if (!nadir_temporary_write(spill->rows.descriptor,
                                   spill->rows.start + row_offset(spill, index, y), row,
                                   spill->row_bytes, error))
            return FALSE;
        if (y % rows_at_once == 0 && copy->map != NULL)
            madvise(copy->map, copy->map_size, MADV_DONTNEED);
    }
    return TRUE;
}

/* The lock is held before and after, but not meanwhile. `row` has room for one. */
static gboolean decode_chunk(NadirTiffSpill *spill, NadirTiff *handle, guint32 index, void *row,
                             GError **error)
{
    spill->states[index] = DECODING;
    g_mutex_unlock(&spill->lock);
    int descriptor = nadir_temporary_open(error);
    gboolean done = descriptor >= 0 && copy_chunk(spill, handle, index, descriptor, error) &&
                    decode_copy(spill, handle, index, descriptor, row, error);
    if (descriptor >= 0)
        close(descriptor);
    g_mutex_lock(&spill->lock);
    spill->states[index] = done ? DECODED : PENDING;
    g_cond_broadcast(&spill->changed);
    return done;
}

/* A thread that would wait for another decodes the next chunk, which the pass will want soon. */
static gboolean await_chunk(NadirTiffSpill *spill, NadirTiff *handle, guint32 index, void *row,
                            GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&spill->lock);
    if (spill->rows.size == 0 &&
        !nadir_temporary_reserve(&spill->rows, row_offset(spill, spill->chunk_count, 0), error))
        return FALSE;
    if (spill->states[index] == DECODING && index + 1 < spill->chunk_count &&
        spill->states[index + 1] == PENDING)
        decode_chunk(spill, handle, index + 1, row, NULL);
    while (spill->states[index] == DECODING) {
        /* The thread that decodes it may belong to a run that goes on. */
        if (!nadir_check_not_cancelled(error))
            return FALSE;
        g_cond_wait_until(&spill->changed, &spill->lock,
                          g_get_monotonic_time() + CANCEL_POLL_MICROSECONDS);
    }
    return spill->states[index] == DECODED || decode_chunk(spill, handle, index, row, error);
}

gboolean nadir_tiff_spill_read(NadirTiffSpill *spill, NadirTiff *handle, guint32 index, int x,
                               int y, void *row, GError **error)
{
    int number = y % spill->chunk_height;
    if (!spill->is_plain)
        return await_chunk(spill, handle, index, row, error) &&
               nadir_temporary_read(spill->rows.descriptor,
                                    spill->rows.start + row_offset(spill, index, number), row,
                                    spill->row_bytes, error);
    if ((number + 1) * spill->row_bytes > TIFFGetStrileByteCount(handle->tiff, index))
        return nadir_tiff_fail_at(handle, x, y, error);
    gint64 offset = (gint64)TIFFGetStrileOffset(handle->tiff, index) + row_offset(spill, 0, number);
    return nadir_location_read(handle->file, offset, row, spill->row_bytes, error);
}
