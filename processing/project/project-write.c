/* Writes a project file. */
#include "base/json-rows.h"
#include "pipeline/recipe.h"
#include "project/project-file-private.h"

enum {
    MAX_PRETTY_VERTICES = 10000 /* each number takes an indented line */
};

static JsonArray *write_scene(const NadirScene *scene, const char *folder)
{
    JsonArray *paths = json_array_new();
    if (scene->reference != NULL) {
        g_autofree char *reference = g_strconcat("@", scene->reference, NULL);
        json_array_add_string_element(paths, reference);
        return paths;
    }
    for (const char *const *path = scene->paths; *path != NULL; path++) {
        g_autofree char *location = nadir_location_to_text(*path, folder);
        json_array_add_string_element(paths, location);
    }
    return paths;
}

static void write_layer(const NadirLayer *layer, const char *folder, JsonObject *object)
{
    json_object_set_string_member(object, "name", layer->name);
    json_object_set_boolean_member(object, "visible", layer->is_visible);
    nadir_json_set_number(object, "opacity", layer->opacity);
    JsonArray *scenes = nadir_json_add_list(object, "scenes");
    for (guint i = 0; i < layer->scenes->len; i++)
        json_array_add_array_element(scenes, write_scene(layer->scenes->pdata[i], folder));
    json_object_set_array_member(object, "steps", nadir_steps_to_json(layer->steps, folder));
    json_object_set_string_member(object, "view", nadir_views[layer->view].name);

    JsonObject *views = nadir_json_add_object(object, "views");
    for (NadirView view = 0; view < NADIR_VIEW_COUNT; view++) {
        const NadirStep *step = layer->view_steps->pdata[view];
        g_autoptr(NadirStep) defaults = nadir_view_step_new(view);
        gboolean is_shown = view == layer->view && view > NADIR_VIEW_BANDS;
        if (!is_shown && nadir_steps_have_same_values(step, defaults))
            continue;
        g_autoptr(GPtrArray) alone = g_ptr_array_new();
        g_ptr_array_add(alone, (gpointer)step);

        json_object_set_array_member(views, nadir_views[view].name,
                                     nadir_steps_to_json(alone, folder));
    }
}

/* Gives the number of vertices that it has written. */
static gint64 write_set(const NadirProject *project, const NadirFeatureSet *set, const char *folder,
                        JsonObject *object)
{
    json_object_set_string_member(object, "name", set->name);
    json_object_set_boolean_member(object, "visible", set->is_visible);
    json_object_set_boolean_member(object, "sketch", set->is_sketch);
    nadir_json_set_string(object, "label", set->label);
    nadir_choropleth_to_json(&set->choropleth, project, object);
    nadir_features_to_json(set->features, folder, object);
    gint64 count = 0;
    for (guint i = 0; set->features->path == NULL && i < set->features->items->len; i++)
        count += nadir_features_at(set->features, i)->vertex_count;
    return count;
}

static void set_location(JsonObject *object, const char *name, const char *path)
{
    g_autofree char *location = nadir_location_to_text(path, NULL);
    json_object_set_string_member(object, name, location);
}

char *nadir_project_to_text(const NadirProject *project, const NadirViewState *view_state,
                            const char *path, const char *original_path)
{
    g_auto(NadirRelocation) relocation = nadir_relocation_of(path);
    g_autoptr(JsonObject) root = json_object_new();
    json_object_set_int_member(root, "version", NADIR_PROJECT_VERSION);
    set_location(root, "saved_in", relocation.folder);
    if (original_path != NULL)
        set_location(root, "home", original_path);

    JsonArray *layers = nadir_json_add_list(root, "layers");
    JsonArray *sets = nadir_json_add_list(root, "feature_sets");
    gint64 vertices = 0;
    for (guint i = 0; i < project->layers->len; i++)
        write_layer(nadir_project_layer_at(project, i), relocation.folder, nadir_rows_add(layers));
    for (guint i = 0; i < project->sets->len; i++)
        vertices += write_set(project, nadir_project_set_at(project, i), relocation.folder,
                              nadir_rows_add(sets));
    if (project->pins != NULL)
        nadir_features_to_json(project->pins, relocation.folder,
                               nadir_json_add_object(root, "pins"));

    const NadirFeatureSet *measured = nadir_project_set(project, project->measured);
    json_object_set_string_member(root, "selected",
                                  nadir_project_layer(project, project->selected)->name);
    nadir_json_set_string(root, "measured", measured != NULL ? measured->name : NULL);
    nadir_figures_to_json(project, root);
    if (view_state != NULL)
        nadir_view_state_to_json(view_state, project, nadir_json_add_object(root, "display"));
    g_autofree char *text = nadir_json_object_to_text(root, vertices <= MAX_PRETTY_VERTICES);
    return g_strconcat(text, "\n", NULL);
}
