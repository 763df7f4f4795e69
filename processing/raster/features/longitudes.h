/* Longitudes that differ by a whole turn of the earth mean one place. These move features to the
 * longitudes that a grid has, such as 0° to 360°, or 170° to 190°. */
#pragma once

#include "raster/features/features.h"

typedef struct {
    double west, east;
    double turn; /* 360 in degrees */
} NadirLongitudeRange;

/* The geometry of a feature while it is being changed. */
typedef struct {
    GArray *vertices; /* of NadirPosition */
    GArray *rings;    /* of NadirRing */
} NadirPaths;

/* Removes the jumps at the antimeridian, and moves each point, line and polygon by whole turns to
 * where it is nearest to the range. */
void nadir_paths_unwrap(NadirPaths paths, NadirLongitudeRange range);

/* Appends a copy of each unwrapped polygon for every other turn on which it reaches into the range.
 * One that lies over the seam of a global grid then shows at both of its edges. */
void nadir_paths_repeat_polygons(NadirPaths paths, NadirLongitudeRange range);
