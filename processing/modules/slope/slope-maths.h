/* Slope and aspect in degrees, from the gradient of Horn 1981. */
#pragma once

#include "base/arctangent.h"
#include "methods/topography/incidence-maths.h"
#include "methods/topography/pixel-sides-maths.h"

typedef struct {
    int width, height;
    float east[2], north[2]; /* the map's axes as unit vectors, across and down the grid */
    NadirRowSides rows;
} NadirSlopeSettings;

typedef struct {
    float across, down;
} NadirGradient;

#define NADIR_DEGREES_PER_RADIAN 57.29577951F

/* Metres of height for each pixel. It is NaN where the centre has no data. */
NADIR_INLINE NadirGradient nadir_rise_anywhere(const NadirSlopeSettings *settings, const float *at,
                                               ptrdiff_t pitch, int x, int y)
{
    NadirGradient rise = {nadir_slope(at, 1, pitch, x == 0, x == settings->width - 1) + 0 * at[0],
                          nadir_slope(at, pitch, 1, y == 0, y == settings->height - 1)};
    return rise;
}

/* The same bits, where all nine pixels are there. */
NADIR_INLINE NadirGradient nadir_rise_inside(const float *at, ptrdiff_t pitch)
{
    const float *above = at - pitch;
    const float *below = at + pitch;
    NadirGradient rise = {
        0.25F * (at[1] - at[-1]) + 0.125F * ((above[1] - above[-1]) + (below[1] - below[-1])),
        0.25F * (below[0] - above[0]) + 0.125F * ((below[-1] - above[-1]) + (below[1] - above[1]))};
    return rise;
}

/* The direction downhill, clockwise from the map's north. Flat ground gives 0 / 0, or no data. */
NADIR_INLINE float nadir_aspect_degrees(const NadirSlopeSettings *settings, NadirGradient gradient)
{
    const float east = -(gradient.across * settings->east[0] + gradient.down * settings->east[1]);
    const float north =
        -(gradient.across * settings->north[0] + gradient.down * settings->north[1]);
    const float acute = nadir_arctangent(fabsf(east), fabsf(north)) * NADIR_DEGREES_PER_RADIAN;
    const float from_north = north < 0 ? 180 - acute : acute;
    const float clockwise = east < 0 ? 360 - from_north : from_north;
    return clockwise == 360 ? 0 : clockwise;
}

NADIR_INLINE float nadir_slope_or_aspect(bool is_aspect, const NadirSlopeSettings *settings,
                                         NadirPixelSides sides, NadirGradient rise)
{
    const NadirGradient gradient = {rise.across * (1 / sides.across), rise.down * (1 / sides.down)};
    if (is_aspect)
        return nadir_aspect_degrees(settings, gradient);
    const float tangent = sqrtf(gradient.across * gradient.across + gradient.down * gradient.down);
    return nadir_arctangent(tangent, 1) * NADIR_DEGREES_PER_RADIAN;
}
