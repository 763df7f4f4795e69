/* Small tables of results. A row is a JSON object of numbers, strings, booleans and nulls. */
#pragma once

#include "base/arena.h"

#include <json-glib/json-glib.h>

/* An empty table that belongs to the arena. */
JsonArray *nadir_rows_new(NadirArena *arena);
/* A new last row, which belongs to the table. */
JsonObject *nadir_rows_add(JsonArray *rows);
