#include "methods/clouds/bitmap.h"

enum {
    ROWS_PER_JOB = 128
};

NadirBitmap nadir_bitmap_new(int width, int height)
{
    int pitch = nadir_divide_up(width, 64);
    return (NadirBitmap){
        .pitch = pitch, .height = height, .words = g_new0(guint64, (size_t)pitch * height)};
}

void nadir_bitmap_clear(NadirBitmap *bitmap)
{
    g_clear_pointer(&bitmap->words, g_free);
}

void nadir_bitmap_mark(const NadirBitmap *bitmap, int x, int y, guint64 bits)
{
    if (y < 0 || y >= bitmap->height)
        return;
    /* The second part takes two shifts, since one by 64 is undefined. */
    const guint64 parts[2] = {bits << (x & 63), bits >> 1 >> (63 - (x & 63))};
    for (int i = 0; i < 2; i++) {
        int word = (x >> 6) + i;
        if (parts[i] != 0 && word >= 0 && word < bitmap->pitch)
            __atomic_fetch_or(nadir_bitmap_row(bitmap, y) + word, parts[i], __ATOMIC_RELAXED);
    }
}

void nadir_bitmap_pack(const NadirBitmap *bitmap, int y, const guint8 *bytes, int width, int low,
                       int end)
{
    const guint8 first = (guint8)low;
    const guint8 span = (guint8)(end - low);
    for (int x = 0; x < width; x += 64) {
        guint8 flags[64];
        memset(flags, (guint8)end, sizeof flags);
        memcpy(flags, bytes + x, x + 64 <= width ? 64 : width - x);
        for (int i = 0; i < 64; i++)
            flags[i] = (guint8)(flags[i] - first) < span;
        guint64 word = 0;
        guint64 eight;
        for (int i = 0; i < 64; i += 8) {
            memcpy(&eight, flags + i, sizeof eight);
            /* The product gathers the low bits of eight bytes in its top byte. */
            word |= GUINT64_FROM_LE(eight) * 0x0102040810204080 >> 56 << i;
        }
        nadir_bitmap_row(bitmap, y)[x / 64] = word;
    }
}

typedef struct {
    NadirBitmap from, to;
    int dx, dy;
} Dilation;

/* Sets in `row` the pixels of a bitmap from (x, y) on. */
static void add_pixels(guint64 *restrict row, const NadirBitmap *bitmap, int x, int y)
{
    if (y < 0 || y >= bitmap->height)
        return;
    const guint64 *words = nadir_bitmap_row(bitmap, y);
    const int pitch = bitmap->pitch;
    const int offset = x >> 6;
    const int shift = x & 63;
    for (int i = MAX(-offset, 0); i < MIN(pitch - offset, pitch); i++)
        row[i] |= words[i + offset] >> shift;
    for (int i = MAX(-offset - 1, 0); shift > 0 && i < MIN(pitch - offset - 1, pitch); i++)
        row[i] |= words[i + offset + 1] << (64 - shift);
}

static void dilate_rows(int index, gpointer data)
{
    const Dilation job = *(const Dilation *)data;
    for (int y = index * ROWS_PER_JOB; y < MIN((index + 1) * ROWS_PER_JOB, job.from.height); y++) {
        guint64 *row = nadir_bitmap_row(&job.to, y);
        memcpy(row, nadir_bitmap_row(&job.from, y), job.from.pitch * sizeof *row);
        add_pixels(row, &job.from, -job.dx, y - job.dy);
        add_pixels(row, &job.from, job.dx, y + job.dy);
    }
}

/* Each pass triples the span that is covered. */
gboolean nadir_bitmap_dilate(NadirBitmap *bitmap, NadirRun *run, double dx, double dy, int reach,
                             GError **error)
{
    NadirBitmap spare = nadir_bitmap_new(64 * bitmap->pitch, bitmap->height);
    gboolean ok = TRUE;
    for (int done = 0; ok && done < reach;) {
        int more = MIN(2 * done + 1, reach - done);
        Dilation job = {.from = *bitmap,
                        .to = spare,
                        .dx = (int)lround(more * dx),
                        .dy = (int)lround(more * dy)};
        ok = nadir_run_each(run, nadir_divide_up(bitmap->height, ROWS_PER_JOB), dilate_rows, &job,
                            error);
        spare = job.from;
        *bitmap = job.to;
        done += more;
    }
    nadir_bitmap_clear(&spare);
    return ok;
}
