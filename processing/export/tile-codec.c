#include "export/tile-codec.h"

#include "engine/node.h"
#include "export/quick-deflate.h"
#include "source/formats/tiff-predictor.h"

#include <libdeflate.h>
#include <tiff.h>
#include <zstd.h>

/* After a predictor, higher levels take several times as long to save a few per cent. */
enum {
    COMPRESSION_LEVEL = 1,
    MAX_ROW_BYTES = NADIR_TILE * 8,
};

static void apply_predictor(const NadirTileCodec *codec, guint8 *row)
{
    _Alignas(8) guint8 original[MAX_ROW_BYTES];
    int count = NADIR_TILE * codec->interleaved;
    memcpy(original, row, (size_t)count * nadir_sample_size(codec->type));
    if (codec->predictor == PREDICTOR_FLOATINGPOINT)
        nadir_predictor_apply_floating(codec->type, row, original, count);
    else
        nadir_predictor_apply_horizontal(codec->type, row, original, count, codec->interleaved);
}

static void undo_predictor(const NadirTileCodec *codec, guint8 *row)
{
    _Alignas(8) guint8 stored[MAX_ROW_BYTES];
    size_t size = nadir_sample_size(codec->type);
    size_t step = codec->interleaved;
    if (codec->predictor == PREDICTOR_FLOATINGPOINT) {
        memcpy(stored, row, NADIR_TILE * size);
        nadir_predictor_undo_floating(codec->type, row, stored, NADIR_TILE, NADIR_TILE);
    } else if (step == 1) {
        nadir_predictor_undo_horizontal(codec->type, row, row, NADIR_TILE);
    } else { /* only bytes are interleaved */
        for (size_t i = step; i < NADIR_TILE * step; i++)
            row[i] += row[i - step];
    }
}

static GBytes *compress_deflate(const void *samples, size_t size)
{
    static GPrivate per_thread = G_PRIVATE_INIT((GDestroyNotify)libdeflate_free_compressor);
    if (g_private_get(&per_thread) == NULL)
        g_private_set(&per_thread, libdeflate_alloc_compressor(COMPRESSION_LEVEL));
    struct libdeflate_compressor *compressor = g_private_get(&per_thread);

    size_t capacity = libdeflate_zlib_compress_bound(compressor, size);
    void *packed = g_malloc(capacity);
    size_t length = libdeflate_zlib_compress(compressor, samples, size, packed, capacity);
    return g_bytes_new_take(packed, length);
}

static void free_zstd_context(gpointer context)
{
    ZSTD_freeCCtx(context);
}

static GBytes *compress_zstd(const void *samples, size_t size)
{
    static GPrivate per_thread = G_PRIVATE_INIT(free_zstd_context);
    if (g_private_get(&per_thread) == NULL)
        g_private_set(&per_thread, ZSTD_createCCtx());

    size_t capacity = ZSTD_compressBound(size);
    void *packed = g_malloc(capacity);
    size_t length = ZSTD_compressCCtx(g_private_get(&per_thread), packed, capacity, samples, size,
                                      COMPRESSION_LEVEL);
    g_assert(!ZSTD_isError(length));
    return g_bytes_new_take(packed, length);
}

size_t nadir_tile_size(const NadirTileCodec *codec)
{
    return (size_t)NADIR_TILE * NADIR_TILE * codec->interleaved * nadir_sample_size(codec->type);
}

GBytes *nadir_tile_encode(const NadirTileCodec *codec, void *samples)
{
    size_t size = nadir_tile_size(codec);
    if (codec->predictor != PREDICTOR_NONE)
        for (size_t at = 0; at < size; at += size / NADIR_TILE)
            apply_predictor(codec, (guint8 *)samples + at);
    if (codec->compression == NADIR_COMPRESS_NONE)
        return g_bytes_new(samples, size);
    if (codec->compression == NADIR_COMPRESS_ZSTD)
        return compress_zstd(samples, size);
    GBytes *encoded = NULL;
    if (codec->predictor != PREDICTOR_NONE)
        encoded = nadir_quick_deflate(samples, size, size / NADIR_TILE);
    return encoded != NULL ? encoded : compress_deflate(samples, size);
}

static gboolean decompress(NadirCompression compression, GBytes *encoded, void *samples,
                           size_t size)
{
    gsize length;
    const void *bytes = g_bytes_get_data(encoded, &length);
    if (compression == NADIR_COMPRESS_ZSTD)
        return ZSTD_decompress(samples, size, bytes, length) == size;
    if (compression == NADIR_COMPRESS_NONE) {
        memcpy(samples, bytes, MIN(size, length));
        return length == size;
    }
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    gboolean done = libdeflate_zlib_decompress(inflater, bytes, length, samples, size, NULL) ==
                    LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(inflater);
    return done;
}

gboolean nadir_tile_decode(const NadirTileCodec *codec, GBytes *encoded, void *samples)
{
    size_t size = nadir_tile_size(codec);
    if (!decompress(codec->compression, encoded, samples, size))
        return FALSE;
    if (codec->predictor != PREDICTOR_NONE)
        for (size_t at = 0; at < size; at += size / NADIR_TILE)
            undo_predictor(codec, (guint8 *)samples + at);
    return TRUE;
}
