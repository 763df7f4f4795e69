/* Features in GeoJSON, shapefiles, GeoPackages and KML, through GDAL, and points in CSV. */
#pragma once

#include "base/path.h"
#include "raster/features/features.h"

/* Whether a file is for nadir_features_load, by its name and if need be by a look inside. */
gboolean nadir_vector_is_at(const char *path);

/* FILE:LAYER takes one of several layers, and FILE:CRS gives a CSV its coordinate system. Invalid
 * polygons are kept as they are. */
NadirFeatures *nadir_features_load(const char *location, GError **error);
/* For drawn features: fails with the place at which a polygon crosses itself or the like. */
gboolean nadir_feature_check(const NadirFeature *feature, GError **error);
