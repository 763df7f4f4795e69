/* Joins the band files of a Landsat product into one image. */
#pragma once

#include "formats/landsat-product.h"
#include "formats/scene.h"

/* At least one band's file must have been found. Bands that are missing add to the scene's notes.
 */
const NadirImage *nadir_landsat_open(NadirScene *scene, const NadirLandsatProduct *product,
                                     GError **error);
