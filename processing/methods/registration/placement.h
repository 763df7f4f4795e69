/* How two scenes relate before any pixel is matched: where one lies on the other's grid, and which
 * of their bands correspond. */
#pragma once

#include "raster/image.h"
#include "raster/resample/affine.h"

/* The map from the pixels of `frame` to those of `other`, which is scene number `number`. Both must
 * have a transform. Refuses pixels of very different sizes. If no affine map relates the two, as
 * between projections, the map is to `lattice`, onto which the scene must be aligned first. Else
 * that is the other's own grid. */
gboolean nadir_place_on_grid(const NadirGrid *frame, const NadirGrid *other, int number,
                             NadirAffine *map, NadirGrid *lattice, GError **error);

/* Whether a map keeps lengths within the range that can be resampled. */
gboolean nadir_map_is_usable(const NadirAffine *map);

/* The upright box of frame pixels that `map` takes into a grid. */
NadirRect nadir_map_extent(const NadirAffine *map, const NadirGrid *grid);

/* The band of `other` that shows what band `band` of `image` does: by role, by name, or else by
 * its place if both have as many bands. -1 if there is none. */
int nadir_find_counterpart(const NadirImage *image, int band, const NadirImage *other);
