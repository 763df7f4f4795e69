/* Points in a text table, with a row for each. Its columns of coordinates are known by their names.
 */
#pragma once

#include "raster/features/features.h"

#define NADIR_CSV_EXTENSIONS "csv|tsv|txt"

/* Whether a text has a heading with columns of coordinates. */
gboolean nadir_csv_has_coordinates(const char *text);

/* `crs` is what the user gave as the coordinate system, or NULL. */
NadirFeatures *nadir_csv_load_features(const char *path, const char *crs, GError **error);
