/* Feature sets within a project file. */
#include "base/error.h"
#include "base/json-rows.h"
#include "project/project-parts.h"
#include "source/vector/vector-file.h"

static void add_texts(JsonObject *object, const char *name, char *const *texts)
{
    JsonArray *list = nadir_json_add_list(object, name);
    for (; *texts != NULL; texts++)
        json_array_add_string_element(list, *texts);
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
    add_texts(object, "values", feature->values);
    if (feature->ring_count == 0) {
        add_vertices(object, "points", feature, 0, feature->vertex_count);
        return;
    }
    JsonArray *rings = nadir_json_add_list(object, "rings");
    for (int i = 0, first = 0; i < feature->ring_count; first = feature->rings[i++].end)
        add_vertices(nadir_rows_add(rings), feature->rings[i].is_hole ? "hole" : "outline", feature,
                     first, feature->rings[i].end);
}

void nadir_features_to_json(const NadirFeatures *features, const char *folder, JsonObject *object)
{
    if (features->path != NULL) {
        g_autofree char *location = nadir_location_to_text(features->path, folder);
        json_object_set_string_member(object, "file", location);
        return;
    }
    nadir_json_set_string(object, "system", features->system);
    add_texts(object, "fields", features->fields);
    JsonArray *list = nadir_json_add_list(object, "features");
    for (guint i = 0; i < features->items->len; i++)
        write_feature(nadir_features_at(features, i), nadir_rows_add(list));
}

/* NULL unless the member is a list of strings. They are borrowed. */
static const char **read_texts(JsonNode *object, const char *name, guint *count)
{
    JsonNode *list = nadir_json_member(object, name, JSON_TYPE_ARRAY);
    *count = nadir_json_length(list);
    g_autofree const char **texts = g_new0(const char *, *count + 1);
    for (guint i = 0; i < *count; i++) {
        if (json_node_get_value_type(nadir_json_item(list, i)) != G_TYPE_STRING)
            return NULL;
        texts[i] = json_node_get_string(nadir_json_item(list, i));
    }
    return list != NULL ? g_steal_pointer(&texts) : NULL;
}

static gboolean read_vertices(JsonNode *list, guint least, GArray *vertices)
{
    guint length = nadir_json_length(list);
    for (guint i = 0; i + 1 < length; i += 2) {
        NadirPosition at = {nadir_json_number(nadir_json_item(list, i)),
                            nadir_json_number(nadir_json_item(list, i + 1))};
        if (!isfinite(at.x) || !isfinite(at.y))
            return FALSE;
        g_array_append_val(vertices, at);
    }
    return list != NULL && length % 2 == 0 && length >= 2 * least;
}

static NadirFeature *read_feature(JsonNode *object, guint field_count)
{
    guint value_count;
    g_autofree const char **values = read_texts(object, "values", &value_count);
    g_autoptr(GArray) vertices = g_array_new(FALSE, FALSE, sizeof(NadirPosition));
    g_autoptr(GArray) rings = g_array_new(FALSE, FALSE, sizeof(NadirRing));
    JsonNode *list = nadir_json_member(object, "rings", JSON_TYPE_ARRAY);
    gboolean valid =
        values != NULL && value_count == field_count &&
        (list != NULL ||
         read_vertices(nadir_json_member(object, "points", JSON_TYPE_ARRAY), 0, vertices));
    for (guint i = 0; valid && i < nadir_json_length(list); i++) {
        JsonNode *hole =
            i > 0 ? nadir_json_member(nadir_json_item(list, i), "hole", JSON_TYPE_ARRAY) : NULL;
        valid = read_vertices(
            hole != NULL ? hole
                         : nadir_json_member(nadir_json_item(list, i), "outline", JSON_TYPE_ARRAY),
            3, vertices);
        g_array_append_val(rings, ((NadirRing){(int)vertices->len, hole != NULL}));
    }
    return valid ? nadir_feature_new(&(NadirFeature){(NadirPosition *)vertices->data,
                                                     (int)vertices->len, (NadirRing *)rings->data,
                                                     (int)rings->len, (char **)values})
                 : NULL;
}

NadirFeatures *nadir_features_from_json(JsonNode *object, NadirRelocation *where, GError **error)
{
    if (nadir_json_text(object, "file") != NULL) {
        g_autofree char *location = nadir_relocation_find(where, nadir_json_text(object, "file"));
        return nadir_features_load(location, error);
    }
    guint field_count;
    g_autofree const char **fields = read_texts(object, "fields", &field_count);
    JsonNode *list = nadir_json_member(object, "features", JSON_TYPE_ARRAY);
    if (fields == NULL || list == NULL || nadir_json_length(list) > NADIR_MOST_FEATURES) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_FILE,
                    _("It needs a “file”, or “fields” and up to %d “features”."),
                    NADIR_MOST_FEATURES);
        return NULL;
    }
    g_autoptr(NadirFeatures) features =
        nadir_features_new(nadir_json_text(object, "system"), fields);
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
