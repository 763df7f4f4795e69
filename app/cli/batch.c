/* `nadir-cli batch`. The first rank lists the scenes, reports each as it ends, and writes the
 * summary. A task is a GVariant in text form, since paths need not be UTF-8. */
#include "base/json.h"
#include "cli/batch-scene.h"
#include "cli/batch-summary.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "engine/mpi/dispatch.h"

#include <errno.h>
#include <glib/gstdio.h>

typedef struct {
    const NadirJobOptions *options;
    const char *folder; /* or NULL if only the table is wanted */

    /* On the first rank. */
    GArray *items;
    NadirBatchSummary *summary;
    guint started;
    gboolean *has_failed; /* for each item */
    int written, skipped, failed;
    gboolean used_gpu;
} Batch;

static char *run_task(const char *task, gpointer data)
{
    const Batch *batch = data;
    g_autoptr(GVariant) parsed = g_variant_parse(NULL, task, NULL, NULL, NULL);
    const char *scene, *output;
    int index;
    g_variant_get(parsed, "(i^&ay^&ay)", &index, &scene, &output);
    return nadir_batch_process_scene(batch->options, index, scene,
                                     batch->folder != NULL ? output : NULL);
}

static char *next_task(gpointer data)
{
    Batch *batch = data;
    if (batch->started == batch->items->len || !nadir_console_check(NULL))
        return NULL;
    const NadirBatchItem *item = &g_array_index(batch->items, NadirBatchItem, batch->started);
    g_autoptr(GVariant) task =
        g_variant_ref_sink(g_variant_new("(i^ay^ay)", batch->started, item->scene, item->output));
    batch->started++;
    return g_variant_print(task, TRUE);
}

/* A message about the scene's own file begins with its name already. */
static void print_scene_message(const char *kind, const char *scene, const char *message)
{
    g_autofree char *name = g_filename_display_basename(scene);
    g_autofree char *prefix = g_strconcat(name, ": ", NULL);
    if (g_str_has_prefix(message, prefix))
        message += strlen(prefix);
    g_autofree char *line = g_strconcat(scene, ": ", message, NULL);
    nadir_console_print(kind, line);
}

/* Counts the outcome, and gives a word for it. */
static const char *count_outcome(Batch *batch, guint index, JsonNode *outcome)
{
    const NadirBatchItem *item = &g_array_index(batch->items, NadirBatchItem, index);
    if (nadir_json_text(outcome, "error") != NULL) {
        print_scene_message(_("error"), item->label, nadir_json_text(outcome, "error"));
        batch->has_failed[index] = TRUE;
        batch->failed++;
        return _("failed");
    }
    if (g_str_equal(nadir_json_text(outcome, "status"), "skipped")) {
        batch->skipped++;
        return _("skipped, since it is finished");
    }
    batch->written++;
    batch->used_gpu |= g_str_equal(nadir_json_text(outcome, "backend"), "cuda");
    if (batch->folder == NULL)
        return _("measured");
    nadir_batch_item_claim(item);
    return item->output;
}

static void take_outcome(const char *text, gpointer data)
{
    Batch *batch = data;
    const char *entry_start = strchr(text, NADIR_OUTCOME_SEPARATOR) + 1;
    const char *rows = strchr(entry_start, NADIR_OUTCOME_SEPARATOR) + 1;
    g_autofree char *head = g_strndup(text, entry_start - 1 - text);
    g_autofree char *entry = g_strndup(entry_start, rows - 1 - entry_start);
    g_autoptr(JsonNode) outcome = json_from_string(head, NULL);
    guint index = (guint)nadir_json_number_in(outcome, "index", 0);
    JsonNode *columns = nadir_json_member(outcome, "columns", JSON_TYPE_ARRAY);
    nadir_batch_summary_add(batch->summary, index, g_strchomp(entry),
                            columns != NULL ? json_node_get_array(columns) : NULL, rows);

    const char *scene = g_array_index(batch->items, NadirBatchItem, index).label;
    JsonNode *warnings = nadir_json_member(outcome, "warnings", JSON_TYPE_ARRAY);
    for (guint i = 0; i < nadir_json_length(warnings); i++)
        print_scene_message(_("warning"), scene,
                            json_node_get_string(nadir_json_item(warnings, i)));
    const char *status = count_outcome(batch, index, outcome);
    if (!batch->options->quiet) {
        nadir_console_clear_progress();
        fprintf(stderr, "[%d/%u] %s: %s\n", batch->written + batch->skipped + batch->failed,
                batch->items->len, scene, status);
    }
}

static gboolean fail_with_scenes(const Batch *batch, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < batch->started; i++)
        if (batch->has_failed[i])
            g_string_append_printf(names, "\n  %s",
                                   g_array_index(batch->items, NadirBatchItem, i).label);
    return nadir_fail(error, NADIR_ERROR_SCENE, _("These scenes failed:%s"), names->str);
}

static gboolean write_summary(const Batch *batch, GError **error)
{
    const NadirJobOptions *options = batch->options;
    if (!options->quiet && !nadir_path_is_stdout(options->report) &&
        !nadir_path_is_stdout(options->saved_recipe) && !nadir_path_is_stdout(options->table)) {
        printf(_("Written: %d. Skipped: %d. Failed: %d.\n"), batch->written, batch->skipped,
               batch->failed);
        fflush(stdout);
    }
    if (!nadir_batch_summary_write_report(batch->summary, batch->started,
                                          batch->used_gpu ? "cuda" : "cpu", error) ||
        !nadir_console_check(error))
        return FALSE;
    if (batch->written + batch->skipped > 0 &&
        !nadir_batch_summary_write_table(batch->summary, batch->started, error))
        return FALSE;
    if (batch->failed == 0)
        return TRUE;
    return fail_with_scenes(batch, error);
}

static gboolean prepare(Batch *batch, GError **error)
{
    const char *folder = batch->folder;
    const NadirJobOptions *options = batch->options;
    if (folder != NULL && (g_mkdir_with_parents(folder, 0777) != 0 || g_access(folder, W_OK) != 0))
        return nadir_fail_file(error, folder, _("It cannot be written: %s."), g_strerror(errno));
    gboolean joins = nadir_pipeline_find_joining(options->pipeline) != NULL;
    batch->items = nadir_batch_items_new(options->scenes, folder != NULL ? folder : "", joins);
    batch->has_failed = g_new0(gboolean, batch->items->len);
    batch->summary = nadir_batch_summary_new(options, batch->items, error);
    return batch->summary != NULL;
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
    nadir_dispatch(
        ranks, &(NadirDispatch){
                   .next = next_task, .work = run_task, .conclude = take_outcome, .data = batch});
    return !nadir_ranks_is_first(ranks) || write_summary(batch, error);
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
    NadirUsage usage = {
        .operands = "SCENE... --recipe FILE -o FOLDER",
        .summary = _("Applies a recipe to each scene. It goes on past a scene that fails, and "
                     "skips outputs that are finished."),
        .entries = entries};
    g_auto(NadirJobOptions) options = {0};
    if (!nadir_job_options_parse(&options, arguments, usage, error))
        return FALSE;
    if (options.table != NULL && !nadir_path_is_stream(options.table) &&
        !nadir_path_has_extension(options.table, "csv"))
        return nadir_fail(error, NADIR_ERROR_USAGE, _("The table of a batch must end in .csv."));
    gboolean has_output = folder != NULL ? *folder != '\0' : options.table != NULL;
    if (!has_output)
        return nadir_fail(error, NADIR_ERROR_USAGE, _("Name the folder with -o."));
    if (options.recipe == NULL && options.pipeline->len == 0)
        return nadir_fail(error, NADIR_ERROR_USAGE, _("Name the recipe with --recipe."));

    Batch batch = {.options = &options, .folder = folder};
    gboolean done = run_batch(&batch, error);
    g_clear_pointer(&batch.items, g_array_unref);
    g_clear_pointer(&batch.summary, nadir_batch_summary_free);
    g_free(batch.has_failed);
    return done;
}
