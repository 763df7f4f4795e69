#include "ui/model/regions.h"

#include "base/error.h"
#include "source/vector/vector-file.h"
#include "ui/presets/presets.h"

static const char *const default_fields[] = {"name", NULL};

static const NadirGrid *grid_of(NadirDocument *document)
{
    return &nadir_document_frame(document)->result->output->grid;
}

NadirFeatures *nadir_regions_new_features(NadirDocument *document, const char *const *fields)
{
    return nadir_features_new(
        grid_of(document)->has_transform ? nadir_grid_definition(grid_of(document)) : NULL, fields);
}

const NadirFeatureSet *nadir_regions_set(NadirDocument *document)
{
    const NadirProject *project = nadir_document_project(document);
    return nadir_project_set(project, project->measured);
}

const NadirShapes *nadir_regions_place(NadirDocument *document, NadirFeatures *features,
                                       NadirArena *arena, GError **error)
{
    return nadir_features_place(features, arena, grid_of(document), error);
}

static double distance_to_segment(NadirPosition at, NadirPosition from, NadirPosition to)
{
    const double dx = to.x - from.x;
    const double dy = to.y - from.y;
    const double projection = ((at.x - from.x) * dx + (at.y - from.y) * dy) / (dx * dx + dy * dy);
    const double share = fmin(fmax(projection, 0), 1);
    return hypot(from.x + share * dx - at.x, from.y + share * dy - at.y);
}

static gboolean is_near_line(const NadirShape *shape, NadirPosition at, double tolerance)
{
    int start = 0;
    for (int part = 0; part < shape->ring_count && shape->vertex_count > 0; part++) {
        for (int i = start + 1; i < shape->rings[part].end; i++)
            if (distance_to_segment(at, shape->vertices[i - 1], shape->vertices[i]) <= tolerance)
                return TRUE;
        start = shape->rings[part].end;
    }
    return FALSE;
}

static gboolean is_hit(const NadirShape *shape, NadirPosition at, double tolerance)
{
    if (shape->is_line)
        return is_near_line(shape, at, tolerance);
    if (nadir_shape_contains(shape, at))
        return TRUE;
    if (shape->ring_count > 0)
        return FALSE;
    for (int i = 0; i < shape->vertex_count; i++)
        if (hypot(shape->vertices[i].x - at.x, shape->vertices[i].y - at.y) <= tolerance)
            return TRUE;
    return FALSE;
}

int nadir_regions_find(NadirDocument *document, NadirPosition at, double tolerance)
{
    const NadirFeatureSet *set = nadir_regions_set(document);
    if (set == NULL || !set->is_visible)
        return -1;
    g_autoptr(NadirArena) arena = nadir_arena_new();
    const NadirShapes *shapes = nadir_regions_place(document, set->features, arena, NULL);
    if (shapes == NULL)
        return -1;
    for (int i = shapes->count - 1; i >= 0; i--)
        if (is_hit(&shapes->at[i], at, tolerance))
            return i;
    return -1;
}

static void add_set(NadirDocument *document, NadirProject *project, const char *name)
{
    g_autoptr(NadirFeatures) features = nadir_regions_new_features(document, default_fields);
    nadir_project_add_set(project, name, features)->is_sketch = TRUE;
}

void nadir_regions_begin_set(NadirDocument *document)
{
    NadirProject *project = nadir_document_edit_project(document);
    add_set(document, project, _("Regions"));
    nadir_document_commit_project(document, project, 0);
}

/* Gives the measured set of a copied project features that may be changed. */
static NadirFeatureSet *edit_set(NadirProject *project)
{
    return nadir_project_edit_set(project, project->measured);
}

static void replace(NadirFeatures *features, guint index, NadirFeature *feature)
{
    nadir_feature_unref(features->items->pdata[index]);
    features->items->pdata[index] = feature;
}

/* A set without a field for names gets one. */
static void give_name(NadirFeatureSet *set, guint index, const char *name)
{
    if (nadir_feature_set_name_field(set) < 0)
        nadir_features_ensure_field(set->features, default_fields[0]);
    nadir_features_set_value(set->features, index, nadir_feature_set_name_field(set), name);
}

static char *number_feature(const NadirFeature *feature, guint number)
{
    if (feature->is_line)
        return g_strdup_printf(_("Line %u"), number);
    if (feature->ring_count == 0)
        return g_strdup_printf(_("Point %u"), number);
    return g_strdup_printf(_("Region %u"), number);
}

static char *find_free_name(const NadirFeatureSet *set, const NadirFeature *feature)
{
    int field = nadir_feature_set_name_field(set);
    for (guint number = set->features->items->len;; number++) {
        g_autofree char *name = number_feature(feature, number);
        gboolean is_free = TRUE;
        for (guint i = 0; is_free && field >= 0 && i < set->features->items->len; i++)
            is_free = !g_str_equal(nadir_features_at(set->features, i)->values[field], name);
        if (is_free)
            return g_steal_pointer(&name);
    }
}

/* The feature's values are empty. Fewer than three vertices are points, unless they are a line. */
static NadirFeature *make_feature(NadirDocument *document, const NadirFeatures *features,
                                  const NadirPosition *vertices, int count, gboolean is_line,
                                  GError **error)
{
    guint field_count = g_strv_length(features->fields);
    g_autofree char **values = g_new0(char *, field_count + 1);
    for (guint i = 0; i < field_count; i++)
        values[i] = "";
    NadirFeature drawn = {.vertices = (NadirPosition *)vertices,
                          .vertex_count = count,
                          .rings = &(NadirRing){.end = count},
                          .ring_count = is_line || count >= 3,
                          .is_line = is_line,
                          .values = values};
    return nadir_features_convert_from_pixels(features, grid_of(document), &drawn, error);
}

static gboolean can_take_regions(NadirDocument *document, const NadirFeatureSet *set,
                                 gboolean is_line)
{
    if (set == NULL)
        return FALSE;
    if (set->features->items->len > 0 && nadir_features_at(set->features, 0)->is_line != is_line)
        return FALSE;
    g_autoptr(NadirArena) arena = nadir_arena_new();
    return !nadir_preset_is_reference_data(nadir_document_project(document), set) &&
           nadir_regions_place(document, set->features, arena, NULL) != NULL;
}

/* Selects, in a copied project, the set that a new region belongs in. */
static void choose_set(NadirDocument *document, NadirProject *project, gboolean is_line)
{
    if (can_take_regions(document, nadir_regions_set(document), is_line))
        return;
    for (guint i = project->sets->len; i-- > 0;) {
        const NadirFeatureSet *set = nadir_project_set_at(project, i);
        if (set->is_sketch && can_take_regions(document, set, is_line)) {
            project->measured = set->id;
            return;
        }
    }
    add_set(document, project, is_line ? _("Lines") : _("Regions"));
}

gboolean nadir_regions_add(NadirDocument *document, const NadirPosition *vertices, int count,
                           gboolean is_line, GError **error)
{
    g_autoptr(NadirProject) project = nadir_document_edit_project(document);
    choose_set(document, project, is_line);
    NadirFeatureSet *set = edit_set(project);
    if (set->features->items->len == 0 && set->is_sketch) {
        nadir_features_unref(set->features);
        set->features = nadir_regions_new_features(document, default_fields);
    }
    NadirFeature *feature = make_feature(document, set->features, vertices, count, is_line, error);
    if (feature == NULL)
        return FALSE;
    g_ptr_array_add(set->features->items, feature);
    if (!is_line && count > 3 && !nadir_feature_check(feature, error))
        return FALSE;
    g_autofree char *name = find_free_name(set, feature);
    give_name(set, set->features->items->len - 1, name);
    nadir_document_commit_project(document, g_steal_pointer(&project), 0);
    return TRUE;
}

void nadir_regions_remove(NadirDocument *document, guint index)
{
    NadirProject *project = nadir_document_edit_project(document);
    g_ptr_array_remove_index(edit_set(project)->features->items, index);
    nadir_document_commit_project(document, project, 0);
}

void nadir_regions_rename(NadirDocument *document, guint index, const char *name)
{
    NadirProject *project = nadir_document_edit_project(document);
    give_name(edit_set(project), index, name);
    nadir_document_commit_project(document, project, 0);
}

/* `change.to` is in the features' own CRS. Returns NULL if too few vertices would be left. */
static NadirFeature *reshape(const NadirFeature *old, NadirReshaping change)
{
    g_autoptr(GArray) vertices = g_array_append_vals(
        g_array_new(FALSE, FALSE, sizeof(NadirPosition)), old->vertices, old->vertex_count);
    g_autofree NadirRing *rings = g_memdup2(old->rings, old->ring_count * sizeof *rings);
    if (change.kind == NADIR_RESHAPE_MOVE)
        g_array_index(vertices, NadirPosition, change.vertex) = change.to;
    else if (change.kind == NADIR_RESHAPE_INSERT)
        g_array_insert_val(vertices, change.vertex + 1, change.to);
    else
        g_array_remove_index(vertices, change.vertex);
    if (vertices->len == 0)
        return NULL;
    int added = (int)vertices->len - old->vertex_count;
    int ring_start = 0;
    for (int i = 0; i < old->ring_count; i++) {
        if (rings[i].end > change.vertex)
            rings[i].end += added;
        if (rings[i].end - ring_start < (old->is_line ? 2 : 3))
            return NULL;
        ring_start = rings[i].end;
    }
    NadirFeature reshaped = {.vertices = (NadirPosition *)vertices->data,
                             .vertex_count = (int)vertices->len,
                             .rings = rings,
                             .ring_count = old->ring_count,
                             .is_line = old->is_line,
                             .values = old->values};
    return nadir_feature_new(&reshaped);
}

gboolean nadir_regions_reshape(NadirDocument *document, guint index, NadirReshaping change,
                               GError **error)
{
    const NadirFeatures *features = nadir_regions_set(document)->features;
    g_autoptr(NadirFeature) point = make_feature(document, features, &change.to, 1, FALSE, error);
    if (point == NULL)
        return FALSE;
    change.to = point->vertices[0];
    g_autoptr(NadirFeature) feature = reshape(nadir_features_at(features, index), change);
    if (feature == NULL)
        return nadir_fail(error, NADIR_ERROR_USAGE,
                          _("A line needs two vertices, and a polygon three."));
    if (!feature->is_line && !nadir_feature_check(feature, error))
        return FALSE;
    NadirProject *project = nadir_document_edit_project(document);
    replace(edit_set(project)->features, index, g_steal_pointer(&feature));
    nadir_document_commit_project(document, project, 0);
    return TRUE;
}

/* Takes `pins`. */
static void commit_pins(NadirDocument *document, NadirFeatures *pins)
{
    NadirProject *project = nadir_document_edit_project(document);
    g_clear_pointer(&project->pins, nadir_features_unref);
    project->pins = pins;
    if (pins != NULL && pins->items->len == 0)
        g_clear_pointer(&project->pins, nadir_features_unref);
    nadir_document_commit_project(document, project, 0);
}

void nadir_pins_toggle(NadirDocument *document, int x, int y)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    NadirFeatures *old = nadir_document_project(document)->pins;
    const NadirShapes *shapes =
        old != NULL ? nadir_regions_place(document, old, arena, NULL) : NULL;
    NadirFeatures *pins = shapes != NULL ? nadir_features_copy(old)
                                         : nadir_regions_new_features(document, default_fields);
    guint count = pins->items->len;
    for (guint i = count; shapes != NULL && i-- > 0;)
        if (!nadir_rect_is_empty(
                nadir_rect_intersect(shapes->at[i].bounds, (NadirRect){x, y, 1, 1})))
            g_ptr_array_remove_index(pins->items, i);
    gboolean was_pinned = pins->items->len < count;
    if (!was_pinned) {
        NadirFeature *pin =
            make_feature(document, pins, &(NadirPosition){x + 0.5, y + 0.5}, 1, FALSE, NULL);
        if (pin != NULL)
            g_ptr_array_add(pins->items, pin);
    }
    commit_pins(document, pins);
}

void nadir_pins_clear(NadirDocument *document)
{
    if (nadir_document_project(document)->pins != NULL)
        commit_pins(document, NULL);
}
