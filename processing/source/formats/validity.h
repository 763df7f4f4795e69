/* No data that a file's own value does not mark: masks, alpha bands and a product's codes. */
#pragma once

#include "raster/image.h"

/* Masks a band of an image that is still being made, and its overviews where the mask has them. */
void nadir_image_mask_band(NadirArena *arena, NadirImage *image, int band, NadirSignal mask);

/* Masks the other bands by the last, unless they have a mask already. GDAL marks any fourth band of
 * bytes as alpha, so in such a file a nodata value comes first. */
void nadir_image_apply_alpha(NadirArena *arena, NadirImage *image);

/* Makes more stored values no data, in some bands of an image that is still being made. Integers
 * then mark no data with the first of them. `is_chosen` has an item for each band, or is NULL. */
void nadir_image_add_gaps(NadirArena *arena, NadirImage *image, const gboolean *is_chosen,
                          const double *values, int count);

/* A band of a file without its mask. */
NadirSignal nadir_signal_stored(NadirSignal signal);

typedef struct {
    const NadirImage *image;
    gboolean has_alpha; /* the image's last band is the mask of the others */
    NadirSignal mask;   /* otherwise this is, unless its node is NULL; 0 means no data */
} NadirUnmasked;

/* If all bands are a file's stored values under one mask, gives those values and that mask, so that
 * an export can keep both. Otherwise gives the image as it is. */
NadirUnmasked nadir_image_unmask(NadirArena *arena, const NadirImage *image);
