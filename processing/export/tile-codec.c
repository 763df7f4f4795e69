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

/* A predictor and its inverse, for one size of sample. */
#define DEFINE_DIFFERENCES(bits)                                                                   \
    static void subtract_##bits(void *row, const void *original, int count, int step)              \
    {                                                                                              \
        const guint##bits *from = original;                                                        \
        for (int i = step; i < count; i++)                                                         \
            ((guint##bits *)row)[i] = (guint##bits)(from[i] - from[i - step]);                     \
    }                                                                                              \
    static void accumulate_##bits(void *row, int count, int step)                                  \
    {                                                                                              \
        for (int first = 0; first < step; first++) {                                               \
            guint##bits sum = 0;                                                                   \
            for (int i = first; i < count; i += step)                                              \
                ((guint##bits *)row)[i] = sum += ((guint##bits *)row)[i];                          \
        }                                                                                          \
    }
DEFINE_DIFFERENCES(8)
DEFINE_DIFFERENCES(16)
DEFINE_DIFFERENCES(32)
DEFINE_DIFFERENCES(64)

#define FOR_SIZE(name, size)                                                                       \
    ((size) == 1 ? name##_8 : (size) == 2 ? name##_16 : (size) == 4 ? name##_32 : name##_64)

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
    FOR_SIZE(subtract, size)(row, original, count, codec->interleaved);
}

NADIR_INLINE void ungroup_bytes(guint8 *restrict row, const guint8 *restrict grouped, int size)
{
    for (int i = 0; i < NADIR_TILE; i++)
        for (int byte = 0; byte < size; byte++)
            row[i * size + byte] = grouped[(size - 1 - byte) * NADIR_TILE + i];
}

static void restore_row(const NadirTileCodec *codec, guint8 *row)
{
    int size = nadir_sample_size(codec->type), count = NADIR_TILE * codec->interleaved;
    if (codec->predictor != PREDICTOR_FLOATINGPOINT) {
        FOR_SIZE(accumulate, size)(row, count, codec->interleaved);
        return;
    }
    guint8 grouped[MOST_ROW_BYTES];
    memcpy(grouped, row, (size_t)count * size);
    accumulate_8(grouped, count * size, 1);
    if (size == 4)
        ungroup_bytes(row, grouped, 4);
    else
        ungroup_bytes(row, grouped, 8);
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
    return (codec->compression == NADIR_COMPRESS_ZSTD ? compress_zstd : deflate)(samples, size);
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
