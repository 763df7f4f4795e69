/* Small tables of results. A row is a JSON object of numbers, strings, booleans and nulls. */
#pragma once

#include "core/arena.h"
#include "core/grid.h"

#include <json-glib/json-glib.h>

/* An empty table that belongs to the arena. */
JsonArray *nadir_rows_new(NadirArena *arena);
/* A new last row, which belongs to the table. */
JsonObject *nadir_rows_add(JsonArray *rows);

/* With a column for each name in any row. Text that a spreadsheet would run gets an apostrophe. */
char *nadir_rows_to_csv(JsonArray *rows);

/* Rows with the pixel positions "x" and "y", as GeoJSON if `path` ends in .geojson or .json and
 * else as CSV. Each row gains its map position, latitude and longitude where the grid has them. */
char *nadir_points_to_text(JsonArray *rows, const NadirGrid *grid, const char *path);
/* A copy of the rows with those. */
JsonArray *nadir_points_locate(JsonArray *rows, const NadirGrid *grid);
