/* The patches, or connected components, of a class map: sets of pixels of one code that touch.
 * The map is kept run-length encoded, at two bytes a run, and is labelled a strip at a time. Only
 * the patches on the seams between strips are known for the whole map. */
#pragma once

#include "engine/gather.h"

#define NADIR_NOT_SHARED G_MAXUINT32

typedef struct {
    gint64 size;    /* in the whole map */
    guint32 shared; /* its index among the patches on seams, or NADIR_NOT_SHARED */
    guint8 code;
} NadirPatch;

typedef struct {
    int width, height;
    gboolean joins_corners;
    int strip_count;
    NadirPatch *shared; /* the patches on seams */
    guint32 shared_count;

    /* Private */
    GBytes **rows;
    guint32 *seam_starts;  /* the first run of each seam, and last their number */
    guint32 *seam_patches; /* the shared patch of each of those runs */
} NadirPatches;

/* `codes` are bytes. Set only `joins_corners` before. */
gboolean nadir_patches_find(NadirPatches *patches, NadirRun *run, NadirSignal codes,
                            GError **error);
void nadir_patches_clear(NadirPatches *patches);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NadirPatches, nadir_patches_clear)

typedef struct {
    int x;         /* it ends where the next begins, or with its row */
    guint32 patch; /* among the strip's */
} NadirPatchRun;

/* Some rows of the map. Each strip but the first begins with a seam: the last row of the strip
 * above. A shared patch may be several of the strip's patches, which are joined elsewhere. */
typedef struct {
    int index;
    int top, width, height;
    int first_own_row; /* 1 after a seam, else 0 */
    gboolean joins_corners;
    NadirPatchRun *runs; /* from the top down; those without data too */
    guint32 *rows;       /* the first run of each, and last their number */
    NadirPatch *patches;
    guint32 count;
} NadirPatchStrip;

/* Hands over each strip, on several threads at once. */
typedef void (*NadirPatchStripFunc)(const NadirPatchStrip *strip, gpointer data);
gboolean nadir_patches_visit(const NadirPatches *patches, NadirRun *run, NadirPatchStripFunc visit,
                             gpointer data, GError **error);

/* The column after a run of the strip's row `y`. */
static inline int nadir_patch_run_end(const NadirPatchStrip *strip, guint32 index, int y)
{
    return index + 1 < strip->rows[y + 1] ? strip->runs[index + 1].x : strip->width;
}

/* The runs of the row above that touch a run, from `*first` up to the one that it gives. Begin a
 * row with `*first` at the start of the row above. */
static inline guint32 nadir_patch_runs_above(const NadirPatchStrip *strip, guint32 index, int y,
                                             guint32 *first)
{
    if (y == 0)
        return *first;
    while (nadir_patch_run_end(strip, *first, y - 1) <= strip->runs[index].x - strip->joins_corners)
        (*first)++;
    guint32 last = *first;
    const int end = nadir_patch_run_end(strip, index, y) + strip->joins_corners;
    while (last < strip->rows[y] && strip->runs[last].x < end)
        last++;
    return last;
}
