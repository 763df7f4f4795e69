/* Web Mercator, with the world as a square from (0, 0) in the north-west to (1, 1). */
#pragma once

#include "base/rect.h"

#include <glib.h>
#include <math.h>

/* Latitudes beyond 85° lie outside the square. NaN stays NaN. */
static inline NadirPosition nadir_mercator_from_degrees(NadirPosition degrees)
{
    const double max_latitude = 89.99;
    double radians = CLAMP(degrees.y, -max_latitude, max_latitude) * G_PI / 180;
    return (NadirPosition){0.5 + degrees.x / 360, 0.5 - asinh(tan(radians)) / (2 * G_PI)};
}

/* The longitude is not wrapped. */
static inline NadirPosition nadir_mercator_to_degrees(NadirPosition position)
{
    return (NadirPosition){(position.x - 0.5) * 360,
                           atan(sinh((0.5 - position.y) * 2 * G_PI)) * 180 / G_PI};
}
