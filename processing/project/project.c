#include "project/project.h"

#include "base/error.h"
#include "base/path.h"
#include "pipeline/plan.h"
#include "project/renaming.h"
#include "source/input-path.h"

static void free_set(gpointer data)
{
    NadirFeatureSet *set = data;
    g_free(set->name);
    g_free(set->label);
    nadir_choropleth_style_set_column(&set->choropleth, NULL, NULL);
    nadir_features_unref(set->features);
    g_free(set);
}

NadirProject *nadir_project_new(void)
{
    NadirProject *project = g_atomic_rc_box_new0(NadirProject);
    project->layers = g_ptr_array_new_with_free_func((GDestroyNotify)nadir_layer_unref);
    project->sets = g_ptr_array_new_with_free_func(free_set);
    project->analysis_results =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, (GDestroyNotify)g_bytes_unref);
    for (NadirFigureKind kind = 0; kind < NADIR_FIGURE_KIND_COUNT; kind++)
        project->figures[kind] = nadir_figure_options_new();
    return project;
}

static gpointer ref_layer(gconstpointer layer, gpointer unused)
{
    return nadir_layer_ref((NadirLayer *)layer);
}

static gpointer copy_set(gconstpointer original, gpointer unused)
{
    NadirFeatureSet *set = g_memdup2(original, sizeof *set);
    set->name = g_strdup(set->name);
    set->label = g_strdup(set->label);
    set->choropleth = nadir_choropleth_style_copy(&set->choropleth);
    nadir_features_ref(set->features);
    return set;
}

NadirProject *nadir_project_copy(const NadirProject *project)
{
    NadirProject *copy = g_atomic_rc_box_dup(sizeof *project, (NadirProject *)project);
    copy->layers = g_ptr_array_copy(project->layers, ref_layer, NULL);
    copy->sets = g_ptr_array_copy(project->sets, copy_set, NULL);
    g_hash_table_ref(copy->analysis_results);
    if (copy->pins != NULL)
        nadir_features_ref(copy->pins);
    for (NadirFigureKind kind = 0; kind < NADIR_FIGURE_KIND_COUNT; kind++)
        copy->figures[kind] = nadir_figure_options_copy(&project->figures[kind]);
    return copy;
}

NadirProject *nadir_project_ref(NadirProject *project)
{
    return g_atomic_rc_box_acquire(project);
}

static void clear_project(gpointer data)
{
    NadirProject *project = data;
    g_ptr_array_unref(project->layers);
    g_ptr_array_unref(project->sets);
    g_hash_table_unref(project->analysis_results);
    g_clear_pointer(&project->pins, nadir_features_unref);
    for (NadirFigureKind kind = 0; kind < NADIR_FIGURE_KIND_COUNT; kind++)
        nadir_figure_options_clear(&project->figures[kind]);
}

void nadir_project_unref(NadirProject *project)
{
    g_atomic_rc_box_release_full(project, clear_project);
}

NadirLayer *nadir_project_layer(const NadirProject *project, guint id)
{
    for (guint i = 0; i < project->layers->len; i++)
        if (nadir_project_layer_at(project, i)->id == id)
            return nadir_project_layer_at(project, i);
    return NULL;
}

NadirFeatureSet *nadir_project_set(const NadirProject *project, guint id)
{
    for (guint i = 0; i < project->sets->len; i++)
        if (nadir_project_set_at(project, i)->id == id)
            return nadir_project_set_at(project, i);
    return NULL;
}

static void append_name(GString *names, const char *name)
{
    g_string_append_printf(names, "%s“%s”", names->len > 0 ? ", " : "", name);
}

NadirLayer *nadir_project_find_layer(const NadirProject *project, const char *name, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < project->layers->len; i++) {
        if (g_str_equal(nadir_project_layer_at(project, i)->name, name))
            return nadir_project_layer_at(project, i);
        if (error != NULL)
            append_name(names, nadir_project_layer_at(project, i)->name);
    }
    g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                _("There is no layer “%s”. The layers are %s."), name, names->str);
    return NULL;
}

NadirFeatureSet *nadir_project_find_set(const NadirProject *project, const char *name,
                                        GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < project->sets->len; i++) {
        if (g_str_equal(nadir_project_set_at(project, i)->name, name))
            return nadir_project_set_at(project, i);
        if (error != NULL)
            append_name(names, nadir_project_set_at(project, i)->name);
    }
    if (names->len > 0)
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                    _("There are no features called “%s”. There are %s."), name, names->str);
    else
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE, _("There are no features called “%s”."),
                    name);
    return NULL;
}

static gboolean is_taken(const NadirProject *project, const char *name, guint except)
{
    const NadirLayer *layer = nadir_project_find_layer(project, name, NULL);
    const NadirFeatureSet *set = nadir_project_find_set(project, name, NULL);
    return (layer != NULL && layer->id != except) || (set != NULL && set->id != except);
}

/* An expression puts a name in square brackets, so it can hold none. */
static char *make_unique_name(const NadirProject *project, const char *wanted, guint id)
{
    g_autofree char *valid = g_utf8_make_valid(wanted, -1);
    g_strdelimit(valid, "[", '(');
    g_strdelimit(valid, "]", ')');
    g_strdelimit(valid, "\t\r\n", ' ');
    g_strstrip(valid);
    const char *stem = *valid != '\0' ? valid : _("Layer");
    char *name = g_strdup(stem);
    for (int number = 2; is_taken(project, name, id); number++) {
        g_free(name);
        name = g_strdup_printf("%s %d", stem, number);
    }
    return name;
}

static guint allocate_id(NadirProject *project)
{
    project->last_id++;
    return project->last_id;
}

void nadir_project_add_layer(NadirProject *project, NadirLayer *layer)
{
    g_autofree char *wanted = layer->name;
    layer->name = make_unique_name(project, wanted, 0);
    layer->id = allocate_id(project);
    project->selected = layer->id;
    g_ptr_array_add(project->layers, layer);
}

NadirFeatureSet *nadir_project_add_set(NadirProject *project, const char *name,
                                       NadirFeatures *features)
{
    NadirFeatureSet *set = g_new(NadirFeatureSet, 1);
    *set = (NadirFeatureSet){.id = allocate_id(project),
                             .name = make_unique_name(project, name, 0),
                             .is_visible = TRUE,
                             .features = nadir_features_ref(features),
                             .choropleth = nadir_choropleth_style_new()};
    project->measured = set->id;
    g_ptr_array_add(project->sets, set);
    return set;
}

/* The list that holds a layer or a set, and its place there. */
static GPtrArray *locate(const NadirProject *project, guint id, guint *index)
{
    if (g_ptr_array_find(project->layers, nadir_project_layer(project, id), index))
        return project->layers;
    if (g_ptr_array_find(project->sets, nadir_project_set(project, id), index))
        return project->sets;
    return NULL;
}

void nadir_project_put_layer(NadirProject *project, NadirLayer *layer)
{
    guint index = 0;
    locate(project, layer->id, &index);
    nadir_layer_unref(project->layers->pdata[index]);
    project->layers->pdata[index] = layer;
}

NadirLayer *nadir_project_edit_layer(NadirProject *project, guint id)
{
    NadirLayer *layer = nadir_layer_copy(nadir_project_layer(project, id));
    nadir_project_put_layer(project, layer);
    return layer;
}

void nadir_project_rename(NadirProject *project, guint id, const char *name)
{
    NadirFeatureSet *set = nadir_project_set(project, id);
    char *unique_name = make_unique_name(project, name, id);
    char **place = set != NULL ? &set->name : &nadir_project_edit_layer(project, id)->name;
    g_autofree char *old = *place;
    *place = unique_name;
    g_autofree char *new = g_strdup(unique_name);
    for (guint i = 0; i < project->layers->len; i++) {
        NadirLayer *layer =
            nadir_project_edit_layer(project, nadir_project_layer_at(project, i)->id);
        nadir_layer_rename_references(layer, old, new);
    }
}

void nadir_project_move(NadirProject *project, guint id, int direction)
{
    guint index;
    GPtrArray *list = locate(project, id, &index);
    /* Below the bottom, the unsigned sum wraps around and so fails the same test. */
    if (list != NULL && index + direction < list->len)
        g_ptr_array_insert(list, (int)index + direction, g_ptr_array_steal_index(list, index));
}

void nadir_project_remove(NadirProject *project, guint id)
{
    guint index;
    GPtrArray *list = locate(project, id, &index);
    if (list == NULL)
        return;
    g_ptr_array_remove_index(list, index);
    for (guint i = 0; i < project->sets->len; i++) {
        NadirChoroplethStyle *style = &nadir_project_set_at(project, i)->choropleth;
        if (style->query.layer == id)
            nadir_choropleth_style_set_column(style, NULL, NULL);
    }
    if (index > 0)
        index--;
    if (project->selected == id)
        project->selected = list->len > 0 ? nadir_project_layer_at(project, index)->id : 0;
    if (project->measured == id)
        project->measured = list->len > 0 ? nadir_project_set_at(project, index)->id : 0;
}

int nadir_feature_set_name_field(const NadirFeatureSet *set)
{
    int field =
        set->label != NULL ? nadir_features_find_field(set->features, set->label, NULL) : -1;
    return field >= 0 ? field : nadir_features_name_field(set->features);
}

gboolean nadir_project_is_plain(const NadirProject *project)
{
    for (guint i = 0; i < project->sets->len; i++)
        if (nadir_project_set_at(project, i)->features->items->len > 0)
            return FALSE;
    for (NadirFigureKind kind = 0; kind < NADIR_FIGURE_KIND_COUNT; kind++)
        if (!nadir_figure_options_are_default(&project->figures[kind]))
            return FALSE;
    return project->layers->len <= 1 && project->pins == NULL;
}

static gboolean layers_are_equal(const NadirLayer *a, const NadirLayer *b)
{
    return g_str_equal(a->name, b->name) && a->is_visible == b->is_visible &&
           a->opacity == b->opacity && a->view == b->view && a->scenes->len == b->scenes->len &&
           memcmp(a->scenes->pdata, b->scenes->pdata, a->scenes->len * sizeof(gpointer)) == 0 &&
           nadir_layer_has_same_steps(a, b);
}

static gboolean sets_are_equal(const NadirFeatureSet *a, const NadirFeatureSet *b)
{
    return g_str_equal(a->name, b->name) && a->is_visible == b->is_visible &&
           g_strcmp0(a->label, b->label) == 0 && a->features == b->features &&
           nadir_choropleth_style_equal(&a->choropleth, &b->choropleth);
}

gboolean nadir_project_equal(const NadirProject *a, const NadirProject *b)
{
    if (a->layers->len != b->layers->len || a->sets->len != b->sets->len || a->pins != b->pins)
        return FALSE;
    for (NadirFigureKind kind = 0; kind < NADIR_FIGURE_KIND_COUNT; kind++)
        if (!nadir_figure_options_equal(&a->figures[kind], &b->figures[kind]))
            return FALSE;
    for (guint i = 0; i < a->sets->len; i++)
        if (!sets_are_equal(nadir_project_set_at(a, i), nadir_project_set_at(b, i)))
            return FALSE;
    for (guint i = 0; i < a->layers->len; i++)
        if (!layers_are_equal(nadir_project_layer_at(a, i), nadir_project_layer_at(b, i)))
            return FALSE;
    return TRUE;
}

static gboolean layer_reads_file(const NadirLayer *layer, const char *path)
{
    for (guint i = 0; i < layer->scenes->len; i++)
        if (nadir_scene_reads_file(layer->scenes->pdata[i], path))
            return TRUE;
    return nadir_pipeline_reads_file(layer->steps, path) ||
           nadir_pipeline_reads_file(layer->view_steps, path);
}

static gboolean set_reads_file(const NadirFeatureSet *set, const char *path)
{
    if (set->features->path == NULL)
        return FALSE;
    g_autofree char *file = nadir_location_file(set->features->path, NULL);
    return file != NULL && nadir_is_same_file(file, path);
}

gboolean nadir_project_reads_file(const NadirProject *project, const char *path)
{
    for (guint i = 0; i < project->layers->len; i++)
        if (layer_reads_file(nadir_project_layer_at(project, i), path))
            return TRUE;
    for (guint i = 0; i < project->sets->len; i++)
        if (set_reads_file(nadir_project_set_at(project, i), path))
            return TRUE;
    return FALSE;
}

NadirFeatureSet *nadir_project_edit_set(NadirProject *project, guint id)
{
    NadirFeatureSet *set = nadir_project_set(project, id);
    g_autoptr(NadirFeatures) old = set->features;
    set->features = nadir_features_copy(old);
    set->is_visible = TRUE;
    return set;
}
