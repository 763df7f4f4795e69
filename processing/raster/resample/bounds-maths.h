/* The range of a warp's offsets in each cell of its output, from which its footprints follow. */
#pragma once

#include "base/portable.h"

enum {
    NADIR_BOUNDS_CELL = 64 /* the side of a cell, in pixels */
};

/* For x and y. A cell without any position has `low` above `high`. */
typedef struct {
    float low[2], high[2];
} NadirOffsetRange;

NADIR_INLINE NadirOffsetRange nadir_offset_range_empty(void)
{
    NadirOffsetRange range = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
    return range;
}

/* Ignores an offset that is not finite. */
NADIR_INLINE void nadir_offset_range_add(NadirOffsetRange *range, float x, float y)
{
    if (!(fabsf(x) + fabsf(y) < INFINITY))
        return;
    range->low[0] = fminf(range->low[0], x);
    range->low[1] = fminf(range->low[1], y);
    range->high[0] = fmaxf(range->high[0], x);
    range->high[1] = fmaxf(range->high[1], y);
}
