/* Joins the band files of a Landsat product into one image. */
#pragma once

#include "formats/landsat-product.h"
#include "formats/scene.h"

/* At least one band's file must have been found. Bands that are missing add to the scene's notes.
 */
const NadirImage *nadir_landsat_open(NadirScene *scene, const NadirLandsatProduct *product,
                                     GError **error);

/* What the product would hold if its files were there. The image's signals have no nodes. */
const NadirImage *nadir_landsat_outline(NadirArena *arena, const NadirLandsatProduct *product);
