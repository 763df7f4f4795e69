/* Bands whose no data comes from a mask or an alpha band, not from a value. */
#pragma once

#include "engine/image.h"

/* Masks a band of an image that is still being made, and its overviews where the mask has them. */
void nadir_image_mask_band(NadirArena *arena, NadirImage *image, int band, NadirSignal mask);

typedef struct {
    const NadirImage *image;
    gboolean has_alpha; /* the image's last band is the mask of the others */
    NadirSignal mask;   /* otherwise this is, unless its node is NULL; 0 means no data */
} NadirUnmasked;

/* If all bands are a file's stored values under one mask, gives those values and that mask, so that
 * an export can keep both. Otherwise gives the image as it is. */
NadirUnmasked nadir_image_unmask(NadirArena *arena, const NadirImage *image);
