/* Opens TIFF and GeoTIFF files through libtiff, with what their sidecars add. */
#pragma once

#include "source/formats/raster.h"

gboolean nadir_geotiff_probe(const NadirRaster *raster);
gboolean nadir_geotiff_open(NadirScene *scene, NadirRaster *raster, GError **error);
