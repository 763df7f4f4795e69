/* The area of pixels on the ground. Within a UTM zone or an equal-area system that is their area on
 * the map. Elsewhere, as in degrees or Web Mercator, it is measured on the ellipsoid. */
#pragma once

#include "raster/grid.h"

typedef struct {
    double km2; /* of every pixel; NaN without georeferencing, or if they differ */

    /* If they differ, their areas at the nodes of a lattice from the first pixel to the last. */
    const double *lattice;
    int columns, rows;
    double column_step, row_step;
    double largest_km2;
} NadirGround;

/* It lives in the arena. */
const NadirGround *nadir_ground_measure(NadirArena *arena, const NadirGrid *grid);
double nadir_ground_km2_at(const NadirGround *ground, double x, double y);

/* The metres from a pixel to the next across and the next down. FALSE without georeferencing. */
gboolean nadir_ground_pixel_sides(const NadirGrid *grid, NadirPosition pixel, double metres[2]);
/* The cosine of the angle between those sides on the ground: 0 for a rectangle, or if not known. */
double nadir_ground_pixel_skew(const NadirGrid *grid, NadirPosition pixel);

/* The side of the middle pixel in metres, or else `fallback`. */
double nadir_ground_pixel_metres(const NadirGrid *grid, double fallback);

/* Degrees clockwise from the grid's upward direction to true north, at its middle. A mirrored grid
 * gives -1 in `handedness`, and others 1. */
double nadir_ground_north(const NadirGrid *grid, int *handedness);
