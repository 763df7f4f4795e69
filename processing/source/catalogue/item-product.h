/* Which assets of an item are its bands, and what their values mean. Landsat Collection 2 Level 2,
 * Sentinel-2 Level 2A, HLS and the Copernicus DEM are known, with what their catalogues leave out
 * or state wrongly. Of any other item, every raster is taken as it is described. */
#pragma once

#include "source/catalogue/item.h"

typedef struct {
    const NadirAsset *asset;
    NadirBand *bands; /* what is known of each, with its scale in `calibration.product` */
    int band_count;   /* at least 1; a file may hold more */
    double nodata;    /* the stored value, or NaN */
    /* Parts with equal text here are files of one size, place, type and layout. NULL if that is not
     * known, or if only the file can say what its values mean. */
    const char *layout;
} NadirItemPart;

typedef struct {
    const char *format;
    NadirAcquisition acquisition;
    NadirItemPart *parts; /* in the order of their bands */
    int part_count;
    const char *left_out; /* the keys of bands that were not downloaded with the others, or NULL */
    gboolean is_dem;
    gboolean offset_is_doubtful; /* the pixels must show whether they have Sentinel-2's offset */
} NadirItemProduct;

/* It lives in the arena, and borrows from the item. Fails if there is no raster that can be
 * reached, as when all need a login. */
NadirItemProduct *nadir_item_describe(NadirArena *arena, const NadirItem *item, GError **error);

gboolean nadir_collection_is_dem(const char *collection);
