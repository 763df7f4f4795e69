/* An image that Earth Engine has split into parts, NAME-ROW-COLUMN.tif, with ten digits for the
 * position of each part's first pixel. FILE:all-parts is the whole image that a part belongs to. */
#pragma once

#include "source/formats/raster.h"

/* The length of a path without its position and its extension, or 0 if it is no part. */
size_t nadir_split_export_stem_length(const char *path);

/* The locations, with FILE:all-parts in place of each image whose parts are all among them. The
 * list lives in the arena. */
const GPtrArray *nadir_split_exports_join(NadirArena *arena, const GPtrArray *locations);

gboolean nadir_split_export_probe(const NadirRaster *raster);
gboolean nadir_split_export_open(NadirScene *scene, NadirRaster *raster, GError **error);
