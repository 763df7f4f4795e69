/* Any raster that GDAL reads, with GDAL's values, validity and position. */
#pragma once

#include "source/formats/raster.h"

gboolean nadir_gdal_raster_open(NadirScene *scene, NadirRaster *raster, GError **error);
