#include "cli/job-project.h"

#include "cli/console.h"
#include "project/default-steps.h"
#include "project/frame.h"
#include "source/catalogue/item-path.h"
#include "source/products/scene-open.h"
#include "source/remote/url.h"
#include "source/vector/vector-file.h"

/* Below this, starting CUDA takes about as long as the CPU needs for the whole job. */
static const double min_gpu_samples = 128e6;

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
    g_auto(GStrv) parts = g_strsplit(*pair == '@' ? pair + 1 : pair, "=", 2);
    if (g_strv_length(parts) != 2 || *parts[0] == '\0' || !g_utf8_validate(parts[0], -1, NULL))
        return nadir_fail(error, NADIR_ERROR_USAGE, _("--with must be NAME=FILE, not “%s”."), pair);
    if (nadir_is_url(parts[1]) || nadir_is_item_path(parts[1]) || !nadir_vector_is_at(parts[1]))
        return add_scene(project, parts[0], parts[1], error);
    return add_features(project, parts[0], parts[1], error);
}

static gboolean select_layer(NadirJobOptions *options, GError **error)
{
    options->has_layer = TRUE;
    if (options->layer_name == NULL)
        return TRUE;
    const NadirLayer *layer =
        nadir_project_find_layer(options->project, options->layer_name, error);
    if (layer == NULL)
        return FALSE;
    options->project->selected = layer->id;
    return TRUE;
}

gboolean nadir_job_project_open(NadirJobOptions *options, GError **error)
{
    g_auto(NadirProjectReading) reading = {0};
    if (options->layer_names != NULL)
        options->layer_name = g_strdup(*options->layer_names);
    const char *path = options->takes_project && nadir_is_project_path(options->scenes[0])
                           ? options->scenes[0]
                           : NULL;
    if (path == NULL && options->layer_name != NULL)
        return nadir_fail(error, NADIR_ERROR_USAGE,
                          _("--layer needs a project in place of the scene."));
    for (char **scene = options->scenes; *scene != NULL; scene++)
        if (nadir_is_project_path(*scene) && (path == NULL || options->scenes[1] != NULL))
            return nadir_fail(error, NADIR_ERROR_USAGE,
                              _("A project goes with “run” or “figure”, by itself."));
    if (path != NULL && !nadir_project_load(&reading, path, error))
        return FALSE;
    options->view_state = g_steal_pointer(&reading.view_state);
    options->project = path != NULL ? g_steal_pointer(&reading.project) : nadir_project_new();
    for (char **pair = options->inputs; pair != NULL && *pair != NULL; pair++)
        if (!add_input(options->project, *pair, error))
            return FALSE;
    return path == NULL || select_layer(options, error);
}

static gboolean add_layer(NadirProject *project, const NadirJobOptions *options,
                          const char *const *paths, NadirRun *run, GError **error)
{
    g_autoptr(GPtrArray) scenes =
        nadir_pipeline_open_scenes(options->pipeline, paths, run->cancellable, error);
    if (scenes == NULL)
        return FALSE;
    for (guint i = 0; options->draws && i < project->layers->len; i++)
        nadir_project_edit_layer(project, nadir_project_layer_at(project, i)->id)->is_visible =
            FALSE;
    if (options->draws && options->pipeline->len == 0)
        nadir_project_add_layer(project, nadir_preset_layer(scenes->pdata[0]));
    else
        nadir_project_add_layer(project,
                                nadir_layer_new((NadirScene *const *)scenes->pdata, scenes->len));
    return TRUE;
}

static gboolean append_steps(NadirProject *project, const NadirJobOptions *options, NadirRun *run,
                             GError **error)
{
    g_autoptr(GPtrArray) steps = nadir_project_list_steps(project, project->selected, run, error);
    if (steps == NULL)
        return FALSE;
    g_ptr_array_extend_and_steal(steps, nadir_pipeline_copy(options->pipeline));
    NadirLayer *layer = nadir_project_edit_layer(project, project->selected);
    if (options->draws)
        nadir_layer_take_recipe(layer, steps);
    else
        nadir_layer_set_steps(layer, steps);
    if (options->view_state != NULL)
        g_hash_table_remove(options->view_state->looks, GUINT_TO_POINTER(project->selected));
    return TRUE;
}

NadirJob *nadir_job_from_options(NadirArena *arena, const NadirJobOptions *options,
                                 const char *const *paths, NadirRun *run, GError **error)
{
    g_autoptr(NadirProject) project = nadir_project_copy(options->project);
    if (!options->has_layer && !add_layer(project, options, paths, run, error))
        return NULL;
    if (options->pipeline->len > 0 && !append_steps(project, options, run, error))
        return NULL;
    NadirJob *job = nadir_job_new(arena, project);
    job->view_state = options->view_state;
    job->map = options->map;
    job->may_replace = options->overwrite;
    job->project_path = options->has_layer ? options->scenes[0] : NULL;
    job->recipe_path = options->recipe;
    return job;
}

void nadir_job_offer_gpu(const NadirJob *job, const NadirJobOptions *options, NadirEngine *engine)
{
    const NadirLayer *layer = nadir_project_layer(job->project, job->project->selected);
    double samples = 0;
    for (guint i = 0; i < layer->scenes->len; i++) {
        const NadirImage *image = ((const NadirScene *)layer->scenes->pdata[i])->image;
        if (image == NULL)
            continue;
        NadirRect area =
            nadir_rect_is_empty(job->map.area) ? nadir_grid_bounds(&image->grid) : job->map.area;
        samples += (double)area.width * area.height * image->band_count;
    }
    gboolean has_steps = layer->steps->len > 0 || layer->view > NADIR_VIEW_BANDS;
    if (has_steps && samples >= min_gpu_samples)
        nadir_engine_flags_offer_gpu(&options->engine, engine);
}

/* Prints the warnings from `first` on, and gives the number of all. */
static guint print_new_warnings(const NadirJob *job, guint first)
{
    for (guint i = first; i < job->warnings->len; i++)
        nadir_console_print(_("warning"), job->warnings->pdata[i]);
    return job->warnings->len;
}

gboolean nadir_job_run_on_console(NadirJob *job, const NadirJobOptions *options, NadirRun *run,
                                  GError **error)
{
    nadir_job_offer_gpu(job, options, run->engine);
    gboolean is_done = nadir_job_prepare(job, run, error);
    guint printed = print_new_warnings(job, 0);
    if (is_done)
        is_done = nadir_job_execute(job, run, error);
    nadir_console_clear_progress();
    print_new_warnings(job, printed);
    return is_done;
}
