/* The size of a raster and where it lies. A grid is a plain value; its projection is borrowed
 * from the scene. */
#pragma once

#include "core/rect.h"

#include <glib.h>

enum {
    NADIR_MAX_SIDE = 1 << 20, /* pixels */
    NADIR_MAX_BANDS = 4096,
};

/* A coordinate system. The GeoTIFF keys are kept as they were read, so that an export carries even
 * a user-defined projection unchanged. */
typedef struct {
    const char *crs;        /* "EPSG:32612", a PROJ string, or NULL if it cannot be named */
    double metres_per_unit; /* 0 unless projected */
    gboolean pixel_is_point;
    const guint16 *keys;
    int key_count;
    const double *key_doubles;
    int key_double_count;
    const char *key_text;
} NadirProjection;

typedef struct {
    int width, height;
    gboolean has_transform;
    double transform[6]; /* from pixel corners to the map, in GDAL's order */
    const NadirProjection *projection;
    const double *control_points; /* six numbers each, as in GeoTIFF's tie point tag */
    int control_point_count;
} NadirGrid;

NadirRect nadir_grid_bounds(const NadirGrid *grid);
const char *nadir_grid_crs(const NadirGrid *grid);

/* (x, y) is in pixels from the raster's outer corner. */
void nadir_grid_to_map(const NadirGrid *grid, double x, double y, double map[2]);
/* The way back. FALSE if the transform has no inverse. */
gboolean nadir_grid_from_map(const NadirGrid *grid, const double map[2], double pixel[2]);

/* NaN unless the grid is projected. */
double nadir_grid_pixel_km2(const NadirGrid *grid);

/* The size of one side at a pyramid level, where a pixel spans 2^level of the scene's. */
int nadir_level_size(int size, int level);
NadirGrid nadir_grid_at_level(const NadirGrid *grid, int level);

/* Whether the pixels of both fall on each other. */
gboolean nadir_grid_matches(const NadirGrid *a, const NadirGrid *b);
