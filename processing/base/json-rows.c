#include "base/json-rows.h"

JsonArray *nadir_rows_new(NadirArena *arena)
{
    return nadir_arena_keep(arena, json_array_new(), (GDestroyNotify)json_array_unref);
}

JsonObject *nadir_rows_add(JsonArray *rows)
{
    JsonObject *row = json_object_new();
    json_array_add_object_element(rows, row);
    return row;
}
