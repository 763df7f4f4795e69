/* The tiles of a DEM as one band, so that it can stand wherever one raster is wanted. */
#pragma once

#include "raster/image.h"

/* The tiles are single bands that are read straight from their files, upright, and in one
 * coordinate system and encoding. Coarser ones give their nearest pixels. Ground without a tile is
 * no data. */
const NadirImage *nadir_tile_mosaic_new(NadirArena *arena, const NadirImage *const *tiles,
                                        int count, GError **error);
