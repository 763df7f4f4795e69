/* Sentinel-2 as downloaded from Earth Search. Its collection sentinel-2-l2a has had the offset of
 * baseline 04 subtracted, though its items still state that offset. */
#pragma once

#include "source/products/product.h"

/* Settles the offset of a product that is known by its name, from the STAC item beside one of its
 * rasters if that is there. Other products, and NULL, are left as they are. */
void nadir_earth_search_read_item(NadirProduct *product, const char *raster_path);
