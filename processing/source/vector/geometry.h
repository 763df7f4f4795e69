/* Converts between features and GDAL's geometries and fields. GDAL must be loaded. */
#pragma once

#include "raster/features/features.h"
#include "source/formats/gdal.h"

typedef void NadirGeometry;
void nadir_geometry_free(NadirGeometry *geometry);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NadirGeometry, nadir_geometry_free)

/* A row of one of GDAL's vector layers. */
typedef void NadirOgrFeature;
void nadir_ogr_feature_free(NadirOgrFeature *row);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NadirOgrFeature, nadir_ogr_feature_free)

NadirGeometry *nadir_feature_to_geometry(const NadirFeature *feature);
/* Its polygons, or else its lines, or else its points. `geometry` may be NULL. */
NadirFeature *nadir_feature_from_geometry(NadirGeometry *geometry, char **values);

/* The narrowest type of layer that holds them all, or wkbUnknown for a mixture. */
OGRwkbGeometryType nadir_features_geometry_type(const NadirFeatures *features);

/* Lists and other types that Nadir lacks are text. */
NadirFieldType nadir_field_type_from_ogr(OGRFieldDefnH field);
/* The caller destroys the field. */
OGRFieldDefnH nadir_ogr_field_new(const char *name, NadirFieldType type);
