#pragma once

#include "base/portable.h"

/* Pixels along a row that take another class. */
typedef struct {
    int x, y, length, code;
} NadirRepaint;

/* The result of the analysis. Its repaints follow it, in the order of rows and then of columns. */
typedef struct {
    int64_t count, merged_patches, pixels;
} NadirSieving;

NADIR_INLINE const NadirRepaint *nadir_sieving_repaints(const NadirSieving *sieving)
{
    return (const NadirRepaint *)(sieving + 1);
}

/* The first repaint that ends after the pixel, or lies in a later row. */
NADIR_INLINE int64_t nadir_sieving_find(const NadirSieving *sieving, int x, int y)
{
    int64_t low = 0, high = sieving->count;
    while (low < high) {
        int64_t middle = (low + high) / 2;
        const NadirRepaint *repaint = nadir_sieving_repaints(sieving) + middle;
        if (repaint->y < y || (repaint->y == y && repaint->x + repaint->length <= x))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
