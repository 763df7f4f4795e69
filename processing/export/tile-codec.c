#include "export/tile-codec.h"

#include "engine/node.h"
#include "source/formats/tiff-predictor.h"

#include <libdeflate.h>
#include <tiff.h>
#include <zstd.h>

/* After a predictor, higher levels take several times as long to save a few per cent. */
enum {
    LEVEL = 1,
    MOST_ROW_BYTES = NADIR_TILE * 8,
};

static void predict_row(const NadirTileCodec *codec, guint8 *row)
{
    _Alignas(8) guint8 original[MOST_ROW_BYTES];
    int count = NADIR_TILE * codec->interleaved;
    memcpy(original, row, (size_t)count * nadir_sample_size(codec->type));
    if (codec->predictor == PREDICTOR_FLOATINGPOINT)
        nadir_predictor_apply_floating(codec->type, row, original, count);
    else
        nadir_predictor_apply_horizontal(codec->type, row, original, count, codec->interleaved);
}

static void restore_row(const NadirTileCodec *codec, guint8 *row)
{
    _Alignas(8) guint8 stored[MOST_ROW_BYTES];
    size_t size = nadir_sample_size(codec->type), step = codec->interleaved;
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

static GBytes *deflate(const void *samples, size_t size)
{
    static GPrivate mine = G_PRIVATE_INIT((GDestroyNotify)libdeflate_free_compressor);
    if (g_private_get(&mine) == NULL)
        g_private_set(&mine, libdeflate_alloc_compressor(LEVEL));
    struct libdeflate_compressor *compressor = g_private_get(&mine);

    size_t room = libdeflate_zlib_compress_bound(compressor, size);
    void *packed = g_malloc(room);
    return g_bytes_new_take(packed,
                            libdeflate_zlib_compress(compressor, samples, size, packed, room));
}

static void free_zstd_context(gpointer context)
{
    ZSTD_freeCCtx(context);
}

static GBytes *compress_zstd(const void *samples, size_t size)
{
    static GPrivate mine = G_PRIVATE_INIT(free_zstd_context);
    if (g_private_get(&mine) == NULL)
        g_private_set(&mine, ZSTD_createCCtx());

    size_t room = ZSTD_compressBound(size);
    void *packed = g_malloc(room);
    size_t length = ZSTD_compressCCtx(g_private_get(&mine), packed, room, samples, size, LEVEL);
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
    for (size_t at = 0; codec->predictor != PREDICTOR_NONE && at < size; at += size / NADIR_TILE)
        predict_row(codec, (guint8 *)samples + at);
    if (codec->compression == NADIR_COMPRESS_NONE)
        return g_bytes_new(samples, size);
    return codec->compression == NADIR_COMPRESS_ZSTD ? compress_zstd(samples, size)
                                                     : deflate(samples, size);
}

static gboolean expand(NadirCompression compression, GBytes *encoded, void *samples, size_t size)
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
    if (!expand(codec->compression, encoded, samples, size))
        return FALSE;
    for (size_t at = 0; codec->predictor != PREDICTOR_NONE && at < size; at += size / NADIR_TILE)
        restore_row(codec, (guint8 *)samples + at);
    return TRUE;
}
