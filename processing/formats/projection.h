/* Coordinate systems from codes and texts, with the GeoTIFF keys that an export needs. */
#pragma once

#include "core/arena.h"
#include "core/grid.h"

/* GDAL and ArcGIS keep a system that GeoTIFF's keys cannot express in a citation, after this. */
#define NADIR_ESRI_CITATION "ESRI PE String = "

/* A projection in metres. */
const NadirProjection *nadir_projection_from_epsg(NadirArena *arena, int code);

/* A system of latitude and longitude. */
const NadirProjection *nadir_projection_from_geographic_epsg(NadirArena *arena, int code);

/* From WKT or a PROJ string; NULL if it is neither. This opens PROJ's database, which is slow. */
const NadirProjection *nadir_projection_from_text(NadirArena *arena, const char *text);
