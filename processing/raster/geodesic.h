/* Lengths and areas of shapes on the WGS 84 ellipsoid, whatever the grid's projection. */
#pragma once

#include "raster/grid.h"

typedef struct {
    double length;         /* from the first vertex to the last */
    double area;           /* of the polygon that they make; NaN if its edges cross */
    gboolean is_in_pixels; /* or else in metres */
} NadirPathSize;

/* The vertices are in the grid's pixels, from its outer corner, and geodesics join them. The result
 * is in pixels if the grid has no place on the earth, and NaN if only some vertex has none. */
NadirPathSize nadir_path_measure(const NadirGrid *grid, const NadirPosition *vertices, int count);
