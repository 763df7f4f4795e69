#include "files/rows.h"

#include "core/number.h"
#include "core/transformer.h"
#include "files/json.h"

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

static void append_text(GString *csv, const char *text)
{
    g_autoptr(GString) field = g_string_new(text);
    if (*text != '\0' && strchr("=+-@\t\r", *text) != NULL)
        g_string_prepend_c(field, '\'');
    g_string_replace(field, "\"", "\"\"", 0);
    const char *quote = strpbrk(text, ",;\"\r\n") != NULL ? "\"" : "";
    g_string_append_printf(csv, "%s%s%s", quote, field->str, quote);
}

static void append_cell(GString *csv, JsonNode *cell)
{
    GType type = cell != NULL ? json_node_get_value_type(cell) : G_TYPE_INVALID;
    if (type == G_TYPE_STRING)
        append_text(csv, json_node_get_string(cell));
    else if (type == G_TYPE_BOOLEAN)
        g_string_append(csv, json_node_get_boolean(cell) ? "true" : "false");
    else if (type == G_TYPE_INT64 || type == G_TYPE_DOUBLE)
        g_string_append(csv, nadir_number_text(json_node_get_double(cell)).text);
}

static void add_column(JsonObject *row, const char *name, JsonNode *cell, gpointer columns)
{
    if (!g_ptr_array_find_with_equal_func(columns, name, g_str_equal, NULL))
        g_ptr_array_add(columns, (gpointer)name);
}

char *nadir_rows_to_csv(JsonArray *rows)
{
    g_autoptr(GPtrArray) columns = g_ptr_array_new();
    for (guint i = 0; i < json_array_get_length(rows); i++)
        json_object_foreach_member(json_array_get_object_element(rows, i), add_column, columns);

    GString *csv = g_string_new(NULL);
    for (guint column = 0; column < columns->len; column++)
        append_text(g_string_append(csv, column > 0 ? "," : ""), columns->pdata[column]);
    for (guint i = 0; i < json_array_get_length(rows); i++) {
        JsonObject *row = json_array_get_object_element(rows, i);
        for (guint column = 0; column < columns->len; column++)
            append_cell(g_string_append_c(csv, column > 0 ? ',' : '\n'),
                        json_object_get_member(row, columns->pdata[column]));
    }
    return g_string_free(g_string_append_c(csv, '\n'), FALSE);
}

static void copy_cell(JsonObject *row, const char *name, JsonNode *cell, gpointer copy)
{
    json_object_set_member(copy, name, json_node_copy(cell));
}

JsonArray *nadir_points_locate(JsonArray *rows, const NadirGrid *grid)
{
    JsonArray *located = json_array_new();
    for (guint i = 0; i < json_array_get_length(rows); i++) {
        JsonObject *row = nadir_rows_add(located);
        json_object_foreach_member(json_array_get_object_element(rows, i), copy_cell, row);
        if (!grid->has_transform || json_object_get_null_member(row, "x"))
            continue;
        double map[2];
        NadirPosition place = {json_object_get_double_member(row, "x") + 0.5,
                               json_object_get_double_member(row, "y") + 0.5};
        nadir_grid_to_map(grid, place.x, place.y, map);
        nadir_json_set_number(row, "map_x", map[0]);
        nadir_json_set_number(row, "map_y", map[1]);
        if (nadir_grid_to_degrees(grid, &place, 1)) {
            json_object_set_double_member(row, "latitude", place.y);
            json_object_set_double_member(row, "longitude", place.x);
        }
    }
    return located;
}

static JsonObject *new_typed(const char *type)
{
    JsonObject *object = json_object_new();
    json_object_set_string_member(object, "type", type);
    return object;
}

/* GeoJSON's positions are in degrees, so a point that has none gets a null geometry. */
static JsonObject *new_feature(JsonObject *row)
{
    JsonObject *feature = new_typed("Feature");
    json_object_set_null_member(feature, "geometry");
    if (json_object_has_member(row, "latitude")) {
        JsonArray *position = json_array_new();
        json_array_add_double_element(position, json_object_get_double_member(row, "longitude"));
        json_array_add_double_element(position, json_object_get_double_member(row, "latitude"));
        JsonObject *point = new_typed("Point");
        json_object_set_array_member(point, "coordinates", position);
        json_object_set_object_member(feature, "geometry", point);
    }
    json_object_set_object_member(feature, "properties", json_object_ref(row));
    return feature;
}

char *nadir_points_to_text(JsonArray *rows, const NadirGrid *grid, const char *path)
{
    g_autoptr(JsonArray) located = nadir_points_locate(rows, grid);
    if (!g_regex_match_simple("\\.(geo)?json$", path, G_REGEX_CASELESS | G_REGEX_RAW, 0))
        return nadir_rows_to_csv(located);

    JsonArray *features = json_array_new();
    for (guint i = 0; i < json_array_get_length(located); i++)
        json_array_add_object_element(features,
                                      new_feature(json_array_get_object_element(located, i)));
    JsonObject *collection = new_typed("FeatureCollection");
    json_object_set_array_member(collection, "features", features);
    g_autoptr(JsonNode) root = json_node_new(JSON_NODE_OBJECT);
    json_node_take_object(root, collection);
    return nadir_json_to_text(root, TRUE);
}
