/* The one place that decides what a band is. What its file says comes first, then its product if
 * the pixels fit that, be the product known by its metadata or only by name. What users say comes
 * before all of these, as the step `describe`. */
#pragma once

#include "source/formats/raster.h"
#include "source/products/product.h"

/* A raster, matched with the product and the product bands that it seems to hold. */
typedef struct {
    NadirRaster *raster;
    const NadirProduct *product;      /* or NULL */
    const NadirProductBand **entries; /* with a product, one for each band, which may be NULL */
    gboolean is_as_delivered;         /* by its name */
} NadirRasterMatch;

/* Describes the bands of each raster. Those of one product are judged together. Conflicts add to
 * the scene's notes. */
void nadir_describe_rasters(NadirScene *scene, const NadirRasterMatch *matches, int count);

/* Adds what follows from all the bands of a scene: roles by wavelength, and bands without data. */
void nadir_scene_complete_bands(NadirScene *scene, NadirImage *image);
