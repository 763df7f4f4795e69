/* TIFF and GeoTIFF, through libtiff. */
#pragma once

#include "source/formats/raster.h"

gboolean nadir_geotiff_probe(const NadirRaster *raster);
gboolean nadir_geotiff_open(NadirScene *scene, NadirRaster *raster, GError **error);
