/* Planet's usable data mask, UDM2, which has a band of 0 and 1 for each class. FILE:flags is one
 * quality band with a bit for each: clear, snow, shadow, light haze, heavy haze and cloud. */
#pragma once

#include "source/formats/raster.h"

#define NADIR_UDM2_VARIABLE "flags"

gboolean nadir_udm2_probe(const NadirRaster *raster);
gboolean nadir_udm2_open(NadirScene *scene, NadirRaster *raster, GError **error);
