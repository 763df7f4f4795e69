#include "cli/job.h"

#include "cli/console.h"
#include "cli/text-output.h"
#include "export/polygons.h"
#include "features/vector-file.h"
#include "pipeline/recipe.h"
#include "project/resolver.h"

/* Below this, starting CUDA takes about as long as the CPU needs for the whole job. */
static const double least_gpu_samples = 128e6;

NadirJob nadir_job_begin(const NadirJobOptions *options, const char *output)
{
    return (NadirJob){options, output, options->table != NULL,
                      .warnings = g_ptr_array_new_with_free_func(g_free)};
}

void nadir_job_clear(NadirJob *job)
{
    g_clear_pointer(&job->file, nadir_staged_file_free);
    g_clear_pointer(&job->stores, g_ptr_array_unref);
    nadir_result_table_clear(&job->table);
    g_clear_pointer(&job->scenes, g_ptr_array_unref);
    g_clear_pointer(&job->steps, json_array_unref);
    g_clear_pointer(&job->warnings, g_ptr_array_unref);
    g_clear_pointer(&job->arena, nadir_arena_unref);
    nadir_run_clear(&job->run);
    g_clear_pointer(&job->run.engine, nadir_engine_unref);
}

static void add_warnings(NadirJob *job, const GPtrArray *notes, guint first)
{
    for (guint i = first; i < notes->len; i++)
        nadir_notes_add(job->warnings, "%s", (const char *)notes->pdata[i]);
}

/* The file in which a stage is to store what it has learnt, or NULL. */
static const char *find_store(const NadirStage *stage)
{
    for (int i = 0; i < stage->step->value_count; i++)
        if (nadir_module_parameter(stage->step->module, i)->is_output &&
            stage->step->values[i] != NULL)
            return stage->step->values[i]->text;
    return NULL;
}

static gboolean check_targets(const NadirJob *job, GError **error)
{
    const NadirJobOptions *options = job->options;
    const char *targets[5 + NADIR_MAX_STEPS] = {options->saved_recipe, job->output, options->report,
                                                options->table, options->saved_project};
    for (guint i = 0; i < job->plan->stages->len; i++) {
        const char *store = targets[5 + i] = find_store(nadir_plan_stage(job->plan, i));
        if (store != NULL && !options->overwrite && g_file_test(store, G_FILE_TEST_EXISTS))
            return nadir_fail_file(error, store, _("It exists. Add --overwrite to replace it."));
    }
    for (guint i = 0; i < G_N_ELEMENTS(targets); i++) {
        const char *path = targets[i];
        if (path == NULL)
            continue;
        if (nadir_plan_reads_file(job->plan, path) ||
            (options->project != NULL && nadir_project_reads_file(options->project, path)) ||
            (options->layer != NULL && path != options->saved_project &&
             nadir_is_same_path(path, options->scenes[0])) ||
            (i > 0 && nadir_is_same_path(path, options->recipe)))
            return nadir_fail_input(path, error);
        for (guint earlier = 0; earlier < i; earlier++)
            if (nadir_is_same_path(path, targets[earlier]))
                return nadir_fail(error, NADIR_ERROR_USAGE, _("%s is named for two outputs."),
                                  path);
    }
    return TRUE;
}

static gboolean check_window(NadirRect window, const NadirGrid *grid, GError **error)
{
    return (nadir_rect_right(window) <= grid->width && nadir_rect_bottom(window) <= grid->height) ||
           nadir_fail(error, NADIR_ERROR_SCENE,
                      _("The window reaches outside the scene, which is %d × %d pixels."),
                      grid->width, grid->height);
}

/* A flag such as --thresholds does nothing unless its method is chosen too. */
static void warn_of_idle_parameters(NadirJob *job, const NadirStep *step)
{
    for (int i = 0; step->enabled && i < step->value_count; i++) {
        const NadirParameter *parameter = nadir_module_parameter(step->module, i);
        if (nadir_step_is_default(step, i) || nadir_step_uses(step, parameter))
            continue;
        if (parameter->unless != NULL)
            nadir_notes_add(job->warnings, _("%s: --%s has no effect beside --%s."),
                            step->module->name, parameter->name, parameter->unless);
        else
            nadir_notes_add(job->warnings, _("%s: --%s has no effect, since it is only for %s."),
                            step->module->name, parameter->name, parameter->only_with);
    }
}

static void warn_of_side_bands(NadirJob *job, const NadirImage *image)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (int i = 0; i < image->side_band_count; i++)
        g_string_append_printf(names, "%s%s", i > 0 ? ", " : "", image->side_bands[i]->bands->name);
    if (names->len > 0)
        nadir_notes_add(job->warnings,
                        _("The side bands %s are left out. “select --bands NAME” writes one."),
                        names->str);
}

static gboolean is_worth_a_gpu(const NadirJobOptions *options, const GPtrArray *scenes)
{
    double samples = 0;
    for (guint i = 0; i < scenes->len; i++) {
        const NadirImage *image = ((const NadirScene *)scenes->pdata[i])->image;
        if (image == NULL)
            continue;
        NadirRect window = options->export.area;
        NadirRect area = nadir_rect_is_empty(window) ? nadir_grid_bounds(&image->grid) : window;
        samples += (double)area.width * area.height * image->band_count;
    }
    return options->pipeline->len > 0 && samples >= least_gpu_samples;
}

gboolean nadir_job_open(NadirJob *job, const char *const *paths, GError **error)
{
    const NadirJobOptions *options = job->options;
    const GPtrArray *pipeline = options->pipeline;
    job->run = nadir_console_run(nadir_engine_flags_begin(&options->engine), options->quiet);
    job->run.ranks = job->ranks;
    const GPtrArray *scenes = job->scenes =
        options->layer != NULL
            ? g_ptr_array_ref(options->layer->scenes)
            : nadir_pipeline_open_scenes(pipeline, paths, job->run.cancellable, error);
    if (scenes == NULL)
        return FALSE;
    for (guint i = 0; i < scenes->len; i++)
        add_warnings(job, ((const NadirScene *)scenes->pdata[i])->notes, 0);
    for (guint i = 0; i < pipeline->len; i++)
        warn_of_idle_parameters(job, pipeline->pdata[i]);
    if (is_worth_a_gpu(options, scenes))
        nadir_engine_flags_offer_gpu(&options->engine, job->run.engine);

    job->arena = nadir_arena_new();
    NadirNames *names =
        options->project != NULL
            ? nadir_resolver_new(job->arena, options->project,
                                 options->layer != NULL ? options->layer->name : NULL)
            : NULL;
    job->plan = nadir_plan_begin(job->arena, scenes, names, &job->run, error);
    if (job->plan == NULL || !nadir_plan_add_steps(job->plan, pipeline, error))
        return FALSE;
    add_warnings(job, job->plan->notes, 0);
    if (pipeline->len == 0 && job->output != NULL)
        warn_of_side_bands(job, job->plan->output);
    if (names != NULL)
        nadir_resolver_add_notes(names, job->warnings);
    return check_targets(job, error) &&
           check_window(options->export.area, &job->plan->output->grid, error);
}

gboolean nadir_job_tabulate(NadirJob *job, GError **error)
{
    NadirRect area = job->options->export.area;
    return nadir_plan_tabulate(
               job->plan, &job->run,
               nadir_rect_is_empty(area) ? nadir_grid_bounds(&job->plan->output->grid) : area,
               &job->table, error) &&
           (job->table.rows != NULL ||
            nadir_fail(error, NADIR_ERROR_USAGE,
                       _("A table needs a class map, or a step that measures or finds points, such "
                         "as zonal, coregister or targets.")));
}

static void take_warning(const void *text, size_t size, gpointer warnings)
{
    nadir_notes_add(warnings, "%s", (const char *)text);
}

/* The GPU of any rank may have failed. This is also their last meeting before the commit. */
static gboolean learn_device_failures(NadirJob *job, GError **error)
{
    const char *failure = nadir_engine_device_failure(job->run.engine);
    NadirSharing sharing = {.data = failure,
                            .size = failure != NULL ? strlen(failure) + 1 : 0,
                            .take = take_warning,
                            .taker = job->warnings};
    return nadir_ranks_share(job->ranks, &sharing, error);
}

static gboolean write_image(NadirJob *job, NadirRun *run, NadirExport *export, GError **error)
{
    if (nadir_vector_is_writable(job->output))
        return nadir_export_polygons(run, export, job->output, &job->file, error);
    if (!nadir_ranks_is_first(job->ranks))
        return nadir_export_contribute(run, export, job->output, error);
    job->file = nadir_export_write(run, export, job->output, error);
    if (job->file != NULL && export->misfits > 0 && export->type != NULL)
        nadir_notes_add(job->warnings,
                        _("%lld values did not fit %s beside its nodata value, and became the "
                          "nearest that does."),
                        (long long)export->misfits, nadir_sample_name(*export->type));
    return job->file != NULL;
}

char *nadir_job_recipe(const NadirJob *job)
{
    g_autoptr(GPtrArray) enabled = g_ptr_array_new();
    for (guint i = 0; i < job->options->pipeline->len; i++) {
        NadirStep *step = job->options->pipeline->pdata[i];
        if (step->enabled)
            g_ptr_array_add(enabled, step);
    }
    return nadir_recipe_to_text(enabled, FALSE);
}

/* Every rank trains, and the first writes. */
static gboolean stage_stores(NadirJob *job, GError **error)
{
    job->stores = g_ptr_array_new_with_free_func((GDestroyNotify)nadir_staged_file_free);
    for (guint i = 0; i < job->plan->stages->len; i++) {
        const NadirStage *stage = nadir_plan_stage(job->plan, i);
        if (find_store(stage) == NULL)
            continue;
        g_autofree char *text = stage->step->module->store(stage, &job->run, error);
        if (text == NULL)
            return FALSE;
        if (!nadir_ranks_is_first(job->ranks))
            continue;
        NadirStagedFile *file = nadir_staged_file_new(find_store(stage), error);
        if (file == NULL)
            return FALSE;
        g_ptr_array_add(job->stores, file);
        if (!nadir_staged_file_write(file, 0, text, strlen(text), error))
            return FALSE;
    }
    return TRUE;
}

gboolean nadir_job_compute(NadirJob *job, GError **error)
{
    NadirRun *run = &job->run;
    guint known_notes = job->plan->notes->len;
    g_autofree char *recipe = nadir_job_recipe(job);
    NadirExport export = job->options->export;
    export.image = job->plan->output;
    export.recipe = recipe;
    if (nadir_rect_is_empty(export.area))
        export.area = nadir_grid_bounds(&export.image->grid);
    if (stage_stores(job, error) && (!job->tabulates || nadir_job_tabulate(job, error)) &&
        (job->output == NULL || write_image(job, run, &export, error)))
        job->steps = nadir_plan_report(job->plan, run, export.area, error);

    nadir_console_clear_progress();
    add_warnings(job, job->plan->notes, known_notes);
    for (guint i = 0; job->options->pipeline->len > 0 && i < job->scenes->len; i++)
        nadir_scene_add_late_notes(job->scenes->pdata[i], job->warnings);
    job->backend = nadir_engine_backend_name(run->engine);
    return job->steps != NULL && learn_device_failures(job, error);
}

gboolean nadir_job_commit(NadirJob *job, GError **error)
{
    if (job->file != NULL)
        job->file->spares_target = !job->options->overwrite && !job->replaces_earlier;
    gboolean is_done =
        nadir_console_check(error) && (job->file == NULL || nadir_export_commit(job->file, error));
    for (guint i = 0; is_done && job->stores != NULL && i < job->stores->len; i++)
        is_done = nadir_staged_file_commit(job->stores->pdata[i], error);
    return is_done;
}
