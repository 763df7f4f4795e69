/* The result of an analysis that recodes patches: the runs of pixels whose class changes. */
#pragma once

#include "base/portable.h"

/* Pixels along a row that take another class. */
typedef struct {
    int x, y, length, code;
} NadirRecodedRun;

/* The result of the analysis. Its runs follow it, in the order of rows and then of columns. */
typedef struct {
    int64_t count, merged_patches, pixels;
} NadirRecoding;

NADIR_INLINE const NadirRecodedRun *nadir_recoded_runs(const NadirRecoding *sieving)
{
    return (const NadirRecodedRun *)(sieving + 1);
}

/* The first run that ends after the pixel, or lies in a later row. */
NADIR_INLINE int64_t nadir_find_recoded_run(const NadirRecoding *sieving, int x, int y)
{
    int64_t low = 0;
    int64_t high = sieving->count;
    while (low < high) {
        int64_t middle = (low + high) / 2;
        const NadirRecodedRun *run = nadir_recoded_runs(sieving) + middle;
        if (run->y < y || (run->y == y && run->x + run->length <= x))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
