/* Where a raster lies. These fill in all of a grid but its size. */
#pragma once

#include "source/formats/projection.h"

/* From the tags of the present directory. FALSE if they need GDAL: all but a plain transform in a
 * common system, or nothing at all. */
gboolean nadir_georeference_read(NadirArena *arena, TIFF *tiff, NadirGrid *grid);

/* From a GDALDatasetH. A projection that the grid has is taken for the file's own keys. */
void nadir_georeference_take(NadirArena *arena, void *dataset, NadirGrid *grid);

/* Writes the position of `area` of the grid. */
void nadir_georeference_write(TIFF *tiff, const NadirGrid *grid, NadirRect area);
