/* EMIT's netCDF files. They hold the swath as it was scanned, and a table that gives the swath's
 * pixel for each of a grid in degrees. */
#pragma once

#include "source/formats/raster.h"

gboolean nadir_emit_probe(const NadirRaster *raster);
gboolean nadir_emit_open(NadirScene *scene, NadirRaster *raster, GError **error);
