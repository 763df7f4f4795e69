/* Feature sets within a project file. */
#include "base/error.h"
#include "base/json-rows.h"
#include "project/project-file-private.h"
#include "source/vector/vector-file.h"

static const char *const type_names[NADIR_FIELD_TYPE_COUNT] = {
    [NADIR_FIELD_UNTYPED] = "any",         [NADIR_FIELD_TEXT] = "text",
    [NADIR_FIELD_BOOLEAN] = "boolean",     [NADIR_FIELD_INTEGER] = "integer",
    [NADIR_FIELD_INTEGER64] = "integer64", [NADIR_FIELD_REAL] = "real",
    [NADIR_FIELD_DATE] = "date",           [NADIR_FIELD_TIME] = "time",
    [NADIR_FIELD_DATE_TIME] = "date-time",
};

static void add_strings(JsonObject *object, const char *name, char *const *strings)
{
    JsonArray *list = nadir_json_add_list(object, name);
    for (; *strings != NULL; strings++)
        json_array_add_string_element(list, *strings);
}

static void add_vertices(JsonObject *object, const char *name, const NadirFeature *feature,
                         int first, int end)
{
    G_STATIC_ASSERT(sizeof(NadirPosition) == 2 * sizeof(double));
    nadir_json_add_numbers(object, name, (const double *)feature->vertices + (ptrdiff_t)2 * first,
                           2 * (end - first));
}

static void write_feature(const NadirFeature *feature, JsonObject *object)
{
    add_strings(object, "values", feature->values);
    if (feature->ring_count == 0) {
        add_vertices(object, "points", feature, 0, feature->vertex_count);
        return;
    }
    JsonArray *rings = nadir_json_add_list(object, feature->is_line ? "lines" : "rings");
    int first = 0;
    for (int i = 0; i < feature->ring_count; i++) {
        const NadirRing *ring = &feature->rings[i];
        const char *name = "outline";
        if (feature->is_line)
            name = "path";
        else if (ring->is_hole)
            name = "hole";
        add_vertices(nadir_rows_add(rings), name, feature, first, ring->end);
        first = ring->end;
    }
}

static void write_field_types(const NadirFeatures *features, JsonObject *object)
{
    gboolean has_types = FALSE;
    for (int i = 0; features->fields[i] != NULL; i++)
        has_types |= features->field_types[i] != NADIR_FIELD_UNTYPED;
    if (!has_types)
        return;
    JsonArray *list = nadir_json_add_list(object, "types");
    for (int i = 0; features->fields[i] != NULL; i++)
        json_array_add_string_element(list, type_names[features->field_types[i]]);
}

void nadir_features_to_json(const NadirFeatures *features, const char *folder, JsonObject *object)
{
    if (features->path != NULL) {
        g_autofree char *location = nadir_location_to_text(features->path, folder);
        json_object_set_string_member(object, "file", location);
        return;
    }
    nadir_json_set_string(object, "system", features->crs);
    if (features->takes_scene_crs)
        json_object_set_boolean_member(object, "takes_scene_system", TRUE);
    add_strings(object, "fields", features->fields);
    write_field_types(features, object);
    JsonArray *list = nadir_json_add_list(object, "features");
    for (guint i = 0; i < features->items->len; i++)
        write_feature(nadir_features_at(features, i), nadir_rows_add(list));
}

/* NULL unless the member is a list of strings. They are borrowed. */
static const char **read_strings(JsonNode *object, const char *name, guint *count)
{
    JsonNode *list = nadir_json_member(object, name, JSON_TYPE_ARRAY);
    *count = nadir_json_length(list);
    g_autofree const char **strings = g_new0(const char *, *count + 1);
    for (guint i = 0; i < *count; i++) {
        if (json_node_get_value_type(nadir_json_item(list, i)) != G_TYPE_STRING)
            return NULL;
        strings[i] = json_node_get_string(nadir_json_item(list, i));
    }
    return list != NULL ? g_steal_pointer(&strings) : NULL;
}

static gboolean read_vertices(JsonNode *list, guint min_count, GArray *vertices)
{
    guint length = nadir_json_length(list);
    for (guint i = 0; i + 1 < length; i += 2) {
        NadirPosition vertex = {nadir_json_number(nadir_json_item(list, i)),
                                nadir_json_number(nadir_json_item(list, i + 1))};
        if (!isfinite(vertex.x) || !isfinite(vertex.y))
            return FALSE;
        g_array_append_val(vertices, vertex);
    }
    return list != NULL && length % 2 == 0 && length >= 2 * min_count;
}

static gboolean read_rings(JsonNode *list, GArray *vertices, GArray *rings)
{
    const guint min_vertices = 3;
    for (guint i = 0; i < nadir_json_length(list); i++) {
        JsonNode *item = nadir_json_item(list, i);
        /* The first ring cannot be a hole. */
        JsonNode *hole = i > 0 ? nadir_json_member(item, "hole", JSON_TYPE_ARRAY) : NULL;
        JsonNode *coordinates =
            hole != NULL ? hole : nadir_json_member(item, "outline", JSON_TYPE_ARRAY);
        if (!read_vertices(coordinates, min_vertices, vertices))
            return FALSE;
        NadirRing ring = {.end = (int)vertices->len, .is_hole = hole != NULL};
        g_array_append_val(rings, ring);
    }
    return TRUE;
}

static gboolean read_lines(JsonNode *list, GArray *vertices, GArray *parts)
{
    const guint min_vertices = 2;
    for (guint i = 0; i < nadir_json_length(list); i++) {
        JsonNode *path = nadir_json_member(nadir_json_item(list, i), "path", JSON_TYPE_ARRAY);
        if (!read_vertices(path, min_vertices, vertices))
            return FALSE;
        NadirRing part = {.end = (int)vertices->len};
        g_array_append_val(parts, part);
    }
    return parts->len > 0;
}

static NadirFeature *read_feature(JsonNode *object, guint field_count)
{
    guint value_count;
    g_autofree const char **values = read_strings(object, "values", &value_count);
    g_autoptr(GArray) vertices = g_array_new(FALSE, FALSE, sizeof(NadirPosition));
    g_autoptr(GArray) rings = g_array_new(FALSE, FALSE, sizeof(NadirRing));
    if (values == NULL || value_count != field_count)
        return NULL;

    JsonNode *ring_list = nadir_json_member(object, "rings", JSON_TYPE_ARRAY);
    JsonNode *line_list = nadir_json_member(object, "lines", JSON_TYPE_ARRAY);
    if (line_list != NULL) {
        if (!read_lines(line_list, vertices, rings))
            return NULL;
    } else if (ring_list != NULL) {
        if (!read_rings(ring_list, vertices, rings))
            return NULL;
    } else if (!read_vertices(nadir_json_member(object, "points", JSON_TYPE_ARRAY), 0, vertices)) {
        return NULL;
    }
    return nadir_feature_new(&(NadirFeature){.vertices = (NadirPosition *)vertices->data,
                                             .vertex_count = (int)vertices->len,
                                             .rings = (NadirRing *)rings->data,
                                             .ring_count = (int)rings->len,
                                             .is_line = line_list != NULL,
                                             .values = (char **)values});
}

static void read_field_types(JsonNode *object, NadirFeatures *features)
{
    guint count;
    g_autofree const char **names = read_strings(object, "types", &count);
    if (names == NULL || count != g_strv_length(features->fields))
        return;
    for (guint i = 0; i < count; i++)
        for (NadirFieldType type = 0; type < NADIR_FIELD_TYPE_COUNT; type++)
            if (g_str_equal(names[i], type_names[type]))
                features->field_types[i] = type;
}

NadirFeatures *nadir_features_from_json(JsonNode *object, NadirRelocation *relocation,
                                        GError **error)
{
    if (nadir_json_text(object, "file") != NULL) {
        g_autofree char *location =
            nadir_relocation_find(relocation, nadir_json_text(object, "file"));
        return nadir_features_load(location, error);
    }
    guint field_count;
    g_autofree const char **fields = read_strings(object, "fields", &field_count);
    JsonNode *list = nadir_json_member(object, "features", JSON_TYPE_ARRAY);
    if (fields == NULL || list == NULL || nadir_json_length(list) > NADIR_MAX_FEATURES) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_FILE,
                    _("It needs a “file”, or “fields” and up to %d “features”."),
                    NADIR_MAX_FEATURES);
        return NULL;
    }
    g_autoptr(NadirFeatures) features =
        nadir_features_new(nadir_json_text(object, "system"), fields);
    JsonNode *takes_scene_crs = nadir_json_member(object, "takes_scene_system", G_TYPE_BOOLEAN);
    features->takes_scene_crs = takes_scene_crs != NULL && json_node_get_boolean(takes_scene_crs);
    read_field_types(object, features);
    for (guint i = 0; i < nadir_json_length(list); i++) {
        NadirFeature *feature = read_feature(nadir_json_item(list, i), field_count);
        if (feature == NULL) {
            g_set_error(error, NADIR_ERROR, NADIR_ERROR_FILE, _("Feature %u is damaged."), i + 1);
            return NULL;
        }
        g_ptr_array_add(features->items, feature);
    }
    return g_steal_pointer(&features);
}
