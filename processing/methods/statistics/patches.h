/* The patches, or connected components, of a class map: sets of pixels of one code that touch. They
 * are kept as runs along rows, which nadir_patches_clear frees. */
#pragma once

#include "engine/gather.h"

typedef struct {
    int x;         /* it ends where the next begins, or with its row */
    guint32 patch; /* numbered from 0, in the order of their first runs */
} NadirPatchRun;

typedef struct {
    int width, height;
    GArray *runs;      /* of NadirPatchRun, from the top down; those without data too */
    GByteArray *codes; /* of each run */
    guint32 *rows;     /* the first run of each, and last their number */
    guint32 count;
    gboolean joins_corners;
} NadirPatches;

/* `codes` are bytes. Set only `joins_corners` before. */
gboolean nadir_patches_find(NadirPatches *patches, NadirRun *run, NadirSignal codes,
                            GError **error);
void nadir_patches_clear(NadirPatches *patches);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NadirPatches, nadir_patches_clear)

static inline NadirPatchRun *nadir_patches_run(const NadirPatches *patches, guint32 index)
{
    return &g_array_index(patches->runs, NadirPatchRun, index);
}

/* The column after a run of row `y`. */
static inline int nadir_patches_end(const NadirPatches *patches, guint32 index, int y)
{
    return index + 1 < patches->rows[y + 1] ? nadir_patches_run(patches, index + 1)->x
                                            : patches->width;
}

/* The runs of the row above that touch a run, from `*first` up to the one that it gives. Begin a
 * row with `*first` at the start of the row above. */
static inline guint32 nadir_patches_above(const NadirPatches *patches, guint32 index, int y,
                                          guint32 *first)
{
    if (y == 0)
        return *first;
    while (nadir_patches_end(patches, *first, y - 1) <=
           nadir_patches_run(patches, index)->x - patches->joins_corners)
        (*first)++;
    guint32 last = *first;
    const int end = nadir_patches_end(patches, index, y) + patches->joins_corners;
    while (last < patches->rows[y] && nadir_patches_run(patches, last)->x < end)
        last++;
    return last;
}
