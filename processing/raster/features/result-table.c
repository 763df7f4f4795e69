#include "raster/features/result-table.h"

#include "base/json.h"
#include "base/number.h"
#include "raster/transformer.h"

NadirCell nadir_text_cell(const char *text)
{
    return (NadirCell){.type = text != NULL ? NADIR_CELL_TEXT : NADIR_CELL_EMPTY, .text = text};
}

NadirCell nadir_real_cell(double number)
{
    return (NadirCell){.type = isfinite(number) ? NADIR_CELL_REAL : NADIR_CELL_EMPTY,
                       .number = number};
}

NadirCell nadir_integer_cell(double number)
{
    return (NadirCell){.type = isfinite(number) ? NADIR_CELL_INTEGER : NADIR_CELL_EMPTY,
                       .number = number};
}

NadirCell nadir_cell_from_json(JsonNode *node)
{
    switch (node != NULL ? json_node_get_value_type(node) : G_TYPE_INVALID) {
    case G_TYPE_STRING:
        return nadir_text_cell(json_node_get_string(node));
    case G_TYPE_BOOLEAN:
        return (NadirCell){.type = NADIR_CELL_BOOLEAN, .number = json_node_get_boolean(node)};
    case G_TYPE_INT64:
        return nadir_integer_cell(json_node_get_double(node));
    default:
        return nadir_real_cell(nadir_json_number(node));
    }
}

JsonNode *nadir_cell_to_json(NadirCell cell)
{
    JsonNode *node = json_node_alloc();
    switch (cell.type) {
    case NADIR_CELL_TEXT:
        return json_node_init_string(node, cell.text);
    case NADIR_CELL_BOOLEAN:
        return json_node_init_boolean(node, cell.number != 0);
    case NADIR_CELL_INTEGER:
        return json_node_init_int(node, (gint64)cell.number);
    case NADIR_CELL_REAL:
        return json_node_init_double(node, cell.number);
    default:
        return json_node_init_null(node);
    }
}

static gboolean read_json_row(const NadirResultTable *table, gint64 row, NadirCell *cells)
{
    JsonObject *object = json_array_get_object_element((JsonArray *)table->data, (guint)row);
    for (int i = 0; i < table->column_count; i++)
        cells[i] = nadir_cell_from_json(json_object_get_member(object, table->columns[i]));
    return TRUE;
}

static void add_column(JsonObject *row, const char *name, JsonNode *cell, gpointer columns)
{
    if (!g_ptr_array_find_with_equal_func(columns, name, g_str_equal, NULL))
        g_ptr_array_add(columns, g_strdup(name));
}

NadirResultTable *nadir_result_table_from_rows(NadirArena *arena, JsonArray *rows)
{
    GPtrArray *columns = nadir_arena_string_list(arena);
    for (guint i = 0; i < json_array_get_length(rows); i++)
        json_object_foreach_member(json_array_get_object_element(rows, i), add_column, columns);
    NadirResultTable table = {.columns = (const char *const *)columns->pdata,
                              .column_count = (int)columns->len,
                              .row_count = json_array_get_length(rows),
                              .read_row = read_json_row,
                              .data =
                                  nadir_arena_keep(arena, rows, (GDestroyNotify)json_array_unref)};
    return nadir_arena_copy(arena, &table, sizeof table);
}

/* Gives the row's point, which is empty without a position on the map. */
static NadirFeature *locate_row(JsonObject *row, const NadirGrid *grid)
{
    if (!grid->has_transform || json_object_get_null_member(row, "x"))
        return nadir_feature_new(&(NadirFeature){0});
    NadirPosition place = {json_object_get_double_member(row, "x") + 0.5,
                           json_object_get_double_member(row, "y") + 0.5};
    double map[2];
    nadir_grid_to_map(grid, place.x, place.y, map);
    nadir_json_set_number(row, "map_x", map[0]);
    nadir_json_set_number(row, "map_y", map[1]);
    if (nadir_grid_to_degrees(grid, &place, 1)) {
        json_object_set_double_member(row, "latitude", place.y);
        json_object_set_double_member(row, "longitude", place.x);
    }
    return nadir_feature_new(
        &(NadirFeature){.vertices = &(NadirPosition){map[0], map[1]}, .vertex_count = 1});
}

NadirResultTable *nadir_result_table_from_points(NadirArena *arena, JsonArray *rows,
                                                 const NadirGrid *grid)
{
    NadirFeatures *points = nadir_features_new(
        grid->has_transform ? nadir_grid_definition(grid) : NULL, (const char *const[]){NULL});
    nadir_arena_keep(arena, points, (GDestroyNotify)nadir_features_unref);
    for (guint i = 0; i < json_array_get_length(rows); i++)
        g_ptr_array_add(points->items, locate_row(json_array_get_object_element(rows, i), grid));
    NadirResultTable *table = nadir_result_table_from_rows(arena, rows);
    table->features = points;
    return table;
}

static NadirCellType type_of_text(const char *text)
{
    if (*text == '\0')
        return NADIR_CELL_EMPTY;
    double number = nadir_number_parse(text);
    if (!isfinite(number) || !g_str_equal(nadir_number_text(number).text, text))
        return NADIR_CELL_TEXT;
    return number == floor(number) && fabs(number) < 1e15 ? NADIR_CELL_INTEGER : NADIR_CELL_REAL;
}

static gboolean fits_type(const char *text, NadirFieldType type)
{
    switch (type) {
    case NADIR_FIELD_BOOLEAN:
        return g_str_equal(text, "0") || g_str_equal(text, "1");
    case NADIR_FIELD_INTEGER:
        return g_ascii_string_to_signed(text, 10, G_MININT32, G_MAXINT32, NULL, NULL);
    case NADIR_FIELD_INTEGER64:
        return g_ascii_string_to_signed(text, 10, G_MININT64, G_MAXINT64, NULL, NULL);
    case NADIR_FIELD_REAL:
        return !isnan(nadir_number_parse(text)) || g_str_equal(text, "nan");
    case NADIR_FIELD_DATE:
    case NADIR_FIELD_TIME:
    case NADIR_FIELD_DATE_TIME:
        return g_ascii_isdigit(*text) && strpbrk(text, "/-:") != NULL &&
               text[strspn(text, "0123456789/-:.+TZ ")] == '\0';
    default:
        return TRUE;
    }
}

/* An edit may have put text into a field of numbers. */
static NadirFieldType check_field_type(const NadirFeatures *features, int field)
{
    for (guint i = 0; i < features->items->len; i++) {
        const char *value = nadir_features_at(features, i)->values[field];
        if (*value != '\0' && !fits_type(value, features->field_types[field]))
            return NADIR_FIELD_UNTYPED;
    }
    return features->field_types[field];
}

static NadirCellType find_cell_type(const NadirFeatures *features, int field,
                                    NadirFieldType field_type)
{
    switch (field_type) {
    case NADIR_FIELD_UNTYPED:
        break;
    case NADIR_FIELD_BOOLEAN:
        return NADIR_CELL_BOOLEAN;
    case NADIR_FIELD_INTEGER:
    case NADIR_FIELD_INTEGER64:
        return NADIR_CELL_INTEGER;
    case NADIR_FIELD_REAL:
        return NADIR_CELL_REAL;
    default:
        return NADIR_CELL_TEXT;
    }
    NadirCellType widest = NADIR_CELL_EMPTY;
    for (guint i = 0; i < features->items->len && widest != NADIR_CELL_TEXT; i++) {
        NadirCellType type = type_of_text(nadir_features_at(features, i)->values[field]);
        widest = MAX(widest, type);
    }
    return widest;
}

static gboolean read_feature_row(const NadirResultTable *table, gint64 row, NadirCell *cells)
{
    const NadirCellType *types = table->data;
    char *const *values = nadir_features_at(table->features, (guint)row)->values;
    for (int i = 0; i < table->column_count; i++) {
        cells[i] = (NadirCell){.type = *values[i] != '\0' ? types[i] : NADIR_CELL_EMPTY,
                               .number = nadir_number_parse(values[i]),
                               .text = values[i]};
    }
    return TRUE;
}

NadirResultTable *nadir_result_table_from_features(NadirArena *arena, NadirFeatures *features)
{
    int field_count = (int)g_strv_length(features->fields);
    NadirCellType *types = nadir_arena_alloc(arena, NadirCellType, field_count);
    NadirFieldType *field_types = nadir_arena_alloc(arena, NadirFieldType, field_count);
    for (int field = 0; field < field_count; field++) {
        field_types[field] = check_field_type(features, field);
        types[field] = find_cell_type(features, field, field_types[field]);
    }
    nadir_arena_keep(arena, nadir_features_ref(features), (GDestroyNotify)nadir_features_unref);
    NadirResultTable table = {.columns = (const char *const *)features->fields,
                              .column_count = field_count,
                              .row_count = features->items->len,
                              .read_row = read_feature_row,
                              .data = types,
                              .features = features,
                              .field_types = field_types};
    return nadir_arena_copy(arena, &table, sizeof table);
}

NadirCellType *nadir_result_table_list_types(const NadirResultTable *table)
{
    NadirCellType *types = g_new0(NadirCellType, table->column_count + 1);
    g_autofree NadirCell *cells = g_new(NadirCell, table->column_count + 1);
    for (gint64 row = 0; row < table->row_count; row++) {
        if (!table->read_row(table, row, cells))
            continue;
        for (int i = 0; i < table->column_count; i++)
            types[i] = MAX(types[i], cells[i].type);
    }
    return types;
}

static gboolean equal_in_any_case(gconstpointer a, gconstpointer b)
{
    return g_ascii_strcasecmp(a, b) == 0;
}

const char *nadir_columns_add_unique(GPtrArray *columns, const char *name)
{
    GString *unique = g_string_new(name);
    for (int number = 2;
         g_ptr_array_find_with_equal_func(columns, unique->str, equal_in_any_case, NULL); number++)
        g_string_printf(unique, "%s_%d", name, number);
    char *added = g_string_free(unique, FALSE);
    g_ptr_array_add(columns, added);
    return added;
}
