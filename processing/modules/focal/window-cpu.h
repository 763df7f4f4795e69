/* What the CPU kernels of `focal` share: the pixels under all the windows of an area. */
#pragma once

#include "modules/focal/focal-maths.h"
#include "raster/operations/row.h"

/* Copies `area` along rows. Whatever lies past the band's edges has no data. */
static inline void nadir_focal_copy(const NadirPlane *input, NadirRect area, float *values)
{
    const NadirRect inside =
        nadir_rect_intersect(area, (NadirRect){0, 0, input->grid_width, input->grid_height});
    /* A float with all bits set is NaN. */
    if (inside.width != area.width || inside.height != area.height)
        memset(values, 0xff, sizeof *values * area.width * area.height);
    for (int y = inside.y; y < nadir_rect_bottom(inside); y++)
        nadir_row_copy(input, inside.x, y, inside.width,
                       values + (ptrdiff_t)(y - area.y) * area.width + (inside.x - area.x));
}

#define nadir_focal_median NADIR_TARGETED(nadir_focal_median)

void nadir_focal_median(const NadirTask *task);
