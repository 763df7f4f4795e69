/* How filters see across pixels without data. An infinity is a gap too, or it would spread. */
#pragma once

#include "raster/operations/vector.h"

#include <float.h>

NADIR_INLINE bool nadir_is_gap(float value)
{
    return !(fabsf(value) <= FLT_MAX);
}

NADIR_INLINE NadirMask nadir_find_gaps(NadirVector values)
{
    return values * 0.0F != 0.0F;
}

/* A gap is filled with the mean of the data around it, weighted by the product of this across and
 * down. It falls steeply, so that the nearest pixels decide, but never to zero. */
NADIR_INLINE float nadir_fill_weight(int offset)
{
    float distance = (float)(1 + nadir_max(offset, -offset));
    return 1.0F / (distance * distance * distance * distance);
}

/* A gap with no data in reach has no effect on any pixel that is kept. */
NADIR_INLINE NadirVector nadir_fill_value(NadirVector sum, NadirVector weight)
{
    return nadir_vector_select(weight > 0.0F, sum / weight, nadir_vector_of(0));
}

/* The reach of a filter: how far it reads, and how far into a gap it can tell what is there. */
typedef struct {
    int pixels, into_gaps;
} NadirReach;
