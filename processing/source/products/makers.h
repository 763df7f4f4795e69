/* The loaders that make a product from each producer's metadata, for product.c and families.c. */
#pragma once

#include "source/products/product.h"

NadirProduct *nadir_landsat_load(NadirArena *arena, const char *path, GError **error);
NadirProduct *nadir_sentinel_load(NadirArena *arena, const char *path, GError **error);
NadirProduct *nadir_enmap_load(NadirArena *arena, const char *path, GError **error);

/* From the keys of its metadata, as GDAL also copies them into a file. NULL if they give no scale.
 */
NadirProduct *nadir_sentinel_new(NadirArena *arena, const NadirMtl *keys);
enum {
    NADIR_FIRST_BASELINE_WITH_OFFSET = 4
};

/* Gives the bands of Sentinel-2 the offset that a rule presumes: none if it is FIXED or REMOVED.
 * One that is OPEN gives way to the date, if that tells. */
void nadir_sentinel_set_offset(NadirProduct *product, NadirOffsetRule rule);

/* `mtl` may be empty. */
NadirProduct *nadir_hyperion_new(NadirArena *arena, const NadirMtl *mtl);

/* Adds a band of a Level-1 product with what is known of it without the metadata. */
NadirProductBand *nadir_landsat_add_level_1(NadirProduct *product, const NadirSensor *sensor,
                                            int index);
/* Likewise for Level 2, but gives NULL for a band that it does not have. */
NadirProductBand *nadir_landsat_add_level_2(NadirProduct *product, const NadirSensor *sensor,
                                            int index);
