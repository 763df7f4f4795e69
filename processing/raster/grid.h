/* The size of a raster and where it lies. A grid is a plain value; its projection is borrowed
 * from the scene. */
#pragma once

#include "base/arena.h"
#include "base/rect.h"

enum {
    NADIR_MAX_BANDS = 4096,
};

/* Rational polynomial coefficients: two errors, five offsets, five scales, four times 20 terms. */
enum {
    NADIR_RPC_LINE_OFFSET = 2,
    NADIR_RPC_SAMPLE_OFFSET = 3,
    NADIR_RPC_SIZE = 92,
};

enum {
    NADIR_ELLIPSOIDAL = -1
};

/* A coordinate system. The GeoTIFF keys are kept as they were read, so that an export carries even
 * a user-defined projection unchanged. */
typedef struct {
    const char *crs; /* for people: "EPSG:32612" or a PROJ string; NULL if it is not understood */
    const char *definition; /* for PROJ, with nothing lost: the code, or WKT */
    double metres_per_unit; /* 0 unless projected */
    double full_turn;       /* x of a circuit of the earth, where x follows longitude; else 0 */
    int vertical_code;      /* EPSG's for the system of its heights, NADIR_ELLIPSOIDAL, or 0 */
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
    const double *rpc; /* NADIR_RPC_SIZE numbers, as in TIFF's tag, or NULL */
} NadirGrid;

NadirRect nadir_grid_bounds(const NadirGrid *grid);
/* These give NULL unless the coordinate system is understood. */
const char *nadir_grid_crs(const NadirGrid *grid);
const char *nadir_grid_definition(const NadirGrid *grid);

/* (x, y) is in pixels from the raster's outer corner. */
void nadir_grid_to_map(const NadirGrid *grid, double x, double y, double map[2]);
/* From the map to pixels. FALSE if the transform has no inverse. */
gboolean nadir_grid_from_map(const NadirGrid *grid, const double map[2], double pixel[2]);

/* Whether it claims to be in degrees, at positions that no place has. */
gboolean nadir_grid_has_impossible_degrees(const NadirGrid *grid);

/* Takes a transform unless it is singular or not finite. */
void nadir_grid_set_transform(NadirGrid *grid, const double transform[6]);

/* The grid of a rectangle of pixels, which may reach past this one. */
NadirGrid nadir_grid_crop(NadirArena *arena, const NadirGrid *grid, NadirRect area);
/* The same ground in pixels that are `factor` times as wide. */
NadirGrid nadir_grid_scale(const NadirGrid *grid, double factor);

/* The side of a square with a pixel's area, in the map's unit. */
double nadir_grid_pixel_size(const NadirGrid *grid);

/* Equal for two grids of the same size and place. */
guint64 nadir_grid_key(const NadirGrid *grid);

/* The size of one side at a pyramid level, where a pixel spans 2^level of the scene's. */
int nadir_level_size(int size, int level);
NadirGrid nadir_grid_at_level(const NadirGrid *grid, int level);

/* Whether the pixels of both fall on each other. */
gboolean nadir_grid_matches(const NadirGrid *a, const NadirGrid *b);
