/* Measures the pixels of each row of a grid, for slopes and distances. */
#pragma once

#include "methods/topography/pixel-sides-maths.h"
#include "pipeline/build.h"

/* Measures along the middle column. It fails without georeferencing, and warns where the projection
 * makes pixels elsewhere differ from those by more than 1 %. */
gboolean nadir_build_row_sides(const NadirBuild *build, const NadirGrid *grid, NadirRowSides *rows,
                               GError **error);
