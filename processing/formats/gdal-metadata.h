/* What a TIFF says about its bands, in the XML of GDAL's metadata tag. An export writes all that
 * Nadir knows there, so it opens again as what it was. docs/files.md lists the items. */
#pragma once

#include "engine/image.h"

/* Overrides what `image` says of its bands and acquisition. Class names go into the legend that
 * the first band already has. XML that is broken is used as far as it goes. Gives the recipe, or
 * NULL. */
const char *nadir_gdal_metadata_read(NadirArena *arena, const char *xml, NadirImage *image);

/* `recipe` may be NULL. */
char *nadir_gdal_metadata_write(const NadirImage *image, const char *recipe);
