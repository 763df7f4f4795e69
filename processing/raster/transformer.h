/* Positions from one coordinate system to another, by PROJ, with east before north. The first use
 * of a pair of systems reads PROJ's database, which takes some milliseconds. All is thread-safe. */
#pragma once

#include "raster/grid.h"

#define NADIR_DEGREES "EPSG:4326"
#define NADIR_METRES_PER_DEGREE 111320.0 /* along the equator */

typedef struct NadirTransformer NadirTransformer;

/* Between two definitions. It lasts as long as the program. NULL if PROJ cannot relate them. */
const NadirTransformer *nadir_transformer_find(const char *from, const char *to);
/* In place. A position that the other system cannot show becomes NaN. */
void nadir_transformer_apply(const NadirTransformer *transformer, NadirPosition *positions,
                             size_t count);

/* Whether the positions that it takes, and those that it gives, are longitudes and latitudes. */
gboolean nadir_transformer_takes_degrees(const NadirTransformer *transformer);
gboolean nadir_transformer_gives_degrees(const NadirTransformer *transformer);

/* Whether two definitions, either of which may be NULL, mean the same. */
gboolean nadir_crs_equal(const char *a, const char *b);

/* Points on the system's own ellipsoid, in geocentric (ECEF) metres. FALSE if it has none. */
gboolean nadir_crs_to_geocentric(const char *definition, const NadirPosition *positions,
                                 size_t count, double (*points)[3]);
gboolean nadir_crs_is_utm(const char *definition);

/* How far the zero of a vertical system, given by its EPSG code, lies above the ellipsoid at a
 * longitude and latitude. NaN if PROJ lacks its grid. */
double nadir_geoid_height(int vertical_code, NadirPosition degrees);

/* From the pixels of one grid to those of another, both from the outer corner. */
typedef struct {
    NadirGrid from, to;
    const NadirTransformer *transformer; /* NULL within one system */
} NadirGridMap;

/* Fails unless both grids are placed, in systems that can be related. */
gboolean nadir_grid_map_init(NadirGridMap *map, const NadirGrid *from, const NadirGrid *to,
                             GError **error);
/* Of the longitudes that mean one place, it takes that nearest to the middle of `to`. */
void nadir_grid_map_apply(const NadirGridMap *map, NadirPosition *positions, size_t count);

/* Between a grid's pixels and longitude, from -180 to 180, and latitude. FALSE if the grid
 * cannot be related to degrees, or if a single position cannot be converted. */
gboolean nadir_grid_to_degrees(const NadirGrid *grid, NadirPosition *positions, size_t count);
gboolean nadir_grid_from_degrees(const NadirGrid *grid, NadirPosition *positions, size_t count);
