#include "job/job.h"

#include "base/error.h"
#include "export/polygons.h"
#include "export/vector-writer.h"
#include "job/output-writers.h"
#include "pipeline/each-date.h"
#include "pipeline/report.h"
#include "project/default-steps.h"
#include "project/resolver.h"

NadirJob *nadir_job_new(NadirArena *arena, NadirProject *project)
{
    NadirJob job = {.arena = arena,
                    .project = nadir_arena_keep(arena, nadir_project_ref(project),
                                                (GDestroyNotify)nadir_project_unref),
                    .outputs =
                        nadir_arena_keep(arena, g_array_new(FALSE, FALSE, sizeof(NadirOutput)),
                                         (GDestroyNotify)g_array_unref),
                    .map = {.compression = NADIR_COMPRESS_DEFLATE},
                    .warnings = nadir_arena_string_list(arena),
                    .report = nadir_lazy_json_new(arena)};
    return nadir_arena_copy(arena, &job, sizeof job);
}

void nadir_job_add_output(NadirJob *job, NadirOutput output)
{
    output.path = nadir_arena_string(job->arena, output.path);
    g_array_append_val(job->outputs, output);
}

NadirOutput *nadir_job_output(const NadirJob *job, guint index)
{
    return &g_array_index(job->outputs, NadirOutput, index);
}

static const NadirLayer *layer_of(const NadirJob *job)
{
    return nadir_project_layer(job->project, job->project->selected);
}

/* Such as `classify --save-model`. */
static void add_outputs_of_steps(NadirJob *job)
{
    const GPtrArray *steps = layer_of(job)->steps;
    int position = 0;
    for (guint i = 0; i < steps->len; i++) {
        const NadirStep *step = steps->pdata[i];
        if (!step->enabled)
            continue;
        position++;
        for (int j = 0; j < step->value_count; j++)
            if (nadir_module_parameter(step->module, j)->is_output && step->values[j] != NULL)
                nadir_job_add_output(job, (NadirOutput){.kind = NADIR_OUTPUT_MODEL,
                                                        .path = step->values[j]->text,
                                                        .step = position});
    }
}

static gboolean is_input(const NadirJob *job, NadirOutputKind kind, const char *path)
{
    if (job->project_path != NULL && kind != NADIR_OUTPUT_PROJECT &&
        nadir_is_same_file(path, job->project_path))
        return TRUE;
    if (job->recipe_path != NULL && nadir_is_same_file(path, job->recipe_path))
        return kind != NADIR_OUTPUT_RECIPE || nadir_tiff_is_named(job->recipe_path);
    return nadir_project_reads_file(job->project, path);
}

static gboolean check_destinations(NadirJob *job, const NadirRun *run, GError **error)
{
    for (guint i = 0; i < job->outputs->len; i++) {
        NadirOutput *output = nadir_job_output(job, i);
        output->may_replace |= job->may_replace;
        if (!nadir_output_check_name(output, error))
            return FALSE;
        g_auto(GStrv) paths = nadir_output_list_files(output);
        for (char **path = paths; *path != NULL; path++)
            if (is_input(job, output->kind, *path))
                return nadir_output_fail_as_input(*path, error);
    }
    if (!nadir_outputs_check_distinct(nadir_job_output(job, 0), job->outputs->len, error))
        return FALSE;
    for (guint i = 0; nadir_ranks_is_first(run->ranks) && i < job->outputs->len; i++)
        if (!nadir_output_check_destination(nadir_job_output(job, i), error))
            return FALSE;
    return TRUE;
}

static gboolean has_output(const NadirJob *job, NadirOutputKind kind)
{
    for (guint i = 0; i < job->outputs->len; i++)
        if (nadir_job_output(job, i)->kind == kind)
            return TRUE;
    return FALSE;
}

static gboolean needs_plan(const NadirJob *job)
{
    for (guint i = 0; i < job->outputs->len; i++) {
        const NadirOutput *output = nadir_job_output(job, i);
        gboolean is_ready = output->table != NULL || output->kind == NADIR_OUTPUT_RECIPE ||
                            output->kind == NADIR_OUTPUT_PROJECT ||
                            (output->kind == NADIR_OUTPUT_FIGURE && job->figure.plot != NULL);
        if (!is_ready)
            return TRUE;
    }
    return job->wants_results;
}

/* The statistics of a feature set are the table of one more step. */
static gboolean add_measuring_steps(NadirJob *job, NadirPlan *plan, GError **error)
{
    for (guint i = 0; i < job->outputs->len; i++) {
        NadirOutput *output = nadir_job_output(job, i);
        const NadirFeatureSet *set = nadir_project_set(job->project, output->set);
        if (set == NULL)
            continue;
        int field = nadir_feature_set_name_field(set);
        g_autoptr(GPtrArray) steps = nadir_pipeline_new();
        const char *label = field >= 0 ? set->features->fields[field] : NULL;
        g_ptr_array_add(steps, nadir_preset_statistics(set->name, label));
        if (!nadir_plan_add_steps(plan, steps, error))
            return FALSE;
        output->step = (int)plan->stages->len;
    }
    return TRUE;
}

static gboolean make_plan(NadirJob *job, NadirRun *run, GError **error)
{
    const NadirLayer *layer = layer_of(job);
    for (guint i = 0; i < layer->scenes->len; i++)
        nadir_notes_add_all(job->warnings, ((const NadirScene *)layer->scenes->pdata[i])->notes);
    const gboolean only_measures = nadir_pipeline_measures_each_date(job->pipeline) &&
                                   !has_output(job, NADIR_OUTPUT_MAP) &&
                                   !has_output(job, NADIR_OUTPUT_FIGURE);
    job->names = nadir_resolver_new(job->arena, job->project, layer->name);
    NadirPlan *plan = nadir_plan_begin(job->arena, layer->scenes, job->names, run, error);
    if (plan == NULL || !nadir_plan_add_steps(plan, job->pipeline, error) ||
        !add_measuring_steps(job, plan, error))
        return FALSE;
    if (plan->scene_count > 1 && nadir_pipeline_find_joining(job->pipeline) == NULL &&
        !only_measures)
        nadir_notes_add(job->warnings, _("No step joins the scenes, so only the first is used."));
    job->plan = plan;
    nadir_notes_add_all(job->warnings, plan->notes);
    nadir_resolver_add_notes(job->names, job->warnings);
    return TRUE;
}

static gboolean check_table(const NadirJob *job, const NadirOutput *output, GError **error)
{
    gboolean may_have_geometry = output->table != NULL && output->table->features != NULL;
    if (output->table == NULL &&
        !nadir_plan_check_table(job->plan, output->step, &may_have_geometry, error))
        return FALSE;
    return nadir_job_check_geometry(output, may_have_geometry, error);
}

/* Whether the steps give what each output needs. */
static gboolean check_contents(const NadirJob *job, GError **error)
{
    for (guint i = 0; i < job->outputs->len; i++) {
        const NadirOutput *output = nadir_job_output(job, i);
        if (output->kind == NADIR_OUTPUT_TABLE && !check_table(job, output, error))
            return FALSE;
        if (output->kind == NADIR_OUTPUT_FEATURES &&
            !nadir_vector_check_crs(output->path, output->table->features->crs, error))
            return FALSE;
        if (output->kind == NADIR_OUTPUT_MAP && nadir_output_is_vector(output) &&
            !nadir_export_check_polygons(job->map.picture != NULL ? job->map.picture
                                                                  : job->plan->output,
                                         output->path, error))
            return FALSE;
    }
    const NadirGrid *grid = job->plan != NULL ? &job->plan->output->grid : NULL;
    if (grid != NULL && (nadir_rect_right(job->map.area) > grid->width ||
                         nadir_rect_bottom(job->map.area) > grid->height))
        return nadir_fail(error, NADIR_ERROR_SCENE,
                          _("The window reaches outside the scene, which is %d × %d pixels."),
                          grid->width, grid->height);
    return TRUE;
}

gboolean nadir_job_prepare(NadirJob *job, NadirRun *run, GError **error)
{
    add_outputs_of_steps(job);
    if (!check_destinations(job, run, error))
        return FALSE;
    if (needs_plan(job) || has_output(job, NADIR_OUTPUT_RECIPE)) {
        job->pipeline = nadir_arena_keep(
            job->arena, nadir_project_list_steps(job->project, job->project->selected, run, error),
            (GDestroyNotify)g_ptr_array_unref);
        if (job->pipeline == NULL)
            return FALSE;
    }
    if (needs_plan(job) && !make_plan(job, run, error))
        return FALSE;
    if (!check_contents(job, error))
        return FALSE;
    return job->plan == NULL || nadir_plan_check(job->plan, run, error);
}

/* A report needs the results. What goes to a stream cannot be taken back, so it comes last too. */
static gboolean comes_after_results(const NadirOutput *output)
{
    return output->kind == NADIR_OUTPUT_REPORT ||
           (output->path != NULL && nadir_path_is_stream(output->path));
}

static gboolean write_outputs(NadirJob *job, NadirRun *run, gboolean after_results, GError **error)
{
    for (guint i = 0; i < job->outputs->len; i++) {
        const NadirOutput *output = nadir_job_output(job, i);
        if (comes_after_results(output) != after_results)
            continue;
        guint first_file = job->files->len;
        if (!nadir_job_write(job, output, run, error))
            return FALSE;
        for (guint j = first_file; j < job->files->len; j++) {
            NadirStagedFile *file = job->files->pdata[j];
            file->refuses_overwrite = !output->may_replace;
        }
    }
    return TRUE;
}

static gboolean needs_report(const NadirJob *job)
{
    for (guint i = 0; i < job->outputs->len; i++)
        if (nadir_job_output(job, i)->kind == NADIR_OUTPUT_REPORT)
            return TRUE;
    return !job->ignores_steps;
}

/* Steps find some of their warnings only while they report. */
static gboolean gather_results(NadirJob *job, NadirRun *run, GError **error)
{
    if (job->plan == NULL)
        return TRUE;
    if (!needs_report(job))
        return nadir_plan_gather_notes(job->plan, run, nadir_job_area(job), job->report, error);
    job->steps = nadir_arena_keep(
        job->arena,
        nadir_plan_report_lazily(job->plan, run, nadir_job_area(job), job->report, error),
        (GDestroyNotify)json_array_unref);
    return job->steps != NULL;
}

static void gather_late_warnings(NadirJob *job)
{
    if (job->plan == NULL)
        return;
    nadir_notes_add_all(job->warnings, job->plan->notes);
    for (int i = 0; job->plan->steps->len > 0 && i < job->plan->scene_count; i++)
        nadir_scene_add_late_notes(job->plan->scenes[i], job->warnings);
}

static void take_warning(const void *text, size_t size, gpointer warnings)
{
    nadir_notes_add(warnings, "%s", (const char *)text);
}

/* The GPU of any rank may have failed. This is also the ranks' last barrier before the commit. */
static gboolean gather_device_failures(NadirJob *job, NadirRun *run, GError **error)
{
    const char *failure = nadir_engine_device_failure(run->engine);
    NadirSharing sharing = {.data = failure,
                            .size = failure != NULL ? strlen(failure) + 1 : 0,
                            .take = take_warning,
                            .taker = job->warnings};
    return nadir_ranks_share(run->ranks, &sharing, error);
}

static gboolean commit(const GPtrArray *files, const NadirRun *run, GError **error)
{
    for (guint i = 0; i < files->len; i++)
        if (!nadir_staged_file_flush(files->pdata[i], error))
            return FALSE;
    if (g_cancellable_set_error_if_cancelled(run->cancellable, error))
        return FALSE;
    for (guint i = 0; i < files->len; i++)
        if (!nadir_staged_file_commit(files->pdata[i], error))
            return FALSE;
    return TRUE;
}

gboolean nadir_job_execute(NadirJob *job, NadirRun *run, GError **error)
{
    g_autoptr(GPtrArray) files =
        g_ptr_array_new_with_free_func((GDestroyNotify)nadir_staged_file_free);
    job->files = files;
    gboolean is_written = write_outputs(job, run, FALSE, error) &&
                          gather_results(job, run, error) && write_outputs(job, run, TRUE, error);
    job->files = NULL;
    gather_late_warnings(job);
    return is_written && gather_device_failures(job, run, error) && commit(files, run, error);
}
