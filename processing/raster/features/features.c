#include "raster/features/features.h"

#include "base/error.h"
#include "base/hash.h"
#include "raster/features/shapes.h"

NadirFeature *nadir_feature_new(const NadirFeature *like)
{
    NadirFeature *feature = g_atomic_rc_box_dup(sizeof *like, (NadirFeature *)like);
    size_t vertex_bytes = like->vertex_count * sizeof(NadirPosition);
    size_t ring_bytes = like->ring_count * sizeof(NadirRing);
    feature->vertices = g_memdup2(like->vertices, vertex_bytes);
    feature->rings = g_memdup2(like->rings, ring_bytes);
    feature->values = g_strdupv(like->values);
    feature->key = nadir_hash_bytes(nadir_hash_bytes(1, like->vertices, vertex_bytes), like->rings,
                                    ring_bytes);
    if (like->is_line)
        feature->key = nadir_hash(feature->key, 1);
    return feature;
}

NadirFeature *nadir_feature_ref(NadirFeature *feature)
{
    return g_atomic_rc_box_acquire(feature);
}

static void clear_feature(gpointer data)
{
    NadirFeature *feature = data;
    g_free(feature->vertices);
    g_free(feature->rings);
    g_strfreev(feature->values);
}

void nadir_feature_unref(NadirFeature *feature)
{
    g_atomic_rc_box_release_full(feature, clear_feature);
}

static NadirFeature *with_value(const NadirFeature *feature, int field, const char *value)
{
    NadirFeature *copy = nadir_feature_new(feature);
    g_free(copy->values[field]);
    copy->values[field] = g_strdup(value);
    return copy;
}

int nadir_feature_next_vertex(const NadirFeature *feature, int vertex)
{
    int first = 0;
    for (int ring = 0; ring < feature->ring_count; ring++) {
        int end = feature->rings[ring].end;
        if (vertex + 1 < end)
            return vertex + 1;
        if (vertex < end)
            return feature->is_line ? vertex : first;
        first = end;
    }
    return vertex;
}

NadirBox nadir_box_around(const NadirPosition *positions, int count)
{
    NadirBox box = {.low = {INFINITY, INFINITY}, .high = {-INFINITY, -INFINITY}};
    for (int i = 0; i < count; i++) {
        box.low.x = MIN(box.low.x, positions[i].x);
        box.low.y = MIN(box.low.y, positions[i].y);
        box.high.x = MAX(box.high.x, positions[i].x);
        box.high.y = MAX(box.high.y, positions[i].y);
    }
    return box;
}

gboolean nadir_boxes_overlap(NadirBox a, NadirBox b)
{
    return a.low.x <= b.high.x && a.low.y <= b.high.y && b.low.x <= a.high.x && b.low.y <= a.high.y;
}

NadirFeatures *nadir_features_new(const char *crs, const char *const *fields)
{
    NadirFeatures *features = g_atomic_rc_box_new0(NadirFeatures);
    features->crs = g_strdup(crs);
    features->fields = g_strdupv((char **)fields);
    features->items = g_ptr_array_new_with_free_func((GDestroyNotify)nadir_feature_unref);
    features->field_types = g_new0(NadirFieldType, g_strv_length(features->fields) + 1);
    features->notes = g_ptr_array_new_with_free_func(g_free);
    g_mutex_init(&features->lock);
    return features;
}

NadirFeatures *nadir_features_copy(const NadirFeatures *features)
{
    NadirFeatures *copy = nadir_features_new(features->crs, (const char *const *)features->fields);
    copy->takes_scene_crs = features->takes_scene_crs;
    memcpy(copy->field_types, features->field_types,
           g_strv_length(features->fields) * sizeof(NadirFieldType));
    for (guint i = 0; i < features->items->len; i++)
        g_ptr_array_add(copy->items, nadir_feature_ref(nadir_features_at(features, i)));
    return copy;
}

NadirFeatures *nadir_features_ref(NadirFeatures *features)
{
    return g_atomic_rc_box_acquire(features);
}

static void clear_features(gpointer data)
{
    NadirFeatures *features = data;
    g_free(features->crs);
    g_strfreev(features->fields);
    g_ptr_array_unref(features->items);
    g_free(features->field_types);
    g_free(features->path);
    g_ptr_array_unref(features->notes);
    g_queue_clear_full(&features->placements, (GDestroyNotify)nadir_shapes_unref);
    g_mutex_clear(&features->lock);
}

void nadir_features_unref(NadirFeatures *features)
{
    g_atomic_rc_box_release_full(features, clear_features);
}

static void append_text(char ***texts, const char *text)
{
    guint count = g_strv_length(*texts);
    *texts = g_renew(char *, *texts, count + 2);
    (*texts)[count] = g_strdup(text);
    (*texts)[count + 1] = NULL;
}

int nadir_features_ensure_field(NadirFeatures *features, const char *name)
{
    int field = nadir_features_find_field(features, name, NULL);
    if (field >= 0)
        return field;
    field = (int)g_strv_length(features->fields);
    append_text(&features->fields, name);
    features->field_types = g_renew(NadirFieldType, features->field_types, field + 1);
    features->field_types[field] = NADIR_FIELD_UNTYPED;
    for (guint i = 0; i < features->items->len; i++) {
        g_autoptr(NadirFeature) old = nadir_features_at(features, i);
        features->items->pdata[i] = nadir_feature_new(old);
        append_text(&nadir_features_at(features, i)->values, "");
    }
    return field;
}

void nadir_features_set_value(NadirFeatures *features, guint index, int field, const char *value)
{
    g_autoptr(NadirFeature) old = nadir_features_at(features, index);
    features->items->pdata[index] = with_value(old, field, value);
}

int nadir_features_find_field(const NadirFeatures *features, const char *name, GError **error)
{
    /* An exact match wins over one in another letter case. */
    int found = -1;
    for (int i = 0; features->fields[i] != NULL; i++)
        if (g_str_equal(features->fields[i], name) ||
            (found < 0 && g_ascii_strcasecmp(features->fields[i], name) == 0))
            found = i;
    if (found >= 0)
        return found;

    g_autofree char *names = g_strjoinv(", ", features->fields);
    if (*names == '\0')
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                    _("There is no field “%s”. The features have no fields."), name);
    else
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                    _("There is no field “%s”. The fields are %s."), name, names);
    return -1;
}

int nadir_features_name_field(const NadirFeatures *features)
{
    static const char *const usual[] = {"name", "label", "class", "nombre", "id"};
    for (guint i = 0; i < G_N_ELEMENTS(usual); i++) {
        int field = nadir_features_find_field(features, usual[i], NULL);
        if (field >= 0)
            return field;
    }
    return -1;
}

char *nadir_features_name(const NadirFeatures *features, guint index, int field)
{
    const char *value = field >= 0 ? nadir_features_at(features, index)->values[field] : "";
    return *value != '\0' ? g_strdup(value) : g_strdup_printf("%u", index + 1);
}
