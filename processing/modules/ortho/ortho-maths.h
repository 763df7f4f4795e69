/* Interpolates a pixel's offset in the raw scene for the height of its ground. */
#pragma once

#include "base/portable.h"

/* From a height in metres to one that is −1, 0 and 1 at three levels. */
typedef struct {
    float middle, per_metre;
} NadirHeightLevels;

/* The parabola through a pixel's offsets at those levels. A line of sight is so nearly straight
 * that it is right to far less than a pixel. */
NADIR_INLINE float nadir_offset_at_height(NadirHeightLevels levels, float height, float low,
                                          float middle, float high)
{
    float t = (height - levels.middle) * levels.per_metre;
    return middle + t * (0.5F * (high - low) + t * (0.5F * (high + low) - middle));
}
