/* A key packs what a method has found out about a pixel into 16 bits: a kind, and the bin of one
 * quantity. Counting keys gives the histograms of a scene, and the mask then follows from the keys
 * alone, without the bands. */
#pragma once

#include "methods/clouds/clouds-maths.h"

enum {
    NADIR_BINS = 8192,
    NADIR_TOP_BIN = NADIR_BINS - 2,
    NADIR_NO_KEY = 65535, /* no data */
    NADIR_BINS_PER_KELVIN = 40,
};

/* The nearest bin up to `last`. NaN falls in the first. */
NADIR_INLINE int nadir_nearest_bin(float position, int last)
{
    position = position > 0 ? position : 0;
    return (int)((position < (float)last ? position : (float)last) + 0.5F);
}

NADIR_INLINE int nadir_kelvin_bin(float kelvin)
{
    return nadir_nearest_bin((kelvin - NADIR_LOWEST_KELVIN) * NADIR_BINS_PER_KELVIN, NADIR_TOP_BIN);
}

NADIR_INLINE double nadir_bin_kelvin(double bin)
{
    return NADIR_LOWEST_KELVIN + bin / NADIR_BINS_PER_KELVIN;
}
