/* A pixel's energy is x·x, and also says whether searches and statistics may use the pixel: it is
 * NaN for no data, and has a minus sign if the pixel is flat or saturated. */
#pragma once

#include "base/portable.h"

#include <float.h>

/* `spread` is the highest value minus the lowest, and `excess` the most by which a band passes its
 * saturation level. */
NADIR_INLINE float nadir_energy(float squares, float spread, float excess, int band_count)
{
    bool is_left_out = (spread == 0 && band_count > 1) || excess >= 0;
    return squares <= FLT_MAX ? (is_left_out ? -squares : squares) : NAN;
}

NADIR_INLINE bool nadir_is_usable(float energy)
{
    return energy > 0;
}

/* As fmaxf, but it vectorises. */
NADIR_INLINE float nadir_higher(float a, float b)
{
    return a > b ? a : b;
}

NADIR_INLINE float nadir_lower(float a, float b)
{
    return a < b ? a : b;
}
