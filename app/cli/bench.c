/* Times the standard workloads through the engine that `run` and the window use. */
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/engine-options.h"
#include "core/number.h"
#include "engine/sweep.h"
#include "operations/pointwise.h"
#include "pipeline/plan.h"
#include "simulate/simulate.h"

#include <glib/gstdio.h>

enum {
    REPEATS = 5
};

static const size_t default_memory = (size_t)2 << 30;
static const NadirSimulation full_size = {8000, 7000, 1};

typedef struct {
    NadirEngine *engine;
    const NadirEngineFlags *flags;
    char *folder; /* temporary */
    char *scene_path;
    NadirScene *scene;
} Bench;

typedef struct {
    const char *name, *pipeline;
    gboolean (*run_once)(const Bench *bench, const char *pipeline, GError **error);
} Workload;

static gboolean drop_tile(int index, const NadirPlane *planes, gpointer data, GError **error)
{
    return TRUE;
}

static gboolean drop_strip(const NadirStrip *strip, gpointer data, GError **error)
{
    return TRUE;
}

/* Computes every output pixel. Only sources are cached, since the run is not live. */
static gboolean run_in_memory(const Bench *bench, const char *text, GError **error)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    g_autoptr(GPtrArray) pipeline = nadir_pipeline_new_from_text(text, error);
    NadirPlan *plan = nadir_plan_new(arena, &bench->scene, 1);
    if (pipeline == NULL || !nadir_plan_add_steps(plan, pipeline, error))
        return FALSE;

    NadirImage *image = nadir_image_copy(arena, plan->output);
    for (int i = 0; i < image->band_count; i++)
        if (image->signals[i].transfer.kind != NADIR_TRANSFER_NONE)
            image->signals[i] = nadir_signal_resolve(arena, image->signals[i], 0);

    g_auto(NadirRun) run = nadir_console_run(bench->engine, TRUE);
    NadirSweep sweep = {image->signals, image->band_count, .take_tile = drop_tile,
                        .take_strip = drop_strip};
    g_autofree NadirRect *tiles =
        nadir_tiles_new(nadir_grid_bounds(&image->grid), NADIR_TILE, &sweep.tile_count);
    sweep.tiles = tiles;
    return nadir_sweep(&run, &sweep, error);
}

/* Runs this program again, so that its start is part of the time. */
static gboolean run_as_process(const Bench *bench, const char *module, GError **error)
{
    g_autofree char *output = g_build_filename(bench->folder, "output.tif", NULL);
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add_many(command, "/proc/self/exe", "run", bench->scene_path, "-o", output,
                            "--quiet", "--backend", nadir_engine_backend_name(bench->engine), NULL);
    if (bench->flags->threads != NULL)
        g_strv_builder_add_many(command, "--threads", bench->flags->threads, NULL);
    g_strv_builder_add_many(command, "!", module, NULL);

    g_auto(GStrv) words = g_strv_builder_end(command);
    int status;
    gboolean done = g_spawn_sync(NULL, words, NULL, G_SPAWN_LEAVE_DESCRIPTORS_OPEN, NULL, NULL,
                                 NULL, NULL, &status, error) &&
                    g_spawn_check_wait_status(status, error);
    g_unlink(output);
    return done;
}

static const Workload workloads[] = {
    {"gain", "gain --gain 1.5 --offset -2", run_in_memory},
    {"terrain", "terrain", run_in_memory},
    {"clouds-file", "clouds", run_as_process},
};

/* The best of several runs, after one that brings the inputs into memory. */
static gboolean measure(const Bench *bench, const Workload *workload, double *seconds,
                        GError **error)
{
    *seconds = INFINITY;
    for (int i = 0; i <= REPEATS; i++) {
        gint64 start = g_get_monotonic_time();
        if (!workload->run_once(bench, workload->pipeline, error))
            return FALSE;
        if (i > 0)
            *seconds = MIN(*seconds, (double)(g_get_monotonic_time() - start) / 1e6);
    }
    return TRUE;
}

static gboolean prepare_scene(Bench *bench, GError **error)
{
    bench->folder = g_dir_make_tmp("nadir-bench-XXXXXX", error);
    if (bench->folder == NULL)
        return FALSE;
    if (bench->scene_path == NULL) {
        g_auto(NadirRun) run = nadir_console_run(bench->engine, FALSE);
        run.cpu_only = TRUE;
        bench->scene_path = g_strdup(bench->folder);
        if (!nadir_simulate_landsat(&run, full_size, bench->folder, error))
            return FALSE;
        nadir_console_clear_progress();
        nadir_engine_empty_caches(bench->engine);
    }
    bench->scene = nadir_scene_open((const char *const[]){bench->scene_path, NULL}, error);
    return bench->scene != NULL;
}

static void clear_bench(Bench *bench)
{
    g_autoptr(GDir) folder = bench->folder != NULL ? g_dir_open(bench->folder, 0, NULL) : NULL;
    for (const char *name; folder != NULL && (name = g_dir_read_name(folder)) != NULL;) {
        g_autofree char *path = g_build_filename(bench->folder, name, NULL);
        g_unlink(path);
    }
    if (folder != NULL)
        g_rmdir(bench->folder);
    g_clear_pointer(&bench->scene, nadir_scene_unref);
    g_clear_pointer(&bench->engine, nadir_engine_unref);
    g_free(bench->folder);
    g_free(bench->scene_path);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Bench, clear_bench)

static gboolean run_workloads(const Bench *bench, char **names, gboolean as_json, GError **error)
{
    g_autoptr(JsonObject) times = json_object_new();
    for (guint i = 0; i < G_N_ELEMENTS(workloads); i++) {
        double seconds;
        if (names[0] != NULL && !g_strv_contains((const char *const *)names, workloads[i].name))
            continue;
        if (!measure(bench, &workloads[i], &seconds, error))
            return FALSE;
        JsonObject *entry = json_object_new();
        json_object_set_double_member(entry, "seconds", seconds);
        json_object_set_object_member(times, workloads[i].name, entry);
        if (!as_json)
            printf("%-12s %s s\n", workloads[i].name, nadir_number_text(seconds).text);
    }
    if (nadir_engine_device_failure(bench->engine) != NULL)
        return nadir_fail(error, NADIR_ERROR_DEVICE, "%s",
                          nadir_engine_device_failure(bench->engine));

    g_autofree char *device = nadir_engine_describe(bench->engine);
    if (!as_json) {
        printf(_("on %s\n"), device);
        return TRUE;
    }
    JsonObject *json = json_object_new();
    json_object_set_string_member(json, "backend", nadir_engine_backend_name(bench->engine));
    json_object_set_string_member(json, "device", device);
    json_object_set_object_member(json, "workloads", g_steal_pointer(&times));
    nadir_console_print_json(nadir_json_wrap(json));
    return TRUE;
}

gboolean nadir_command_bench(char **arguments, GError **error)
{
    g_auto(NadirEngineFlags) flags;
    nadir_engine_flags_init(&flags, default_memory);
    g_auto(Bench) bench = {.flags = &flags};
    gboolean as_json = FALSE;
    const GOptionEntry entries[] = {
        {"scene", 0, 0, G_OPTION_ARG_FILENAME, &bench.scene_path,
         N_("The scene to use [a simulated one of 8000 × 7000]"), "FOLDER"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, N_("Print JSON"), NULL},
        {0},
    };
    g_autoptr(GString) known = g_string_new(NULL);
    for (guint i = 0; i < G_N_ELEMENTS(workloads); i++)
        g_string_append_printf(known, "%s%s", i > 0 ? " " : "", workloads[i].name);
    g_auto(GStrv) known_names = g_strsplit(known->str, " ", -1);
    g_autofree char *details = g_strdup_printf(_("The workloads are: %s."), known->str);
    NadirUsage usage = {"[WORKLOAD...]", _("Times the standard workloads."), details, entries,
                        flags.entries};

    g_auto(GStrv) names = nadir_parse_arguments(arguments, &usage, error);
    if (names == NULL || !nadir_engine_flags_parse(&flags, error))
        return FALSE;
    for (char **name = names; *name != NULL; name++)
        if (!g_strv_contains((const char *const *)known_names, *name))
            return nadir_fail(error, NADIR_ERROR_USAGE, _("There is no workload “%s”. %s"), *name,
                              details);

    bench.engine = nadir_engine_flags_start(&flags, TRUE, error);
    return bench.engine != NULL && prepare_scene(&bench, error) &&
           run_workloads(&bench, names, as_json, error);
}
