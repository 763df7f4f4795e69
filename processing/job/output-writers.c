#include "job/output-writers.h"

#include "base/error.h"
#include "export/class-sidecar.h"
#include "export/csv.h"
#include "export/polygons.h"
#include "export/vector-writer.h"
#include "figure/plot.h"
#include "methods/statistics/keep-where.h"
#include "pipeline/recipe.h"
#include "pipeline/report.h"
#include "project/project-file.h"
#include "raster/features/shapes.h"

NadirRect nadir_job_area(const NadirJob *job)
{
    return nadir_rect_is_empty(job->map.area) ? nadir_grid_bounds(&job->plan->output->grid)
                                              : job->map.area;
}

/* Takes the file, which is NULL after a failure. */
static gboolean add_file(NadirJob *job, NadirStagedFile *file)
{
    if (file != NULL)
        g_ptr_array_add(job->files, file);
    return file != NULL;
}

/* It belongs to the job. */
static const NadirStagedFile *begin_text(NadirJob *job, const NadirOutput *output, GError **error)
{
    NadirStagedFile *file = nadir_staged_file_new_or_stream(output->path, error);
    add_file(job, file);
    return file;
}

/* It ends with a line break. */
static gboolean write_text(NadirJob *job, const NadirOutput *output, const NadirRun *run,
                           const char *text, GError **error)
{
    if (!nadir_ranks_is_first(run->ranks))
        return TRUE;
    g_autofree char *lines = g_strconcat(text, g_str_has_suffix(text, "\n") ? "" : "\n", NULL);
    const NadirStagedFile *file = begin_text(job, output, error);
    return file != NULL && nadir_staged_file_append(file, lines, strlen(lines), error);
}

NadirProvenance nadir_job_provenance(NadirArena *arena, const GPtrArray *pipeline,
                                     const NadirMapOptions *map)
{
    g_autoptr(GPtrArray) enabled = g_ptr_array_new();
    for (guint i = 0; i < pipeline->len; i++)
        if (((const NadirStep *)pipeline->pdata[i])->enabled)
            g_ptr_array_add(enabled, pipeline->pdata[i]);
    g_autoptr(GString) options = g_string_new(NULL);
    if (!nadir_rect_is_empty(map->area))
        g_string_append_printf(options, " --window %d,%d,%d,%d", map->area.x, map->area.y,
                               map->area.width, map->area.height);
    if (map->has_type)
        g_string_append_printf(options, " --type %s", nadir_sample_name(map->type));
    return (NadirProvenance){
        .recipe = nadir_arena_keep(arena, nadir_recipe_to_text(enabled, FALSE), g_free),
        .options = options->len > 0 ? nadir_arena_string(arena, options->str + 1) : NULL};
}

static gboolean clip_to_regions(NadirJob *job, NadirExport *export, GError **error)
{
    const int region = job->map.region;
    const NadirShapes *shapes =
        nadir_features_place(job->map.regions, job->arena, &export->image->grid, error);
    if (shapes == NULL)
        return FALSE;
    export->area = region >= 0 ? shapes->at[region].bounds : shapes->bounds;
    if (nadir_rect_is_empty(export->area))
        return nadir_fail(error, NADIR_ERROR_SCENE, _("The region holds no pixel of the scene."));
    export->image = nadir_image_keep_where(job->arena, export->image,
                                           nadir_shapes_signal(job->arena, shapes, region), 0);
    return TRUE;
}

static void warn_of_side_bands(NadirJob *job, const NadirImage *image)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (int i = 0; i < image->side_band_count; i++)
        g_string_append_printf(names, "%s%s", i > 0 ? ", " : "", image->side_bands[i]->bands->name);
    if (names->len > 0)
        nadir_notes_add(job->warnings,
                        _("The auxiliary bands %s are left out. “select --bands NAME” writes one."),
                        names->str);
}

static gboolean write_map(NadirJob *job, const NadirOutput *output, NadirRun *run, GError **error)
{
    const NadirMapOptions *map = &job->map;
    NadirExport export = {.image = map->picture != NULL ? map->picture : job->plan->output,
                          .area = nadir_job_area(job),
                          .type = map->has_type ? &map->type : NULL,
                          .compression = map->compression,
                          .is_cloud_optimized = map->is_cloud_optimized,
                          .provenance = nadir_job_provenance(job->arena, job->pipeline, map)};
    if (job->pipeline->len == 0)
        warn_of_side_bands(job, export.image);
    if (map->regions != NULL && !clip_to_regions(job, &export, error))
        return FALSE;
    if (nadir_output_is_vector(output))
        return nadir_export_polygons(run, &export, output->path, job->files, job->warnings, error);
    if (!nadir_ranks_is_first(run->ranks))
        return nadir_export_contribute(run, &export, output->path, error);
    NadirStagedFile *tiff = nadir_export_write(run, &export, output->path, error);
    if (!add_file(job, tiff) || !nadir_class_sidecar_write(tiff, nadir_image_legend(export.image),
                                                           job->files, job->warnings, error))
        return FALSE;
    if (export.clipped_count > 0 && map->has_type)
        nadir_notes_add(job->warnings,
                        _("%lld values did not fit %s beside its nodata value, and became the "
                          "nearest that does."),
                        (long long)export.clipped_count, nadir_sample_name(map->type));
    return TRUE;
}

gboolean nadir_job_check_geometry(const NadirOutput *output, gboolean has_geometry, GError **error)
{
    if (has_geometry || !nadir_output_is_vector(output))
        return TRUE;
    return nadir_fail_file(error, output->path,
                           _("This table has no geometry, so it can only be a .csv file."));
}

static gboolean write_table(NadirJob *job, const NadirOutput *output, NadirRun *run, GError **error)
{
    const NadirResultTable *table = output->table;
    if (table == NULL)
        table = nadir_plan_tabulate(job->plan, output->step, run, nadir_job_area(job), error);
    if (table != NULL && table->join_to_features != NULL && nadir_output_is_vector(output))
        table = table->join_to_features(table, job->arena, job->warnings, error);
    if (table == NULL || !nadir_job_check_geometry(output, table->features != NULL, error))
        return FALSE;
    job->table = table;
    if (output->path == NULL || !nadir_ranks_is_first(run->ranks))
        return TRUE;
    if (nadir_output_is_vector(output))
        return nadir_vector_write_table(table, output->path, job->files, job->warnings, error);
    const NadirStagedFile *file = begin_text(job, output, error);
    return file != NULL && nadir_csv_write(table, file, error);
}

static const NadirPlot *find_step_plot(NadirJob *job, NadirRun *run, GError **error)
{
    for (guint i = job->plan->stages->len; i-- > 0;) {
        const NadirStage *stage = nadir_plan_stage(job->plan, i);
        NadirInsight insight = {.arena = job->arena, .skips_points = TRUE};
        if (stage->step->module->explain != NULL &&
            !stage->step->module->explain(stage, run, &insight, error))
            return NULL;
        if (insight.plot.curve_count > 0) {
            const NadirPlot plot = nadir_plot_copy(job->arena, &insight.plot);
            return nadir_arena_copy(job->arena, &plot, sizeof plot);
        }
    }
    g_set_error(error, NADIR_ERROR, NADIR_ERROR_USAGE, _("None of the steps has a plot."));
    return NULL;
}

static gboolean write_figure(NadirJob *job, const NadirOutput *output, NadirRun *run,
                             GError **error)
{
    NadirPageRequest request = job->figure;
    request.project = job->project;
    request.view_state = job->view_state;
    if (job->draws_step_plot) {
        request.plot = find_step_plot(job, run, error);
        if (request.plot == NULL)
            return FALSE;
    }
    g_autoptr(NadirArena) arena = nadir_arena_new();
    const NadirPage *page = nadir_page_compose(arena, &request, run, error);
    if (page == NULL)
        return FALSE;
    nadir_notes_add_all(job->warnings, nadir_page_notes(page));
    return add_file(job, nadir_page_stage(page, output->path, error));
}

/* Every rank trains. */
static gboolean write_model(NadirJob *job, const NadirOutput *output, NadirRun *run, GError **error)
{
    const NadirStage *stage = nadir_plan_stage(job->plan, output->step - 1);
    g_autofree char *text = stage->step->module->store(stage, run, error);
    return text != NULL && write_text(job, output, run, text, error);
}

static gboolean write_recipe(NadirJob *job, const NadirOutput *output, NadirRun *run,
                             GError **error)
{
    g_autoptr(GPtrArray) steps = nadir_pipeline_copy(job->pipeline);
    nadir_layer_append_shown_bands(nadir_project_layer(job->project, job->project->selected),
                                   steps);
    g_autofree char *text = nadir_recipe_to_text(steps, TRUE);
    return write_text(job, output, run, text, error);
}

static gboolean write_project(NadirJob *job, const NadirOutput *output, NadirRun *run,
                              GError **error)
{
    g_autofree char *text =
        nadir_project_to_text(job->project, job->view_state, output->path, NULL);
    size_t size_mib = strlen(text) >> 20;
    if (size_mib >= NADIR_MAX_PROJECT_MIB)
        return nadir_fail_file(error, output->path,
                               _("It would pass the limit of %d MiB. Export the edited features, "
                                 "and add that file in their place."),
                               NADIR_MAX_PROJECT_MIB);
    return write_text(job, output, run, text, error);
}

static gboolean write_report(NadirJob *job, const NadirOutput *output, NadirRun *run,
                             GError **error)
{
    if (!nadir_ranks_is_first(run->ranks))
        return TRUE;
    g_autoptr(JsonObject) report = json_object_new();
    g_autofree char *cpu_reason = nadir_engine_explain_cpu(run->engine);
    json_object_set_string_member(report, "backend", nadir_engine_backend_name(run->engine));
    json_object_set_string_member(report, "cpu_reason", cpu_reason);
    json_object_set_array_member(report, "steps", json_array_ref(job->steps));
    g_autoptr(GString) text = g_string_new(NULL);
    const NadirStagedFile *file = begin_text(job, output, error);
    return file != NULL && nadir_lazy_json_write(job->report, report, text, file, error);
}

gboolean nadir_job_write(NadirJob *job, const NadirOutput *output, NadirRun *run, GError **error)
{
    static gboolean (*const writers[NADIR_OUTPUT_KIND_COUNT])(NadirJob *, const NadirOutput *,
                                                              NadirRun *, GError **) = {
        [NADIR_OUTPUT_MAP] = write_map,         [NADIR_OUTPUT_TABLE] = write_table,
        [NADIR_OUTPUT_FEATURES] = write_table,  [NADIR_OUTPUT_FIGURE] = write_figure,
        [NADIR_OUTPUT_MODEL] = write_model,     [NADIR_OUTPUT_RECIPE] = write_recipe,
        [NADIR_OUTPUT_PROJECT] = write_project, [NADIR_OUTPUT_REPORT] = write_report,
    };
    return writers[output->kind](job, output, run, error);
}
