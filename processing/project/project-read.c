/* Reads a project file. */
#include "base/error.h"
#include "base/text.h"
#include "pipeline/migration.h"
#include "pipeline/recipe.h"
#include "project/project-file-private.h"
#include "raster/packing.h"
#include "source/catalogue/item-path.h"
#include "source/products/scene-open.h"

typedef struct {
    NadirProject *project;
    NadirRelocation relocation;
    GCancellable *cancellable;
    GHashTable *scenes; /* by their paths, so that layers share them */
    int recipe_version;
} Reader;

gboolean nadir_is_project_path(const char *path)
{
    return nadir_path_has_extension(path, "nadir");
}

void nadir_project_reading_clear(NadirProjectReading *reading)
{
    g_clear_pointer(&reading->project, nadir_project_unref);
    g_clear_pointer(&reading->view_state, nadir_view_state_free);
    g_clear_pointer(&reading->original_path, g_free);
    g_clear_pointer(&reading->missing, g_free);
}

/* The scene belongs to the reader. */
static NadirScene *read_scene(Reader *reader, JsonNode *list, GError **error)
{
    guint count = nadir_json_length(list);
    g_auto(GStrv) paths = g_new0(char *, count + 1);
    for (guint i = 0; i < count; i++) {
        JsonNode *item = nadir_json_item(list, i);
        if (json_node_get_value_type(item) != G_TYPE_STRING)
            break;
        paths[i] = nadir_relocation_find(&reader->relocation, json_node_get_string(item));
    }
    if (count == 0 || count > NADIR_MAX_BANDS || paths[count - 1] == NULL) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_FILE,
                    _("Each of its “scenes” must be a list of paths."));
        return NULL;
    }
    g_autofree char *key = g_strjoinv("\n", paths);
    NadirScene *scene = g_hash_table_lookup(reader->scenes, key);
    if (scene != NULL)
        return scene;
    if (paths[0][0] == '@')
        scene = nadir_scene_new_reference(paths[0] + 1);
    else
        scene =
            nadir_scene_open_cancellable((const char *const *)paths, reader->cancellable, error);
    if (scene != NULL)
        g_hash_table_insert(reader->scenes, g_steal_pointer(&key), scene);
    return scene;
}

static gboolean read_views(Reader *reader, NadirLayer *layer, JsonNode *object, GError **error)
{
    JsonNode *views = nadir_json_member(object, "views", JSON_TYPE_OBJECT);
    const char *shown = nadir_json_text(object, "view");
    gboolean is_known = shown == NULL;
    for (NadirView view = 0; view < NADIR_VIEW_COUNT; view++) {
        if (g_strcmp0(shown, nadir_views[view].name) == 0) {
            layer->view = view;
            is_known = TRUE;
        }
        JsonNode *list = views != NULL
                             ? nadir_json_member(views, nadir_views[view].name, JSON_TYPE_ARRAY)
                             : NULL;
        g_autoptr(GPtrArray) steps = nadir_pipeline_new();
        if (list == NULL) {
            nadir_step_set_added_parameters(layer->view_steps->pdata[view], reader->recipe_version);
            continue;
        }
        if (!nadir_steps_from_json(steps, list, reader->recipe_version, &reader->relocation, error))
            return FALSE;
        NadirStep *step = steps->len == 1 ? steps->pdata[0] : NULL;
        if (step == NULL || !step->enabled ||
            !g_str_equal(step->module->name, nadir_views[view].module))
            return nadir_fail(error, NADIR_ERROR_FILE, _("The view “%s” must be one step of “%s”."),
                              nadir_views[view].name, nadir_views[view].module);
        /* After the swap, the list frees the step that is replaced. */
        steps->pdata[0] = layer->view_steps->pdata[view];
        layer->view_steps->pdata[view] = step;
    }
    if (is_known)
        return TRUE;
    return nadir_fail(error, NADIR_ERROR_FILE, _("There is no view “%s”."), shown);
}

/* A name that the project changed would lead the steps elsewhere. */
static gboolean check_name(const char *given, const char *taken, GError **error)
{
    if (g_str_equal(given, taken))
        return TRUE;
    return nadir_fail(error, NADIR_ERROR_FILE,
                      _("Its name is empty, has square brackets, or is used twice."));
}

/* The STAC items among a layer's scenes are opened first and together, so that their requests
 * overlap. */
static gboolean open_items(Reader *reader, JsonNode *scenes, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (guint i = 0; i < nadir_json_length(scenes); i++) {
        JsonNode *list = nadir_json_item(scenes, i);
        if (nadir_json_length(list) != 1 ||
            json_node_get_value_type(nadir_json_item(list, 0)) != G_TYPE_STRING)
            continue;
        g_autofree char *path = nadir_relocation_find(
            &reader->relocation, json_node_get_string(nadir_json_item(list, 0)));
        if (!g_hash_table_contains(reader->scenes, path) && nadir_item_path_id(path) != NULL &&
            nadir_is_item_path(path))
            g_strv_builder_add(builder, path);
    }
    g_auto(GStrv) paths = g_strv_builder_end(builder);
    g_autoptr(GPtrArray) items =
        nadir_item_scenes_open((const char *const *)paths, reader->cancellable, error);
    for (guint i = 0; items != NULL && i < items->len; i++)
        g_hash_table_insert(reader->scenes, g_strdup(paths[i]), nadir_scene_ref(items->pdata[i]));
    return items != NULL;
}

static gboolean read_layer(Reader *reader, JsonNode *object, const char *name, GError **error)
{
    JsonNode *list = nadir_json_member(object, "scenes", JSON_TYPE_ARRAY);
    JsonNode *steps = nadir_json_member(object, "steps", JSON_TYPE_ARRAY);
    guint count = nadir_json_length(list);
    if (count == 0 || steps == NULL)
        return nadir_fail(error, NADIR_ERROR_FILE, _("It needs lists of “scenes” and of “steps”."));
    if (!open_items(reader, list, error))
        return FALSE;
    g_autofree NadirScene **scenes = g_new(NadirScene *, count);
    for (guint i = 0; i < count; i++) {
        scenes[i] = read_scene(reader, nadir_json_item(list, i), error);
        if (scenes[i] == NULL)
            return FALSE;
    }
    g_autoptr(GPtrArray) pipeline = nadir_pipeline_new();
    if (!nadir_steps_from_json(pipeline, steps, reader->recipe_version, &reader->relocation, error))
        return FALSE;

    NadirLayer *layer = nadir_layer_new(scenes, count);
    g_free(layer->name);
    layer->name = g_strdup(name);
    layer->is_visible = nadir_json_flag(object, "visible", TRUE);
    layer->opacity = fmin(fmax(nadir_json_number_in(object, "opacity", 1), 0), 1);
    nadir_layer_set_steps(layer, pipeline);
    nadir_project_add_layer(reader->project, layer);
    return check_name(name, layer->name, error) && read_views(reader, layer, object, error);
}

static gboolean read_set(Reader *reader, JsonNode *object, const char *name, GError **error)
{
    g_autoptr(NadirFeatures) features =
        nadir_features_from_json(object, &reader->relocation, error);
    if (features == NULL)
        return FALSE;
    NadirFeatureSet *set = nadir_project_add_set(reader->project, name, features);
    set->is_visible = nadir_json_flag(object, "visible", TRUE);
    set->is_sketch = nadir_json_flag(object, "sketch", FALSE);
    set->label = g_strdup(nadir_json_text(object, "label"));
    return check_name(name, set->name, error) &&
           nadir_choropleth_from_json(&set->choropleth, reader->project, object, error);
}

static gboolean read_each(Reader *reader, JsonNode *list,
                          gboolean (*read)(Reader *, JsonNode *, const char *, GError **),
                          GError **error)
{
    if (nadir_json_length(list) > NADIR_MAX_LAYERS)
        return nadir_fail(error, NADIR_ERROR_FILE, _("A project has at most %d layers."),
                          NADIR_MAX_LAYERS);
    for (guint i = 0; i < nadir_json_length(list); i++) {
        const char *name = nadir_json_text(nadir_json_item(list, i), "name");
        if (name == NULL)
            return nadir_fail(error, NADIR_ERROR_FILE, _("A layer has no “name”."));
        if (!read(reader, nadir_json_item(list, i), name, error)) {
            g_prefix_error(error, _("Layer “%s”: "), name);
            return FALSE;
        }
    }
    return TRUE;
}

static gboolean read_selection(NadirProject *project, JsonNode *root, GError **error)
{
    const char *selected = nadir_json_text(root, "selected");
    if (selected != NULL) {
        const NadirLayer *layer = nadir_project_find_layer(project, selected, error);
        if (layer == NULL)
            return FALSE;
        project->selected = layer->id;
    }
    const char *measured = nadir_json_text(root, "measured");
    if (measured != NULL) {
        const NadirFeatureSet *set = nadir_project_find_set(project, measured, error);
        if (set == NULL)
            return FALSE;
        project->measured = set->id;
    }
    return TRUE;
}

static gboolean has_scales(const NadirLayer *layer)
{
    for (guint i = 0; i < layer->scenes->len; i++) {
        const NadirImage *image = ((const NadirScene *)layer->scenes->pdata[i])->image;
        for (int band = 0; image != NULL && band < image->band_count; band++)
            if (nadir_band_has_packing(&image->bands[band]))
                return TRUE;
    }
    return FALSE;
}

static gboolean may_hand_on_scales(const NadirLayer *layer)
{
    for (guint i = 0; i < layer->steps->len; i++) {
        const NadirStep *step = layer->steps->pdata[i];
        if (g_str_equal(step->module->name, "describe") &&
            (nadir_step_get(step, "scale") != NULL || nadir_step_get(step, "offset") != NULL))
            return TRUE;
    }
    return has_scales(layer);
}

static gboolean is_made_from_layers(const NadirLayer *layer)
{
    for (guint i = 0; i < layer->scenes->len; i++)
        if (((const NadirScene *)layer->scenes->pdata[i])->reference != NULL)
            return TRUE;
    return FALSE;
}

/* Only layers that can meet a scale are migrated. Their saved stretches then hold too. */
static void keep_stored_numbers(const Reader *reader)
{
    const GPtrArray *layers = reader->project->layers;
    gboolean has_any_scales = FALSE;
    for (guint i = 0; i < layers->len; i++)
        has_any_scales |= may_hand_on_scales(layers->pdata[i]);
    for (guint i = 0; i < layers->len; i++) {
        const NadirLayer *layer = layers->pdata[i];
        if (has_scales(layer) || (has_any_scales && is_made_from_layers(layer)))
            nadir_pipeline_keep_stored_numbers(layer->steps, 0, reader->recipe_version, TRUE);
    }
}

static gboolean read_project(Reader *reader, JsonNode *root, GError **error)
{
    JsonNode *version = nadir_json_member(root, "version", G_TYPE_INT64);
    JsonNode *layers = nadir_json_member(root, "layers", JSON_TYPE_ARRAY);
    if (version != NULL && json_node_get_int(version) > NADIR_PROJECT_VERSION)
        return nadir_fail(error, NADIR_ERROR_FILE,
                          _("This project is from a later version of Nadir."));
    if (version == NULL || nadir_json_length(layers) == 0)
        return nadir_fail(error, NADIR_ERROR_FILE,
                          _("This is not a project: it needs a whole number as “version”, and a "
                            "list of “layers”."));
    reader->recipe_version = (int)json_node_get_int(version) + 1;
    if (!read_each(reader, layers, read_layer, error) ||
        !read_each(reader, nadir_json_member(root, "feature_sets", JSON_TYPE_ARRAY), read_set,
                   error))
        return FALSE;
    keep_stored_numbers(reader);
    JsonNode *pins = nadir_json_member(root, "pins", JSON_TYPE_OBJECT);
    if (pins != NULL) {
        reader->project->pins = nadir_features_from_json(pins, &reader->relocation, error);
        if (reader->project->pins == NULL)
            return FALSE;
    }
    nadir_figures_from_json(reader->project, root);
    return read_selection(reader->project, root, error);
}

static char *read_location(JsonNode *root, const char *name, const char *path)
{
    g_auto(NadirRelocation) relocation = nadir_relocation_of(path);
    const char *location = nadir_json_text(root, name);
    return location != NULL ? nadir_relocation_find(&relocation, location) : NULL;
}

gboolean nadir_project_parse(NadirProjectReading *reading, const char *text, const char *path,
                             GError **error)
{
    g_autoptr(JsonNode) root = nadir_json_parse(text, path, error);
    if (root == NULL)
        return FALSE;
    g_autoptr(NadirProject) project = nadir_project_new();
    g_autoptr(GHashTable) scenes =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)nadir_scene_unref);
    Reader reader = {.project = project,
                     .relocation = nadir_relocation_of(path),
                     .cancellable = reading->cancellable,
                     .scenes = scenes};
    reader.relocation.moves = reading->moves;
    g_autofree char *former = read_location(root, "saved_in", path);
    reader.relocation.former_folder = former != NULL ? g_canonicalize_filename(former, NULL) : NULL;

    g_autoptr(GError) cause = NULL;
    gboolean done = read_project(&reader, root, &cause);
    reading->missing = done ? NULL : g_steal_pointer(&reader.relocation.missing);
    nadir_relocation_clear(&reader.relocation);
    if (!done) {
        if (g_cancellable_set_error_if_cancelled(reading->cancellable, error))
            return FALSE;
        return nadir_fail_file(error, path, "%s", cause->message);
    }

    JsonNode *display = nadir_json_member(root, "display", JSON_TYPE_OBJECT);
    reading->view_state = nadir_view_state_new();
    if (display != NULL)
        nadir_view_state_from_json(reading->view_state, project, display);
    reading->original_path = read_location(root, "home", path);
    reading->project = g_steal_pointer(&project);
    return TRUE;
}

gboolean nadir_project_load(NadirProjectReading *reading, const char *path, GError **error)
{
    g_autofree char *text = nadir_text_load_up_to(path, NADIR_MAX_PROJECT_MIB, error);
    return text != NULL && nadir_project_parse(reading, text, path, error);
}
