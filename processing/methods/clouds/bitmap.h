/* A bit for each pixel of a scene, the leftmost lowest, so that one operation moves or compares 64.
 * A bitmap owns its words until nadir_bitmap_clear. */
#pragma once

#include "engine/engine.h"

typedef struct {
    int pitch, height; /* in words and rows */
    guint64 *words;
} NadirBitmap;

NadirBitmap nadir_bitmap_new(int width, int height);
void nadir_bitmap_clear(NadirBitmap *bitmap);

static inline guint64 *nadir_bitmap_row(const NadirBitmap *bitmap, int y)
{
    return bitmap->words + (ptrdiff_t)y * bitmap->pitch;
}

/* The 64 pixels from (x, y) on. Those outside are 0. */
static inline guint64 nadir_bitmap_read(const NadirBitmap *bitmap, int x, int y)
{
    int word = x >> 6;
    int shift = x & 63;
    if (y < 0 || y >= bitmap->height || word < -1 || word >= bitmap->pitch)
        return 0;
    const guint64 *row = nadir_bitmap_row(bitmap, y);
    return (word >= 0 ? row[word] >> shift : 0) |
           (word + 1 < bitmap->pitch ? row[word + 1] << 1 << (63 - shift) : 0);
}

/* Sets pixels likewise. Several threads may do so at once. */
void nadir_bitmap_mark(const NadirBitmap *bitmap, int x, int y, guint64 bits);

/* Fills a row with whether each of `width` bytes lies from `low` up to before `end`. */
void nadir_bitmap_pack(const NadirBitmap *bitmap, int y, const guint8 *bytes, int width, int low,
                       int end);

/* Dilates what is set by `reach` steps of (dx, dy), both ways. */
gboolean nadir_bitmap_dilate(NadirBitmap *bitmap, NadirRun *run, double dx, double dy, int reach,
                             GError **error);

/* The population count. The builtin would be a call where the processor is not known to have the
 * instruction. */
static inline int nadir_count_bits(guint64 bits)
{
    bits -= bits >> 1 & 0x5555555555555555;
    bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
    return (int)(((bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56);
}
