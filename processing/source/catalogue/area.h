/* Boxes of longitude and latitude, as STAC has them. One whose west is greater than its east
 * crosses the antimeridian. */
#pragma once

#include "raster/features/features.h"

typedef struct {
    double west, south, east, north;
} NadirArea;

gboolean nadir_area_is_valid(NadirArea area);
/* In degrees of longitude. */
double nadir_area_width(NadirArea area);
gboolean nadir_areas_overlap(NadirArea a, NadirArea b);
NadirArea nadir_area_grow(NadirArea area, double degrees);

/* The narrowest around some longitudes and latitudes. Invalid if none of them is finite. */
NadirArea nadir_area_around(const NadirPosition *positions, size_t count);
/* These fail without a known coordinate system. */
gboolean nadir_area_of_features(const NadirFeatures *features, NadirArea *area, GError **error);
gboolean nadir_area_of_grid(const NadirGrid *grid, NadirArea *area, GError **error);

/* A grid of one pixel, in degrees. Its projection lives in the arena. */
NadirGrid nadir_area_to_grid(NadirArena *arena, NadirArea area);
