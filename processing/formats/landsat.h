/* Joins the band files of a Landsat product into one image. */
#pragma once

#include "engine/image.h"
#include "formats/landsat-product.h"

/* At least one band's file must have been found. Bands that are missing add to `notes`. */
const NadirImage *nadir_landsat_open(NadirArena *arena, const NadirLandsatProduct *product,
                                     GPtrArray *notes, GError **error);
