/* A key packs what a method has found out about a pixel into 16 bits: a kind, and the bin of one
 * quantity. Counting keys gives the histograms of a scene, and the mask then follows from the keys
 * alone, without the bands. */
#pragma once

#include "engine/plane.h"
#include "methods/clouds/clouds-maths.h"

enum {
    NADIR_BINS = 8192,
    NADIR_TOP_BIN = NADIR_BINS - 2,
    NADIR_NO_KEY = 65535, /* no data */
    NADIR_BINS_PER_KELVIN = 40,
};

/* For keys in a kernel's scratch memory. The caller sets its data. */
NADIR_INLINE NadirPlane nadir_keys_plane(NadirRect area)
{
    NadirPlane plane;
    memset(&plane, 0, sizeof plane);
    plane.pitch = (ptrdiff_t)nadir_divide_up(area.width, 32) * 32 * (ptrdiff_t)sizeof(uint16_t);
    plane.area = area;
    plane.grid_width = nadir_rect_right(area);
    plane.grid_height = nadir_rect_bottom(area);
    plane.encoding.type = NADIR_UINT16;
    return plane;
}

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
