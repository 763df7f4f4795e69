/* First-degree polynomials from the pixels of one raster to those of another. Pixel centres are on
 * whole numbers. */
#pragma once

#include "base/rect.h"

/* x' = x[0] + x[1]·x + x[2]·y, and likewise y'. */
typedef struct {
    double x[3], y[3];
} NadirAffine;

NADIR_INLINE NadirAffine nadir_affine_shift(double x, double y)
{
    NadirAffine shift = {{x, 1, 0}, {y, 0, 1}};
    return shift;
}

NADIR_INLINE NadirPosition nadir_affine_apply(const NadirAffine *map, double x, double y)
{
    NadirPosition to = {map->x[0] + map->x[2] * y + map->x[1] * x,
                        map->y[0] + map->y[2] * y + map->y[1] * x};
    return to;
}

NADIR_INLINE bool nadir_affine_is_shift(const NadirAffine *map)
{
    return map->x[1] == 1 && map->x[2] == 0 && map->y[1] == 0 && map->y[2] == 1;
}

NADIR_INLINE double nadir_affine_determinant(const NadirAffine *map)
{
    return map->x[1] * map->y[2] - map->x[2] * map->y[1];
}

/* `first`, and then `second`. */
NADIR_INLINE NadirAffine nadir_affine_chain(NadirAffine first, NadirAffine second)
{
    NadirAffine both = {{second.x[0], 0, 0}, {second.y[0], 0, 0}};
    for (int i = 0; i < 3; i++) {
        both.x[i] += second.x[1] * first.x[i] + second.x[2] * first.y[i];
        both.y[i] += second.y[1] * first.x[i] + second.y[2] * first.y[i];
    }
    return both;
}

NADIR_INLINE NadirAffine nadir_affine_invert(NadirAffine map)
{
    double scale = 1 / nadir_affine_determinant(&map);
    NadirAffine linear = {{0, map.y[2] * scale, -map.x[2] * scale},
                          {0, -map.y[1] * scale, map.x[1] * scale}};
    return nadir_affine_chain(nadir_affine_shift(-map.x[0], -map.y[0]), linear);
}

/* Far enough out to lie beside any raster, and near enough for rectangles not to overflow. */
NADIR_INLINE int nadir_whole_pixel(double position)
{
    return (int)fmin(fmax(position, -1e8), 1e8);
}

/* The corners of the smallest upright box around the image of the box from `low` to `high`. */
NADIR_INLINE void nadir_affine_enclose(const NadirAffine *map, NadirPosition *low,
                                       NadirPosition *high)
{
    NadirPosition centre = nadir_affine_apply(map, (low->x + high->x) / 2, (low->y + high->y) / 2);
    double across = (high->x - low->x) / 2;
    double down = (high->y - low->y) / 2;
    double half_width = fabs(map->x[1]) * across + fabs(map->x[2]) * down;
    double half_height = fabs(map->y[1]) * across + fabs(map->y[2]) * down;
    low->x = centre.x - half_width;
    low->y = centre.y - half_height;
    high->x = centre.x + half_width;
    high->y = centre.y + half_height;
}
