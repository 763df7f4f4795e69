/* Areas that are painted on a grid, as polygons of a feature set. These load GDAL. */
#pragma once

#include "raster/features/shapes.h"

/* Each gives an area in the grid's pixels, without values, or NULL with an error. */
NadirFeature *nadir_area_of_stroke(const NadirPosition *path, int count, double radius,
                                   GError **error);
NadirFeature *nadir_area_of_runs(const NadirRunOfPixels *runs, int count, GError **error);

/* Takes an area out of every feature of a set that may be changed. With `values` it then becomes
 * the last feature. */
gboolean nadir_features_paint(NadirFeatures *features, const NadirGrid *grid,
                              const NadirFeature *area, char **values, GError **error);
