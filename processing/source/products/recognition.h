/* Which product a raster is of, if users have taken it out of that or made it from that. */
#pragma once

#include "source/products/evidence.h"
#include "source/products/request.h"

/* Fails only if users have named metadata that cannot be the raster's. */
gboolean nadir_recognise(NadirScene *scene, NadirRequest *request, NadirRaster *raster,
                         NadirRasterMatch *match, GError **error);
