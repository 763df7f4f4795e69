#include "cli/commands.h"
#include "cli/console.h"
#include "cli/engine-options.h"
#include "core/number.h"
#include "export/export.h"
#include "pipeline/plan.h"
#include "pipeline/recipe.h"

static const size_t default_memory = (size_t)256 << 20;

/* Below this, starting CUDA takes about as long as the CPU needs for the whole job. */
static const double least_gpu_pixels = 16e6;

typedef struct {
    char **scenes;
    char *output, *recipe, *saved_recipe, *report;
    char *window, *type, *compression;
    gboolean overwrite, quiet;
    NadirEngineFlags engine;

    GPtrArray *pipeline;
    NadirExport export;
    NadirSampleType sample_type;
} Job;

static void clear_job(Job *job)
{
    char *strings[] = {job->output, job->recipe, job->saved_recipe, job->report,
                       job->window, job->type,   job->compression};
    for (guint i = 0; i < G_N_ELEMENTS(strings); i++)
        g_free(strings[i]);
    g_strfreev(job->scenes);
    nadir_engine_flags_clear(&job->engine);
    g_ptr_array_unref(job->pipeline);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Job, clear_job)

static gboolean parse_options(Job *job, char **arguments, GError **error)
{
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &job->output, N_("The GeoTIFF to write"), "FILE"},
        {"recipe", 0, 0, G_OPTION_ARG_FILENAME, &job->recipe,
         N_("Steps to run before those given here"), "FILE"},
        {"save-recipe", 0, 0, G_OPTION_ARG_FILENAME, &job->saved_recipe,
         N_("Save all the steps as a recipe"), "FILE"},
        {"report", 0, 0, G_OPTION_ARG_FILENAME, &job->report,
         N_("Save times and results as JSON; - prints them"), "FILE"},
        {"window", 0, 0, G_OPTION_ARG_STRING, &job->window,
         N_("Write only this rectangle of the result"), "X,Y,W,H"},
        {"type", 0, 0, G_OPTION_ARG_STRING, &job->type, N_("The type of the output's values"),
         "float32|uint8|uint16|int16"},
        {"compress", 0, 0, G_OPTION_ARG_STRING, &job->compression, N_("The compression [deflate]"),
         "deflate|zstd|none"},
        {"overwrite", 0, 0, G_OPTION_ARG_NONE, &job->overwrite, N_("Replace an existing output"),
         NULL},
        {"quiet", 'q', 0, G_OPTION_ARG_NONE, &job->quiet, N_("Print only warnings and errors"),
         NULL},
        {0},
    };
    g_autofree char *modules = nadir_describe_modules();
    g_autofree char *details =
        g_strdup_printf("%s\n%s\n%s", _("Modules:"), modules,
                        _("“nadir-cli modules NAME” gives a module's parameters."));
    NadirUsage usage = {"SCENE... -o OUT.tif [! MODULE [--parameter VALUE]...]...",
                        _("Applies steps, joined by “!”, to a scene. Without steps it converts the "
                          "scene, keeping its stored values."),
                        details, entries, job->engine.entries};
    job->scenes = nadir_parse_arguments(arguments, &usage, error);
    return job->scenes != NULL;
}

static gboolean parse_window(const char *text, NadirRect *window, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, ",", -1);
    int numbers[4] = {0};
    gboolean valid = g_strv_length(parts) == 4;
    for (int i = 0; valid && i < 4; i++)
        valid =
            nadir_parse_integer("", g_strstrip(parts[i]), i / 2, NADIR_MAX_SIDE, &numbers[i], NULL);
    *window = (NadirRect){numbers[0], numbers[1], numbers[2], numbers[3]};
    return valid ||
           nadir_fail(error, NADIR_ERROR_USAGE,
                      _("--window must be X,Y,WIDTH,HEIGHT in whole pixels, not “%s”."), text);
}

static gboolean parse_values(Job *job, GError **error)
{
    static const NadirSampleType types[] = {NADIR_FLOAT32, NADIR_UINT8, NADIR_UINT16, NADIR_INT16};
    int type = 0, compression = NADIR_COMPRESS_DEFLATE;
    if (job->scenes[0] == NULL)
        return nadir_fail(error, NADIR_ERROR_USAGE, _("Name a scene."));
    if (job->output == NULL)
        return nadir_fail(error, NADIR_ERROR_USAGE, _("Name the output with -o, before any “!”."));
    if (!nadir_engine_flags_parse(&job->engine, error) ||
        !nadir_parse_word("type", job->type, "float32|uint8|uint16|int16", &type, error) ||
        !nadir_parse_word("compress", job->compression, "deflate|zstd|none", &compression, error))
        return FALSE;

    job->sample_type = types[type];
    job->export.type = job->type != NULL ? &job->sample_type : NULL;
    job->export.compression = compression;
    return job->window == NULL || parse_window(job->window, &job->export.area, error);
}

/* Gives TRUE if it has answered a --help among the steps. */
static gboolean help_on_step(char **steps)
{
    const NadirModule *module = NULL;
    for (; *steps != NULL; steps++) {
        if (g_str_equal(*steps, "!") && steps[1] != NULL)
            module = nadir_module_find(steps[1], NULL);
        if (module != NULL && g_str_equal(*steps, "--help")) {
            nadir_print_module_help(module);
            return TRUE;
        }
    }
    return FALSE;
}

static gboolean is_same_path(const char *a, const char *b)
{
    if (a == NULL || b == NULL)
        return FALSE;
    g_autofree char *first = g_canonicalize_filename(a, NULL);
    g_autofree char *second = g_canonicalize_filename(b, NULL);
    return g_str_equal(first, second) || nadir_is_same_file(a, b);
}

static gboolean check_targets(const Job *job, const NadirScene *scene, const NadirPlan *plan,
                              GError **error)
{
    const char *targets[] = {job->output, job->report, job->saved_recipe};
    for (guint i = 0; i < G_N_ELEMENTS(targets); i++) {
        const char *path = targets[i];
        if (path == NULL)
            continue;
        if (nadir_scene_reads_file(scene, path) || nadir_plan_reads_file(plan, path) ||
            (path != job->saved_recipe && is_same_path(path, job->recipe)))
            return nadir_fail_file(error, path,
                                   _("It is one of the inputs, so it is never replaced."));
        if (is_same_path(path, targets[(i + 1) % G_N_ELEMENTS(targets)]))
            return nadir_fail(error, NADIR_ERROR_USAGE, _("%s is named for two outputs."), path);
    }
    if (!job->overwrite && g_file_test(job->output, G_FILE_TEST_EXISTS))
        return nadir_fail_file(error, job->output, _("It exists. Add --overwrite to replace it."));
    return TRUE;
}

static gboolean check_window(NadirRect window, const NadirGrid *grid, GError **error)
{
    return (nadir_rect_right(window) <= grid->width && nadir_rect_bottom(window) <= grid->height) ||
           nadir_fail(error, NADIR_ERROR_SCENE,
                      _("The window reaches outside the scene, which is %d × %d pixels."),
                      grid->width, grid->height);
}

static void print_value(JsonNode *node)
{
    if (json_node_get_value_type(node) == G_TYPE_DOUBLE) {
        fputs(nadir_number_text(round(json_node_get_double(node) * 1e6) / 1e6).text, stdout);
        return;
    }
    g_autofree char *text = json_to_string(node, FALSE);
    fputs(text, stdout);
}

static void print_field(JsonObject *object, const char *name, JsonNode *node, gpointer unused)
{
    printf("  %s ", name);
    print_value(node);
}

/* A line for each number of a result, and one for each item of a list in it. */
static void print_result(JsonObject *result, const char *name, JsonNode *node, gpointer module)
{
    JsonArray *list = JSON_NODE_HOLDS_ARRAY(node) ? json_node_get_array(node) : NULL;
    for (guint i = 0; i < (list != NULL ? json_array_get_length(list) : 1); i++) {
        JsonNode *item = list != NULL ? json_array_get_element(list, i) : node;
        printf("%s:", (const char *)module);
        if (JSON_NODE_HOLDS_OBJECT(item))
            json_object_foreach_member(json_node_get_object(item), print_field, NULL);
        else
            print_field(result, name, item, NULL);
        putchar('\n');
    }
}

static gboolean write_text(const char *path, const char *text, GError **error)
{
    g_autofree char *line = g_strconcat(text, "\n", NULL);
    if (g_str_equal(path, "-") || g_str_equal(path, "/dev/stdout"))
        return fputs(line, stdout) >= 0 || nadir_fail_file(error, path, _("It cannot be written."));
    g_autoptr(GFile) file = g_file_new_for_path(path);
    return g_file_replace_contents(file, line, strlen(line), NULL, FALSE, 0, NULL, NULL, error);
}

static gboolean write_companions(const Job *job, NadirEngine *engine, JsonArray *steps,
                                 GError **error)
{
    JsonObject *report = json_object_new();
    json_object_set_string_member(report, "backend", nadir_engine_backend_name(engine));
    json_object_set_array_member(report, "steps", json_array_ref(steps));
    g_autoptr(JsonNode) root = nadir_json_wrap(report);
    g_autofree char *text = json_to_string(root, TRUE);
    g_autofree char *recipe = nadir_recipe_to_text(job->pipeline, TRUE);
    return (job->report == NULL || write_text(job->report, text, error)) &&
           (job->saved_recipe == NULL || write_text(job->saved_recipe, recipe, error));
}

static void tell_outcome(const Job *job, NadirEngine *engine, JsonArray *steps)
{
    if (nadir_engine_device_failure(engine) != NULL)
        nadir_console_say(_("warning"), nadir_engine_device_failure(engine));
    if (job->export.misfits > 0) {
        g_autofree char *message =
            g_strdup_printf(_("%lld values did not fit %s beside its nodata value, and became the "
                              "nearest that does."),
                            (long long)job->export.misfits, nadir_sample_name(job->sample_type));
        nadir_console_say(_("warning"), message);
    }
    gboolean prints_report =
        g_strcmp0(job->report, "-") == 0 || g_strcmp0(job->report, "/dev/stdout") == 0;
    for (guint i = 0; !job->quiet && !prints_report && i < json_array_get_length(steps); i++) {
        JsonObject *step = json_array_get_object_element(steps, i);
        json_object_foreach_member(json_object_get_object_member(step, "result"), print_result,
                                   (gpointer)json_object_get_string_member(step, "module"));
    }
}

static gboolean execute(Job *job, const NadirPlan *plan, GError **error)
{
    const NadirGrid *grid = &plan->output->grid;
    gboolean worth_a_gpu =
        plan->steps->len > 0 && (double)grid->width * grid->height >= least_gpu_pixels;
    g_autoptr(NadirEngine) engine = nadir_engine_flags_start(&job->engine, worth_a_gpu, error);
    if (engine == NULL)
        return FALSE;

    g_auto(NadirRun) run = nadir_console_run(engine, job->quiet);
    g_autofree char *recipe = nadir_recipe_to_text(plan->steps, FALSE);
    job->export.image = plan->output;
    job->export.recipe = recipe;
    g_autoptr(NadirStagedFile) file = nadir_export_write(&run, &job->export, job->output, error);
    g_autoptr(JsonArray) steps =
        file != NULL ? nadir_plan_report(plan, &run, job->export.area, error) : NULL;
    nadir_console_clear_progress();
    if (steps == NULL || !write_companions(job, engine, steps, error) ||
        !nadir_export_commit(file, error))
        return FALSE;
    tell_outcome(job, engine, steps);
    return TRUE;
}

gboolean nadir_command_run(char **arguments, GError **error)
{
    guint option_count = 0;
    while (arguments[option_count] != NULL && !g_str_equal(arguments[option_count], "!"))
        option_count++;
    char **steps = arguments + option_count;
    g_autofree char **options = g_memdup2(arguments, (option_count + 1) * sizeof *arguments);
    options[option_count] = NULL;
    if (help_on_step(steps))
        return TRUE;

    g_auto(Job) job = {.pipeline = nadir_pipeline_new()};
    nadir_engine_flags_init(&job.engine, default_memory);
    if (!parse_options(&job, options, error) || !parse_values(&job, error) ||
        (job.recipe != NULL && !nadir_recipe_load(job.pipeline, job.recipe, error)) ||
        (*steps != NULL &&
         !nadir_pipeline_parse(job.pipeline, (const char *const *)steps + 1, error)))
        return FALSE;

    g_autoptr(NadirScene) scene = nadir_scene_open((const char *const *)job.scenes, error);
    if (scene == NULL)
        return FALSE;
    nadir_console_warn_all(scene->notes);
    g_autoptr(NadirArena) arena = nadir_arena_new();
    NadirPlan *plan = nadir_plan_new(arena, &scene, 1);
    if (!nadir_plan_add_steps(plan, job.pipeline, error))
        return FALSE;
    nadir_console_warn_all(plan->notes);
    return check_targets(&job, scene, plan, error) &&
           check_window(job.export.area, &plan->output->grid, error) && execute(&job, plan, error);
}
