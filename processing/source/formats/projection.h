/* Coordinate systems from codes, texts and GDAL, with the GeoTIFF keys that an export needs. */
#pragma once

#include "raster/grid.h"
#include "source/formats/tiff-handle.h"

/* One of the few that need no look-up: WGS 84's degrees, its UTM zones, Web Mercator and Antarctic
 * polar stereographic. Else NULL. */
const NadirProjection *nadir_projection_from_common_code(NadirArena *arena, int code);

/* From a code, with or without "EPSG:", a PROJ string or WKT. NULL if it is none of these. */
const NadirProjection *nadir_projection_from_text(NadirArena *arena, const char *text);

/* From an OGRSpatialReferenceH, which may be NULL. `keyed` has the file's own keys for it, or is
 * NULL. */
const NadirProjection *nadir_projection_from_system(NadirArena *arena, void *system,
                                                    const NadirProjection *keyed);

/* The keys of the present directory, or NULL. The system is named only if it is a common one. */
const NadirProjection *nadir_projection_from_keys(NadirArena *arena, TIFF *tiff);
