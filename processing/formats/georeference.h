/* Where a TIFF lies: GeoTIFF's tags and keys, and world files. */
#pragma once

#include "formats/projection.h"
#include "formats/tiff-handle.h"

/* Fills in all of `grid` but its size, from the handle's present directory. */
void nadir_georeference_read(NadirArena *arena, const NadirTiff *handle, NadirGrid *grid);

/* Writes the position of `area` of the grid. */
void nadir_georeference_write(TIFF *tiff, const NadirGrid *grid, NadirRect area);

/* Takes a transform unless it is singular or not finite. */
void nadir_grid_set_transform(NadirGrid *grid, const double transform[6]);
