/* Finds the band files of a Landsat product, which users may have renamed. */
#pragma once

#include "formats/landsat-product.h"

/* Sets the `path` of each band that is among `paths`: by the metadata's name for it, and otherwise
 * by its suffix, in any letter case. Fails if that leaves two equal candidates. Doubtful choices
 * add to `notes`. */
gboolean nadir_landsat_find_files(NadirArena *arena, NadirLandsatProduct *product,
                                  const GPtrArray *paths, GPtrArray *notes, GError **error);

gboolean nadir_landsat_has_file(const NadirLandsatProduct *product, const char *path);
int nadir_landsat_count_files(const NadirLandsatProduct *product);
