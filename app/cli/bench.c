/* Times the standard workloads through the engine that `run` and the window use. */
#include "base/number.h"
#include "cli/arguments.h"
#include "cli/bench-inputs.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/engine-options.h"
#include "engine/analysis.h"
#include "pipeline/plan.h"
#include "simulate/materials.h"
#include "source/products/scene-open.h"

#include <glib/gstdio.h>

enum {
    REPEATS = 5
};

static const size_t default_memory = (size_t)2 << 30;
static const NadirSimulation full_size = {.width = 8000, .height = 7000, .seed = 1};

typedef struct {
    NadirEngine *engine;
    const NadirEngineFlags *flags;
    char *folder; /* temporary */
    char *scene_path;
    NadirScene *scene;
} Bench;

typedef enum {
    EVERY_PIXEL,
    ANALYSES_ONLY,
    WHOLE_PROCESS, /* from the scene's files to an exported file */
} TimedWork;

typedef struct {
    const char *name;
    const char *preparation; /* steps that make the inputs from the scene, and are not timed */
    const char *steps;
    TimedWork timed_work;
    gboolean takes_floats;
    int side;            /* of the square that it takes from the scene; 0 for all of it */
    gboolean takes_cube; /* the default simulated one, instead of the scene */
    gboolean has_gaps;   /* as Landsat 7 has had since 2003 */
} Workload;

static const Workload workloads[] = {
    {"gain", NULL, "gain --gain 1.5 --offset -2"},
    {"terrain", NULL, "terrain --clouds acca-2000 --shadows ignore"},
    /* The convolution makes no use of the symmetry of a Wiener kernel. */
    {"deconvolve", "select --bands 1,2,3", "deconvolve --size 11", .takes_floats = TRUE},
    {"denoise", "select --bands 1,2,3",
     "denoise --wavelet db4 --levels 4 --threshold 5 --mode soft", .takes_floats = TRUE},
    {"restore", "select --bands 4", "restore --iterations 10", .takes_floats = TRUE, .side = 4096},
    {"deconvolve-gaps", "select --bands 1,2,3", "deconvolve --size 11", .takes_floats = TRUE,
     .has_gaps = TRUE},
    {"restore-gaps", "select --bands 4", "restore --iterations 10", .takes_floats = TRUE,
     .side = 4096, .has_gaps = TRUE},
    {"coregister", "select --bands 3,2", "coregister", ANALYSES_ONLY, .takes_floats = TRUE},
    /* The search, without the class map. */
    {"targets", "calibrate", "targets --count 30", ANALYSES_ONLY, .takes_floats = TRUE,
     .takes_cube = TRUE},
    {"targets-16bit", NULL, "targets --count 30", ANALYSES_ONLY, .takes_cube = TRUE},
    {"clouds-file", NULL, "clouds --method acca-2000", WHOLE_PROCESS},
};

/* `input` stands in for the scene, unless it is NULL. */
static const NadirImage *apply_steps(const Bench *bench, NadirArena *arena, const NadirImage *input,
                                     const char *steps, GError **error)
{
    NadirPlan *plan = nadir_plan_new(arena, &bench->scene, 1);
    if (input != NULL)
        plan->output = input;
    if (steps == NULL)
        return plan->output;
    g_autoptr(GPtrArray) pipeline = nadir_pipeline_new_from_text(steps, error);
    if (pipeline == NULL || !nadir_plan_add_steps(plan, pipeline, error))
        return NULL;
    return plan->output;
}

static const NadirImage *hold_inputs(const Bench *bench, const Workload *workload,
                                     NadirArena *arena, GError **error)
{
    const NadirImage *image = apply_steps(bench, arena, NULL, workload->preparation, error);
    if (image == NULL)
        return NULL;
    if (workload->has_gaps)
        image = nadir_bench_cut_gaps(arena, image);
    NadirRect area = nadir_grid_bounds(&image->grid);
    if (workload->side > 0)
        area = nadir_rect_intersect(area, (NadirRect){0, 0, workload->side, workload->side});
    g_auto(NadirRun) run = nadir_console_run(bench->engine, TRUE);
    run.cpu_only = TRUE;
    return nadir_bench_hold(&run, arena, image, area, workload->takes_floats, error);
}

/* Leaves the inputs, and nothing else, in the memory of the back end. */
static gboolean reload_inputs(const Bench *bench, const NadirImage *inputs, GError **error)
{
    g_auto(NadirRun) run = nadir_console_run(bench->engine, TRUE);
    nadir_engine_empty_caches(bench->engine);
    return nadir_bench_compute(&run, inputs, error);
}

static gboolean run_in_memory(const Bench *bench, const Workload *workload,
                              const NadirImage *inputs, GError **error)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    g_auto(NadirRun) run = nadir_console_run(bench->engine, TRUE);
    const NadirImage *output = apply_steps(bench, arena, inputs, workload->steps, error);
    if (output == NULL)
        return FALSE;
    return workload->timed_work == ANALYSES_ONLY
               ? nadir_run_prepare(&run, output->signals, output->band_count, error)
               : nadir_bench_compute(&run, output, error);
}

/* Runs this program again, so that its start is part of the time. */
static gboolean run_as_process(const Bench *bench, const char *steps, GError **error)
{
    g_autofree char *output = g_build_filename(bench->folder, "output.tif", NULL);
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add_many(command, "/proc/self/exe", "run", bench->scene_path, "-o", output,
                            "--quiet", "--backend", nadir_engine_backend_name(bench->engine), NULL);
    if (bench->flags->threads != NULL)
        g_strv_builder_add_many(command, "--threads", bench->flags->threads, NULL);
    g_auto(GStrv) step_words = g_strsplit(steps, " ", -1);
    g_strv_builder_add(command, "!");
    g_strv_builder_addv(command, (const char **)step_words);

    g_auto(GStrv) words = g_strv_builder_end(command);
    int status;
    gboolean done = g_spawn_sync(NULL, words, NULL, G_SPAWN_LEAVE_DESCRIPTORS_OPEN, NULL, NULL,
                                 NULL, NULL, &status, error) &&
                    g_spawn_check_wait_status(status, error);
    g_unlink(output);
    return done;
}

/* The best of several runs, after one that warms up. */
static gboolean measure(const Bench *bench, const Workload *workload, double *seconds,
                        GError **error)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    gboolean in_memory = workload->timed_work != WHOLE_PROCESS;
    const NadirImage *inputs = NULL;
    if (in_memory) {
        inputs = hold_inputs(bench, workload, arena, error);
        if (inputs == NULL)
            return FALSE;
    }

    *seconds = INFINITY;
    for (int i = 0; i <= REPEATS; i++) {
        if (in_memory && !reload_inputs(bench, inputs, error))
            return FALSE;
        gint64 start = g_get_monotonic_time();
        gboolean done = in_memory ? run_in_memory(bench, workload, inputs, error)
                                  : run_as_process(bench, workload->steps, error);
        if (!done)
            return FALSE;
        if (i > 0)
            *seconds = MIN(*seconds, (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC);
    }
    nadir_engine_empty_caches(bench->engine);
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

static gboolean measure_on_cube(const Bench *bench, const Workload *workload, double *seconds,
                                GError **error)
{
    g_autoptr(NadirScene) cube = nadir_scene_new("envi");
    cube->image = nadir_materials_new(cube->arena, &NADIR_DEFAULT_CUBE, NULL)->cube;
    return measure(&(Bench){.engine = bench->engine, .flags = bench->flags, .scene = cube},
                   workload, seconds, error);
}

static gboolean measure_on_scene(Bench *bench, const Workload *workload, double *seconds,
                                 GError **error)
{
    return (bench->scene != NULL || prepare_scene(bench, error)) &&
           measure(bench, workload, seconds, error);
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

static gboolean run_workloads(Bench *bench, char **names, gboolean as_json, GError **error)
{
    const char *earlier_failure = nadir_engine_device_failure(bench->engine);
    if (earlier_failure != NULL)
        nadir_console_print(_("warning"), earlier_failure);

    g_autoptr(JsonObject) times = json_object_new();
    for (guint i = 0; i < G_N_ELEMENTS(workloads); i++) {
        double seconds;
        if (names[0] != NULL && !g_strv_contains((const char *const *)names, workloads[i].name))
            continue;
        gboolean done = workloads[i].takes_cube
                            ? measure_on_cube(bench, &workloads[i], &seconds, error)
                            : measure_on_scene(bench, &workloads[i], &seconds, error);
        if (!done)
            return FALSE;
        JsonObject *entry = json_object_new();
        json_object_set_double_member(entry, "seconds", seconds);
        json_object_set_object_member(times, workloads[i].name, entry);
        if (!as_json)
            printf("%-12s %s s\n", workloads[i].name, nadir_number_text(seconds).text);
    }
    if (earlier_failure == NULL && nadir_engine_device_failure(bench->engine) != NULL)
        return nadir_fail(error, NADIR_ERROR_DEVICE, "%s",
                          nadir_engine_device_failure(bench->engine));

    g_autofree char *device = nadir_engine_describe(bench->engine);
    g_autofree char *cpu_reason = nadir_engine_explain_cpu(bench->engine);
    if (!as_json) {
        printf(_("on %s\n"), device);
        if (cpu_reason != NULL)
            puts(cpu_reason);
        return TRUE;
    }
    JsonObject *json = json_object_new();
    json_object_set_string_member(json, "backend", nadir_engine_backend_name(bench->engine));
    json_object_set_string_member(json, "device", device);
    json_object_set_string_member(json, "cpu_reason", cpu_reason);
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
    NadirUsage usage = {.operands = "[WORKLOAD...]",
                        .summary = _("Times the standard workloads."),
                        .details = details,
                        .entries = entries,
                        .more_entries = flags.entries};

    g_auto(GStrv) names = nadir_parse_arguments(arguments, &usage, error);
    if (names == NULL || !nadir_engine_flags_parse(&flags, error))
        return FALSE;
    for (char **name = names; *name != NULL; name++)
        if (!g_strv_contains((const char *const *)known_names, *name))
            return nadir_fail(error, NADIR_ERROR_USAGE, _("There is no workload “%s”. %s"), *name,
                              details);

    bench.engine = nadir_engine_flags_start(&flags, TRUE, error);
    return bench.engine != NULL && run_workloads(&bench, names, as_json, error);
}
