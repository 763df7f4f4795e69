/* Features in GeoJSON, shapefiles, GeoPackages and KML, through GDAL. */
#pragma once

#include "base/path.h"
#include "raster/features/features.h"

/* Whether a file is for nadir_features_load, by its name and if need be by a look inside. */
gboolean nadir_vector_is_at(const char *path);

/* FILE:LAYER takes one of several layers. Invalid polygons are kept as they are. */
NadirFeatures *nadir_features_load(const char *location, GError **error);
/* Fails with the place at which a polygon crosses itself or the like. */
gboolean nadir_feature_check(const NadirFeature *feature, GError **error);
