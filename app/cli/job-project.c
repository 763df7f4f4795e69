#include "cli/job-project.h"

#include "features/vector-file.h"
#include "products/scene-open.h"
#include "project/frame.h"
#include "project/presets.h"

static gboolean add_features(NadirProject *project, const char *name, const char *path,
                             GError **error)
{
    g_autoptr(NadirFeatures) features = nadir_features_load(path, error);
    NadirFeatureSet *set = nadir_project_find_set(project, name, NULL);
    if (features == NULL)
        return FALSE;
    if (set == NULL)
        set = nadir_project_add_set(project, name, features);
    nadir_features_unref(set->features);
    set->features = g_steal_pointer(&features);
    return TRUE;
}

static gboolean add_scene(NadirProject *project, const char *name, const char *path, GError **error)
{
    g_autoptr(NadirScene) scene = nadir_scene_open_port(path, error);
    const NadirLayer *old = nadir_project_find_layer(project, name, NULL);
    if (scene == NULL)
        return FALSE;
    if (old != NULL) {
        NadirLayer *layer = nadir_project_edit_layer(project, old->id);
        g_ptr_array_set_size(layer->scenes, 0);
        g_ptr_array_add(layer->scenes, g_steal_pointer(&scene));
        return TRUE;
    }
    NadirLayer *layer = nadir_layer_new(&scene, 1);
    guint selected = project->selected;
    g_free(layer->name);
    layer->name = g_strdup(name);
    nadir_project_add_layer(project, layer);
    project->selected = selected;
    return TRUE;
}

static gboolean add_input(NadirProject *project, const char *pair, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(pair + (*pair == '@'), "=", 2);
    if (g_strv_length(parts) != 2 || *parts[0] == '\0' || !g_utf8_validate(parts[0], -1, NULL))
        return nadir_fail(error, NADIR_ERROR_USAGE, _("--with must be NAME=FILE, not “%s”."), pair);
    return nadir_vector_is_at(parts[1]) ? add_features(project, parts[0], parts[1], error)
                                        : add_scene(project, parts[0], parts[1], error);
}

static gboolean take_steps(NadirJobOptions *options, GError **error)
{
    const NadirLayer *layer =
        options->layer_name != NULL
            ? nadir_project_find_layer(options->project, options->layer_name, error)
            : nadir_project_layer(options->project, options->project->selected);
    if (layer == NULL)
        return FALSE;
    options->project->selected = layer->id;
    const NadirFrame *frame = nadir_frame_new(options->project, layer->id);
    g_autoptr(NadirArena) arena = frame->arena;
    if (!nadir_frame_check(frame, error) || !nadir_frame_check_view(frame, error)) {
        g_prefix_error(error, _("Layer “%s”: "), layer->name);
        return FALSE;
    }
    options->layer = layer;
    g_ptr_array_extend_and_steal(options->pipeline,
                                 nadir_pipeline_copy(nadir_frame_values(frame)->steps));
    options->layer_step_count = options->pipeline->len;
    return TRUE;
}

gboolean nadir_job_project_open(NadirJobOptions *options, GError **error)
{
    g_auto(NadirProjectReading) reading = {0};
    if (options->layer_names != NULL)
        options->layer_name = g_strdup(*options->layer_names);
    const char *path = options->takes_project && nadir_project_is_named(options->scenes[0])
                           ? options->scenes[0]
                           : NULL;
    if (path == NULL && options->layer_name != NULL)
        return nadir_fail(error, NADIR_ERROR_USAGE,
                          _("--layer needs a project in place of the scene."));
    for (char **scene = options->scenes; *scene != NULL; scene++)
        if (nadir_project_is_named(*scene) && (path == NULL || options->scenes[1] != NULL))
            return nadir_fail(error, NADIR_ERROR_USAGE,
                              _("A project goes with “run” or “figure”, by itself."));
    if (path != NULL && !nadir_project_load(&reading, path, error))
        return FALSE;
    options->outlook = g_steal_pointer(&reading.outlook);
    if (path != NULL || options->inputs != NULL)
        options->project = path != NULL ? g_steal_pointer(&reading.project) : nadir_project_new();
    for (char **pair = options->inputs; pair != NULL && *pair != NULL; pair++)
        if (!add_input(options->project, *pair, error))
            return FALSE;
    return path == NULL || take_steps(options, error);
}

void nadir_job_project_measure(NadirJobOptions *options)
{
    const NadirFeatureSet *set =
        options->layer != NULL ? nadir_project_set(options->project, options->project->measured)
                               : NULL;
    for (guint i = 0; i < options->pipeline->len; i++) {
        const NadirStep *step = options->pipeline->pdata[i];
        set = step->enabled && step->module->tabulate != NULL ? NULL : set;
    }
    int field = set != NULL ? nadir_feature_set_name_field(set) : -1;
    if (set != NULL && set->features->items->len > 0)
        g_ptr_array_add(
            options->pipeline,
            nadir_preset_statistics(set->name, field >= 0 ? set->features->fields[field] : NULL));
}

char *nadir_job_project_to_text(const NadirJobOptions *options, const GPtrArray *scenes,
                                const char *path)
{
    g_autoptr(NadirProject) project =
        options->project != NULL ? nadir_project_copy(options->project) : nadir_project_new();
    if (options->layer == NULL)
        nadir_project_add_layer(project,
                                nadir_layer_new((NadirScene *const *)scenes->pdata, scenes->len));
    if (options->layer == NULL || options->pipeline->len > options->layer_step_count)
        nadir_layer_set_steps(nadir_project_edit_layer(project, project->selected),
                              options->pipeline);
    return nadir_project_to_text(project, options->outlook, path, NULL);
}
