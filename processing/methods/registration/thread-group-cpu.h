/* The CPU's terms for the matching of a tie point, whose maths is shared with CUDA. A group of
 * threads works on one point, and each thread on a few columns at once, its lanes. Here the group
 * is one thread and the lanes are a vector. cuda/thread-group.cuh is the counterpart. */
#pragma once

#include "raster/operations/row.h"
#include "raster/operations/vector.h"

#define NADIR_GROUP_INLINE NADIR_INLINE

enum {
    NADIR_GROUP_SIZE = 1
};

NADIR_INLINE int nadir_group_thread(void)
{
    return 0;
}

NADIR_INLINE void nadir_group_barrier(void)
{
}

/* Floats from row to row of a buffer with that many columns. */
NADIR_INLINE int nadir_group_pitch(int columns)
{
    return nadir_whole_vectors(columns);
}

NADIR_INLINE NadirVector nadir_vector_sqrt(NadirVector lanes)
{
    float values[NADIR_LANES];
    nadir_vector_store(values, lanes);
#pragma GCC unroll 1
    for (int i = 0; i < NADIR_LANES; i++)
        values[i] = sqrtf(values[i]);
    return nadir_vector_load(values);
}

/* Copies a square of a band, with no data where it lies outside the plane. */
NADIR_INLINE void nadir_group_load(const NadirPlane *plane, NadirRect square, float *values,
                                   int pitch)
{
    NadirRect inside = nadir_rect_intersect(square, plane->area);
    if (inside.width < square.width || inside.height < square.height)
        for (int i = 0; i < square.height * pitch; i++)
            values[i] = NAN;
    for (int y = inside.y; inside.width > 0 && y < nadir_rect_bottom(inside); y++) {
        float *row = values + (ptrdiff_t)(y - square.y) * pitch + (inside.x - square.x);
        const float *source = nadir_row_values(plane, inside.x, y, inside.width, row);
        if (source != row)
            memcpy(row, source, inside.width * sizeof(float));
    }
}
