/* The first rank lists the scenes, tells of each as it ends, and sums up. A task is a GVariant in
 * text form, since paths need not be UTF-8, and its outcome is the scene's entry in the report. */
#include "cli/batch-items.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/job.h"
#include "cli/stamp.h"
#include "cli/text-output.h"
#include "cluster/dispatch.h"
#include "files/json.h"
#include "files/rows.h"
#include "pipeline/recipe.h"
#include "products/scene-open.h"

#include <errno.h>
#include <glib/gstdio.h>

typedef struct {
    const NadirJobOptions *options;
    const char *folder; /* or NULL if only the table is wanted */

    /* On the first rank. */
    GArray *items;
    guint started;
    JsonNode **outcomes; /* one for each item that has ended */
    int written, skipped, failed;
} Batch;

static void set_text(JsonObject *object, const char *name, const char *bytes)
{
    g_autofree char *text = g_utf8_make_valid(bytes, -1);
    json_object_set_string_member(object, name, text);
}

/* Outputs appear only when complete, so one that opens and has the recipe is finished. */
static gboolean check_earlier_output(NadirJob *job, const char *stamp, gboolean *is_finished,
                                     GError **error)
{
    if (job->output == NULL || job->options->overwrite ||
        !g_file_test(job->output, G_FILE_TEST_IS_REGULAR))
        return TRUE;
    g_autoptr(NadirScene) earlier = nadir_scene_open_file(job->output, NULL);
    if (earlier == NULL) {
        job->replaces_earlier = TRUE;
        nadir_notes_add(job->warnings,
                        _("The earlier output cannot be read, so it is made again."));
        return TRUE;
    }
    g_autofree char *recipe = nadir_job_recipe(job);
    gboolean has_same_steps = g_strcmp0(earlier->recipe, recipe) == 0;
    job->replaces_earlier = has_same_steps && nadir_stamp_differs(job->output, stamp);
    if (job->replaces_earlier)
        nadir_notes_add(
            job->warnings,
            _("Its files have changed since the earlier output, so that is made again."));
    *is_finished = has_same_steps && !job->replaces_earlier;
    return has_same_steps ||
           nadir_fail(
               error, NADIR_ERROR_FILE,
               _("%s exists, and was not made by these steps. Add --overwrite to replace it."),
               job->output);
}

static void copy_cell(JsonObject *row, const char *name, JsonNode *cell, gpointer copy)
{
    json_object_set_member(copy, name, json_node_copy(cell));
}

/* The job's table, with the scene and its date before each row. */
static JsonArray *label_rows(const NadirJob *job)
{
    g_autoptr(JsonArray) rows = job->table.grid != NULL
                                    ? nadir_points_locate(job->table.rows, job->table.grid)
                                    : json_array_ref(job->table.rows);
    JsonArray *labelled = json_array_new();
    for (guint i = 0; i < json_array_get_length(rows); i++) {
        JsonObject *row = nadir_rows_add(labelled);
        set_text(row, "scene", job->plan->scenes[0]->name);
        nadir_json_set_string(row, "date", job->plan->output->acquisition.date);
        json_object_foreach_member(json_array_get_object_element(rows, i), copy_cell, row);
    }
    return labelled;
}

static JsonObject *describe_outcome(const NadirJob *job, const char *scene, const GError *error)
{
    JsonObject *outcome = json_object_new();
    set_text(outcome, "scene", scene);
    if (job->output != NULL)
        set_text(outcome, "output", job->output);
    set_text(outcome, "status",
             error != NULL        ? "failed"
             : job->steps != NULL ? "written"
                                  : "skipped");
    JsonArray *warnings = json_array_new();
    for (guint i = 0; i < job->warnings->len; i++) {
        g_autofree char *warning = g_utf8_make_valid(job->warnings->pdata[i], -1);
        json_array_add_string_element(warnings, warning);
    }
    json_object_set_array_member(outcome, "warnings", warnings);
    if (error != NULL) {
        set_text(outcome, "error", nadir_console_explain(error));
    } else if (job->steps != NULL) {
        set_text(outcome, "backend", job->backend);
        json_object_set_array_member(outcome, "steps", json_array_ref(job->steps));
    }
    if (error == NULL && job->table.rows != NULL)
        json_object_set_array_member(outcome, "table", label_rows(job));
    return outcome;
}

static gboolean process(NadirJob *job, const char *scene, GError **error)
{
    if (job->output != NULL && nadir_is_same_file(scene, job->output))
        return nadir_fail_input(job->output, error);
    gboolean is_finished = FALSE;
    g_autofree char *stamp =
        job->output != NULL ? nadir_stamp_new(scene, job->options->pipeline) : NULL;
    if (!check_earlier_output(job, stamp, &is_finished, error))
        return FALSE;
    if (is_finished && !job->tabulates)
        return TRUE;
    if (!nadir_job_open(job, (const char *const[]){scene, NULL}, error))
        return FALSE;
    if (is_finished)
        return nadir_job_tabulate(job, error);
    if (!nadir_job_compute(job, error) || !nadir_job_commit(job, error))
        return FALSE;
    nadir_stamp_put(job->output, stamp);
    return TRUE;
}

static char *work(const char *task, gpointer data)
{
    const Batch *batch = data;
    g_autoptr(GVariant) parsed = g_variant_parse(NULL, task, NULL, NULL, NULL);
    const char *scene, *output;
    int index;
    g_variant_get(parsed, "(i^&ay^&ay)", &index, &scene, &output);

    g_auto(NadirJob) job = nadir_job_begin(batch->options, batch->folder != NULL ? output : NULL);
    g_autoptr(GError) error = NULL;
    process(&job, scene, &error);
    JsonObject *outcome = describe_outcome(&job, scene, error);
    json_object_set_int_member(outcome, "index", index);
    g_autoptr(JsonNode) root = nadir_json_wrap(outcome);
    return nadir_json_to_text(root, FALSE);
}

static char *next_task(gpointer data)
{
    Batch *batch = data;
    if (batch->started == batch->items->len || !nadir_console_check(NULL))
        return NULL;
    const NadirBatchItem *item = &g_array_index(batch->items, NadirBatchItem, batch->started);
    g_autoptr(GVariant) task =
        g_variant_ref_sink(g_variant_new("(i^ay^ay)", batch->started++, item->scene, item->output));
    return g_variant_print(task, TRUE);
}

/* A message about the scene's own file begins with its name already. */
static void tell_about(const char *kind, const char *scene, const char *message)
{
    g_autofree char *name = g_filename_display_basename(scene);
    g_autofree char *prefix = g_strconcat(name, ": ", NULL);
    g_autofree char *line = g_strconcat(
        scene, ": ", message + (g_str_has_prefix(message, prefix) ? strlen(prefix) : 0), NULL);
    nadir_console_say(kind, line);
}

static void conclude(const char *text, gpointer data)
{
    Batch *batch = data;
    JsonNode *node = json_from_string(text, NULL);
    JsonObject *outcome = json_node_get_object(node);
    gint64 index = json_object_get_int_member(outcome, "index");
    json_object_remove_member(outcome, "index");
    batch->outcomes[index] = node;

    const NadirBatchItem *item = &g_array_index(batch->items, NadirBatchItem, index);
    JsonArray *warnings = json_object_get_array_member(outcome, "warnings");
    for (guint i = 0; i < json_array_get_length(warnings); i++)
        tell_about(_("warning"), item->scene, json_array_get_string_element(warnings, i));

    const char *verdict = batch->folder != NULL ? item->output : _("measured");
    if (json_object_has_member(outcome, "error")) {
        tell_about(_("error"), item->scene, json_object_get_string_member(outcome, "error"));
        verdict = _("failed");
        batch->failed++;
    } else if (json_object_has_member(outcome, "steps")) {
        if (batch->folder != NULL)
            nadir_batch_item_claim(item);
        batch->written++;
    } else {
        verdict = _("skipped, since it is finished");
        batch->skipped++;
    }
    if (!batch->options->quiet) {
        nadir_console_clear_progress();
        fprintf(stderr, "[%d/%u] %s: %s\n", batch->written + batch->skipped + batch->failed,
                batch->items->len, item->scene, verdict);
    }
}

/* One table for all the scenes, in their order. It takes their own out of the outcomes. */
static char *join_tables(const Batch *batch)
{
    g_autoptr(JsonArray) rows = json_array_new();
    for (guint i = 0; i < batch->started; i++) {
        JsonNode *table = nadir_json_member(batch->outcomes[i], "table", JSON_TYPE_ARRAY);
        for (guint j = 0; j < nadir_json_length(table); j++)
            json_array_add_element(rows, json_node_copy(nadir_json_item(table, j)));
        json_object_remove_member(json_node_get_object(batch->outcomes[i]), "table");
    }
    return nadir_rows_to_csv(rows);
}

/* Takes the outcomes. */
static gboolean sum_up(const Batch *batch, GError **error)
{
    g_autofree char *table = join_tables(batch);
    g_autoptr(GString) failures = g_string_new(NULL);
    const char *backend = "cpu";
    JsonArray *scenes = json_array_new();
    for (guint i = 0; i < batch->started; i++) {
        JsonObject *outcome = json_node_get_object(batch->outcomes[i]);
        json_array_add_element(scenes, batch->outcomes[i]);
        backend = json_object_get_string_member_with_default(outcome, "backend", backend);
        if (json_object_has_member(outcome, "error"))
            g_string_append_printf(failures, "\n  %s",
                                   json_object_get_string_member(outcome, "scene"));
    }
    JsonObject *report = json_object_new();
    json_object_set_string_member(report, "backend", backend);
    json_object_set_array_member(report, "scenes", scenes);
    g_autoptr(JsonNode) root = nadir_json_wrap(report);
    g_autofree char *text = nadir_json_to_text(root, TRUE);

    const NadirJobOptions *options = batch->options;
    if (!options->quiet && !nadir_is_stdout(options->report) &&
        !nadir_is_stdout(options->saved_recipe) && !nadir_is_stdout(options->table)) {
        printf(_("Written: %d. Skipped: %d. Failed: %d.\n"), batch->written, batch->skipped,
               batch->failed);
        fflush(stdout);
    }
    return nadir_text_output_write(options->report, text, error) && nadir_console_check(error) &&
           (batch->written + batch->skipped == 0 ||
            nadir_text_output_write(options->table, table, error)) &&
           (batch->failed == 0 ||
            nadir_fail(error, NADIR_ERROR_SCENE, _("These scenes failed:%s"), failures->str));
}

/* A report or a recipe is written whatever becomes of the scenes, so this cannot wait for them. */
static gboolean check_companion(const Batch *batch, const char *path, GError **error)
{
    for (guint i = 0;
         path != NULL && g_file_test(path, G_FILE_TEST_IS_REGULAR) && i < batch->items->len; i++) {
        const char *scene = g_array_index(batch->items, NadirBatchItem, i).scene;
        g_autofree char *folder = g_path_get_dirname(path), *beside = g_path_get_dirname(scene);
        if (!nadir_is_same_file(folder, beside) && !nadir_is_same_file(folder, scene))
            continue;
        g_autoptr(NadirScene) opened = nadir_scene_open((const char *const[]){scene, NULL}, NULL);
        if (nadir_is_same_file(scene, path) ||
            (opened != NULL && nadir_scene_reads_file(opened, path)))
            return nadir_fail_input(path, error);
    }
    return nadir_text_output_check(path, error);
}

static gboolean prepare(Batch *batch, GError **error)
{
    const char *folder = batch->folder;
    const NadirJobOptions *options = batch->options;
    if (folder != NULL && (g_mkdir_with_parents(folder, 0777) != 0 || g_access(folder, W_OK) != 0))
        return nadir_fail_file(error, folder, _("It cannot be written: %s."), g_strerror(errno));
    if (nadir_is_same_path(options->report, options->recipe))
        return nadir_fail_input(options->report, error);
    batch->items = nadir_batch_items_new(options->scenes, folder != NULL ? folder : "");
    batch->outcomes = g_new0(JsonNode *, batch->items->len);

    g_autofree char *recipe = nadir_recipe_to_text(options->pipeline, TRUE);
    return check_companion(batch, options->report, error) &&
           check_companion(batch, options->table, error) &&
           check_companion(batch, options->saved_recipe, error) &&
           nadir_text_output_write(options->saved_recipe, recipe, error);
}

static gboolean run_batch(Batch *batch, GError **error)
{
    /* A back end that is missing is one failure, not one for each scene. */
    g_autoptr(NadirEngine) trial = nadir_engine_flags_start(&batch->options->engine, FALSE, error);
    NadirRanks *ranks = nadir_console_ranks();
    if (trial == NULL || (nadir_ranks_is_first(ranks) && !prepare(batch, error)) ||
        !nadir_ranks_share(ranks, &(NadirSharing){0}, error))
        return FALSE;
    g_clear_pointer(&trial, nadir_engine_unref);
    nadir_dispatch(ranks, &(NadirDispatch){next_task, work, conclude, batch});
    return !nadir_ranks_is_first(ranks) || sum_up(batch, error);
}

gboolean nadir_command_batch(char **arguments, GError **error)
{
    if (nadir_job_help_on_step(arguments))
        return TRUE;
    g_autofree char *folder = NULL;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &folder, N_("The folder to write into"),
         "FOLDER"},
        {0},
    };
    NadirUsage usage = {"SCENE... --recipe FILE -o FOLDER",
                        _("Applies a recipe to each scene. It goes on past a scene that fails, and "
                          "skips outputs that are finished."),
                        .entries = entries};
    g_auto(NadirJobOptions) options = {0};
    if (!nadir_job_options_parse(&options, arguments, usage, error))
        return FALSE;
    if (options.table != NULL && !nadir_is_stdout(options.table) &&
        !nadir_path_has_extension(options.table, "csv"))
        return nadir_fail(error, NADIR_ERROR_USAGE, _("The table of a batch must end in .csv."));
    if (folder != NULL ? *folder == '\0' : options.table == NULL)
        return nadir_fail(error, NADIR_ERROR_USAGE, _("Name the folder with -o."));
    if (options.recipe == NULL && options.pipeline->len == 0)
        return nadir_fail(error, NADIR_ERROR_USAGE, _("Name the recipe with --recipe."));

    Batch batch = {&options, folder};
    gboolean done = run_batch(&batch, error);
    g_clear_pointer(&batch.items, g_array_unref);
    g_free(batch.outcomes);
    return done;
}
