/* What atmospheric correction does to each pixel. */
#pragma once

#include "base/portable.h"
#include "engine/task.h"

enum {
    NADIR_LOWEST_GROUND_M = -500,
    NADIR_HIGHEST_GROUND_M = 9000,
    NADIR_HEIGHT_NODES = 5,
};

/* As NadirOptics. */
typedef struct {
    float path, transmittance, spherical_albedo;
} NadirPixelOptics;

/* One band's optics as a polynomial of the height, in Newton's form. On flat ground it has only its
 * first coefficient. */
typedef struct {
    float nodes_m[NADIR_HEIGHT_NODES];
    NadirPixelOptics coefficients[NADIR_HEIGHT_NODES];
} NadirOpticsByHeight;

/* The result of the kernels' analysis. Their settings are an int: the index of their band. */
typedef struct {
    double aerosol;
    double vegetation_share;
    int aerosol_source; /* a NadirAerosolSource */
    NadirOpticsByHeight bands[];
} NadirDehazeSolution;

static inline const NadirOpticsByHeight *nadir_optics_of_task(const NadirTask *task)
{
    return &((const NadirDehazeSolution *)task->analysis)->bands[*(const int *)task->settings];
}

NADIR_INLINE bool nadir_is_ground_height(float height_m)
{
    return (height_m >= (float)NADIR_LOWEST_GROUND_M) & (height_m <= (float)NADIR_HIGHEST_GROUND_M);
}

NADIR_INLINE NadirPixelOptics nadir_optics_at_height(const NadirOpticsByHeight *band,
                                                     float height_m)
{
    const float ground_m = nadir_is_ground_height(height_m) ? height_m : NAN;
    NadirPixelOptics optics = band->coefficients[NADIR_HEIGHT_NODES - 1];
    NADIR_UNROLL
    for (int i = NADIR_HEIGHT_NODES - 2; i >= 0; i--) {
        const float distance = ground_m - band->nodes_m[i];
        optics.path = optics.path * distance + band->coefficients[i].path;
        optics.transmittance =
            optics.transmittance * distance + band->coefficients[i].transmittance;
        optics.spherical_albedo =
            optics.spherical_albedo * distance + band->coefficients[i].spherical_albedo;
    }
    return optics;
}

/* No data where no ground could look so dark under that atmosphere. */
NADIR_INLINE float nadir_surface_reflectance(NadirPixelOptics optics, float top)
{
    const float from_ground = top - optics.path;
    const float divisor = optics.transmittance + optics.spherical_albedo * from_ground;
    return from_ground / (divisor > 0 ? divisor : NAN);
}

/* The path of dark-object subtraction. The darkest ground is taken to reflect 1 %, and the
 * atmosphere never to darken it. */
NADIR_INLINE float nadir_haze(double darkest)
{
    return darkest > 0.01 ? (float)(darkest - 0.01) : 0;
}
