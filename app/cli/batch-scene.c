#include "cli/batch-scene.h"

#include "base/json.h"
#include "cli/console.h"
#include "cli/job-project.h"
#include "cli/stamp.h"
#include "export/csv.h"
#include "pipeline/recipe.h"
#include "source/products/scene-open.h"
#include "source/remote/url.h"

typedef struct {
    const NadirJobOptions *options;
    const char *scene, *output;
    NadirArena *arena;
    NadirRun run;
    GPtrArray *warnings;

    gboolean is_finished; /* by an earlier batch */
    gboolean is_outdated; /* an output that may go without --overwrite */
    const NadirJob *job;  /* or NULL */
} Task;

/* An earlier release wrote the same steps in other words. */
static gboolean has_recipe(const NadirScene *earlier, const char *path, const char *recipe)
{
    g_autoptr(GPtrArray) steps = nadir_pipeline_new();
    if (earlier->recipe == NULL)
        return FALSE;
    if (g_str_equal(earlier->recipe, recipe))
        return TRUE;
    if (!nadir_recipe_parse(steps, earlier->recipe, path, NULL))
        return FALSE;
    g_autofree char *migrated = nadir_recipe_to_text(steps, FALSE);
    return g_str_equal(migrated, recipe);
}

/* Outputs appear only when complete, so one that opens and was made in the same way is finished. */
static gboolean check_earlier_output(Task *task, const char *stamp, GError **error)
{
    const NadirJobOptions *options = task->options;
    if (options->overwrite || !g_file_test(task->output, G_FILE_TEST_IS_REGULAR))
        return TRUE;
    g_autoptr(NadirScene) earlier = nadir_scene_open_file(task->output, NULL);
    if (earlier == NULL) {
        task->is_outdated = TRUE;
        nadir_notes_add(task->warnings,
                        _("The earlier output cannot be read, so it is made again."));
        return TRUE;
    }
    NadirProvenance wanted = nadir_job_provenance(task->arena, options->pipeline, &options->map);
    if (!has_recipe(earlier, task->output, wanted.recipe))
        return nadir_fail(
            error, NADIR_ERROR_FILE,
            _("%s exists, and was not made by these steps. Add --overwrite to replace it."),
            task->output);
    if (g_strcmp0(earlier->export_options, wanted.options) != 0)
        return nadir_fail(error, NADIR_ERROR_FILE,
                          _("%s exists, and was made with another --window or --type. Add "
                            "--overwrite to replace it."),
                          task->output);
    task->is_outdated = nadir_stamp_differs(task->output, stamp);
    task->is_finished = !task->is_outdated;
    if (task->is_outdated)
        nadir_notes_add(
            task->warnings,
            _("Its files have changed since the earlier output, so that is made again."));
    return TRUE;
}

static gboolean run_job(Task *task, GError **error)
{
    const NadirJobOptions *options = task->options;
    NadirJob *job = nadir_job_from_options(
        task->arena, options, (const char *const[]){task->scene, NULL}, &task->run, error);
    if (job == NULL)
        return FALSE;
    task->job = job;
    if (options->table != NULL)
        nadir_job_add_output(job, (NadirOutput){.kind = NADIR_OUTPUT_TABLE});
    if (task->output != NULL && !task->is_finished)
        nadir_job_add_output(job, (NadirOutput){.kind = NADIR_OUTPUT_MAP,
                                                .path = task->output,
                                                .may_replace = task->is_outdated});
    nadir_job_offer_gpu(job, options, task->run.engine);
    gboolean is_done =
        nadir_job_prepare(job, &task->run, error) && nadir_job_execute(job, &task->run, error);
    nadir_console_clear_progress();
    nadir_notes_add_all(task->warnings, job->warnings);
    return is_done;
}

static gboolean process(Task *task, GError **error)
{
    if (task->output == NULL)
        return run_job(task, error);
    if (nadir_is_same_file(task->scene, task->output))
        return nadir_output_fail_as_input(task->output, error);
    g_autofree char *stamp = nadir_stamp_new(task->scene, task->options->pipeline);
    if (!check_earlier_output(task, stamp, error))
        return FALSE;
    if (task->is_finished && task->options->table == NULL)
        return TRUE;
    if (!run_job(task, error))
        return FALSE;
    if (!task->is_finished)
        nadir_stamp_put(task->output, stamp);
    return TRUE;
}

static void set_text(JsonObject *object, const char *name, const char *bytes)
{
    g_autofree char *text = g_utf8_make_valid(bytes, -1);
    json_object_set_string_member(object, name, text);
}

static JsonObject *describe_outcome(const Task *task, const GError *error)
{
    JsonObject *outcome = json_object_new();
    g_autofree char *label = nadir_url_without_secrets(task->scene);
    set_text(outcome, "scene", label);
    if (task->output != NULL)
        set_text(outcome, "output", task->output);
    const char *success = task->is_finished ? "skipped" : "written";
    set_text(outcome, "status", error != NULL ? "failed" : success);
    JsonArray *warnings = nadir_json_add_list(outcome, "warnings");
    for (guint i = 0; i < task->warnings->len; i++) {
        g_autofree char *warning = g_utf8_make_valid(task->warnings->pdata[i], -1);
        json_array_add_string_element(warnings, warning);
    }
    if (error != NULL)
        set_text(outcome, "error", nadir_console_explain(error));
    else if (!task->is_finished)
        set_text(outcome, "backend", nadir_engine_backend_name(task->run.engine));
    return outcome;
}

static void append_head(GString *text, const Task *task, int index, const GError *error)
{
    g_autoptr(JsonObject) head = describe_outcome(task, error);
    json_object_set_int_member(head, "index", index);
    if (error == NULL && task->job != NULL && task->options->table != NULL) {
        const NadirResultTable *table = task->job->table;
        JsonArray *columns = nadir_json_add_list(head, "columns");
        json_array_add_string_element(columns, "scene");
        json_array_add_string_element(columns, "date");
        for (int i = 0; i < table->column_count; i++)
            json_array_add_string_element(columns, table->columns[i]);
    }
    g_autofree char *json = nadir_json_object_to_text(head, FALSE);
    g_string_append(text, json);
}

static void append_entry(GString *text, const Task *task, const GError *error)
{
    g_autoptr(JsonObject) entry = describe_outcome(task, error);
    if (error == NULL && !task->is_finished)
        json_object_set_array_member(entry, "steps", json_array_ref(task->job->steps));
    NadirLazyJson *report =
        task->job != NULL ? task->job->report : nadir_lazy_json_new(task->arena);
    nadir_lazy_json_write(report, entry, text, NULL, NULL);
}

/* With the scene and its date before each row. */
static void append_rows(GString *text, const NadirJob *job)
{
    const NadirResultTable *table = job->table;
    g_autofree char *scene = g_utf8_make_valid(job->plan->scenes[0]->name, -1);
    g_autofree NadirCell *cells = g_new(NadirCell, table->column_count + 2);
    cells[0] = nadir_text_cell(scene);
    cells[1] = nadir_text_cell(job->plan->output->acquisition.date);
    for (gint64 row = 0; row < table->row_count; row++)
        if (table->read_row(table, row, cells + 2))
            nadir_csv_append_row(text, cells, table->column_count + 2);
}

char *nadir_batch_process_scene(const NadirJobOptions *options, int index, const char *scene,
                                const char *output)
{
    g_autoptr(NadirEngine) engine = nadir_engine_flags_begin(&options->engine);
    g_autoptr(NadirArena) arena = nadir_arena_new();
    Task task = {.options = options,
                 .scene = scene,
                 .output = output,
                 .arena = arena,
                 .run = nadir_console_run(engine, options->quiet),
                 .warnings = nadir_arena_string_list(arena)};
    g_autoptr(GError) error = NULL;
    process(&task, &error);

    GString *text = g_string_new(NULL);
    append_head(text, &task, index, error);
    g_string_append_c(text, NADIR_OUTCOME_SEPARATOR);
    if (options->report != NULL)
        append_entry(text, &task, error);
    g_string_append_c(text, NADIR_OUTCOME_SEPARATOR);
    if (error == NULL && task.job != NULL && options->table != NULL)
        append_rows(text, task.job);
    nadir_run_clear(&task.run);
    return g_string_free(text, FALSE);
}
