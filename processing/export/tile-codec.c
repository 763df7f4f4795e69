#include "export/tile-codec.h"

#include "engine/node.h"

#include <libdeflate.h>
#include <tiff.h>
#include <zstd.h>

/* After a predictor, higher levels take several times as long to save a few per cent. */
enum {
    LEVEL = 1,
    MOST_ROW_BYTES = NADIR_TILE * 8,
};

#define DEFINE_SUBTRACT(name, T)                                                                   \
    static void name(void *row, const void *original, int count, int step)                         \
    {                                                                                              \
        for (int i = step; i < count; i++)                                                         \
            ((T *)row)[i] = (T)(((const T *)original)[i] - ((const T *)original)[i - step]);       \
    }
DEFINE_SUBTRACT(subtract_8, guint8)
DEFINE_SUBTRACT(subtract_16, guint16)
DEFINE_SUBTRACT(subtract_32, guint32)
DEFINE_SUBTRACT(subtract_64, guint64)

/* The floating-point predictor groups a row's bytes by significance, the highest first. */
NADIR_INLINE void group_bytes(guint8 *restrict grouped, const guint8 *restrict row, int size)
{
    for (int i = 0; i < NADIR_TILE; i++)
        for (int byte = 0; byte < size; byte++)
            grouped[(size - 1 - byte) * NADIR_TILE + i] = row[i * size + byte];
}

static void predict_row(const NadirTileCodec *codec, guint8 *row)
{
    _Alignas(8) guint8 original[MOST_ROW_BYTES];
    int size = nadir_sample_size(codec->type), count = NADIR_TILE * codec->interleaved;
    if (codec->predictor == PREDICTOR_FLOATINGPOINT) {
        if (size == 4)
            group_bytes(original, row, 4);
        else
            group_bytes(original, row, 8);
        row[0] = original[0];
        subtract_8(row, original, count * size, 1);
        return;
    }
    memcpy(original, row, (size_t)count * size);
    (size == 1   ? subtract_8
     : size == 2 ? subtract_16
     : size == 4 ? subtract_32
                 : subtract_64)(row, original, count, codec->interleaved);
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

GBytes *nadir_tile_encode(const NadirTileCodec *codec, void *samples)
{
    size_t row_bytes = (size_t)NADIR_TILE * codec->interleaved * nadir_sample_size(codec->type);
    for (int y = 0; codec->predictor != PREDICTOR_NONE && y < NADIR_TILE; y++)
        predict_row(codec, (guint8 *)samples + y * row_bytes);

    size_t size = row_bytes * NADIR_TILE;
    if (codec->compression == NADIR_COMPRESS_NONE)
        return g_bytes_new(samples, size);
    return (codec->compression == NADIR_COMPRESS_ZSTD ? compress_zstd : deflate)(samples, size);
}
