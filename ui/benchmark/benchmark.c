#include "ui/benchmark/benchmark.h"

#include "base/json.h"
#include "ui/benchmark/modules.h"
#include "ui/benchmark/trials.h"
#include "ui/model/timeline.h"

#include <sys/resource.h>

typedef struct {
    NadirBenchmarkKind kind;
    NadirTimer *timer;
    int *exit_status;
} Benchmark;

static void add_device(JsonObject *report, const NadirWorkspace *workspace)
{
    NadirEngine *engine = nadir_document_engine(workspace->document);
    g_autofree char *device = nadir_engine_describe(engine);
    g_autofree char *cpu_reason = nadir_engine_explain_cpu(engine);
    json_object_set_string_member(report, "backend", nadir_engine_backend_name(engine));
    json_object_set_string_member(report, "device", device);
    json_object_set_string_member(report, "cpu_reason", cpu_reason);
    json_object_set_boolean_member(report, "interop",
                                   nadir_presenter_status(workspace->presenter)->uses_interop);
}

static int peak_memory_mib(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    return (int)(usage.ru_maxrss / 1024);
}

/* The exact composite of a series is not waited for. */
static gboolean fill_report(const Benchmark *benchmark, JsonObject *report, GError **error)
{
    NadirTimer *timer = benchmark->timer;
    if (!nadir_timer_wait(timer, NADIR_WAIT_FOR_PICTURE, error))
        return FALSE;
    json_object_set_double_member(report, "first_picture_ms", nadir_timer_read(timer).preview_ms);
    const gboolean is_series =
        nadir_timeline_series(nadir_workspace_frame(timer->workspace)) != NULL;
    if (!is_series && !nadir_timer_wait(timer, NADIR_WAIT_FOR_ALL, error))
        return FALSE;

    gboolean is_timed;
    if (benchmark->kind == NADIR_BENCHMARK_MODULES)
        is_timed = nadir_time_modules(timer, report, error);
    else if (is_series)
        is_timed = nadir_time_scrubbing(timer, report, error);
    else
        is_timed = nadir_time_trials(timer, report, error);
    if (!is_timed)
        return FALSE;
    json_object_set_double_member(report, "longest_stall_ms", timer->longest_stall_ms);
    json_object_set_int_member(report, "peak_memory_mib", peak_memory_mib());
    add_device(report, timer->workspace);
    return TRUE;
}

static void run(gpointer data)
{
    g_autofree Benchmark *benchmark = data;
    g_autoptr(NadirWindow) window = benchmark->timer->window;
    nadir_timer_watch_main_loop(benchmark->timer);

    g_autoptr(JsonNode) report = json_node_new(JSON_NODE_OBJECT);
    json_node_take_object(report, json_object_new());
    g_autoptr(GError) error = NULL;
    if (fill_report(benchmark, json_node_get_object(report), &error)) {
        g_autofree char *text = nadir_json_to_text(report, TRUE);
        g_print("%s\n", text);
    } else {
        g_printerr("nadir: %s\n", error->message);
        *benchmark->exit_status = EXIT_FAILURE;
    }
    gtk_window_destroy(GTK_WINDOW(window));
}

void nadir_benchmark_start(NadirWindow *window, NadirBenchmarkKind kind,
                           const NadirBackgroundTask *device_search, int *status)
{
    Benchmark *benchmark = g_new(Benchmark, 1);
    *benchmark = (Benchmark){.kind = kind,
                             .timer = nadir_timer_set_up(g_object_ref(window), device_search),
                             .exit_status = status};
    g_idle_add_once(run, benchmark);
}
