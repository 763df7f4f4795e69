#include "ui/window/benchmark.h"

#include "base/json.h"
#include "base/number.h"
#include "ui/controls/slider.h"
#include "ui/model/timeline.h"
#include "ui/panels/pipeline-panel.h"
#include "ui/presets/presets.h"

enum {
    MAX_MOVES = 8,
    TICK_MILLISECONDS = 20,
};

/* A control to work, with only its own step and calibration switched on. */
typedef struct {
    const char *name, *module, *parameter;
    NadirView view;
    double from, to;       /* positions on the slider, from 0 to 1 */
    const char *threshold; /* instead of the automatic one, which takes a pass over the scene */
    const char *clouds;    /* the terrain view's method, instead of the one it starts from */
} Trial;

static const Trial trials[] = {
    {"gain", "gain", "gain", NADIR_VIEW_NATURAL, 0.52, 0.66},
    {"offset", "gain", "offset", NADIR_VIEW_NATURAL, 0.52, 0.66},
    {"wavelet-threshold", "denoise", "threshold", NADIR_VIEW_NATURAL, 0.15, 0.8},
    {"correlation-threshold", "coregister", "threshold", NADIR_VIEW_NATURAL, 0.5, 0.85},
    {"wavelet-family", "denoise", "wavelet", NADIR_VIEW_TERRAIN, .clouds = "acca-2000"},
    {"wavelet-family-set-threshold", "denoise", "wavelet", NADIR_VIEW_TERRAIN, .threshold = "0.01",
     .clouds = "acca-2000"},
    {"wavelet-family-with-shadows", "denoise", "wavelet", NADIR_VIEW_TERRAIN, .threshold = "0.01"},
    {"shadow", "clouds", "shadow", NADIR_VIEW_CLOUDS, 0.3, 0.6},
    {"one-more-target", "targets", "count", NADIR_VIEW_TARGETS},
    {"stroke", "classify", NULL, NADIR_VIEW_BANDS},
};

enum {
    FIRST_STROKES = 20, /* of 250 pixels each */
    STROKES = FIRST_STROKES + 2 * MAX_MOVES,
    PAINTED_CLASSES = 5,
};

typedef struct {
    NadirWindow *window;
    const NadirWorkspace *workspace;
    const NadirBackgroundTask *device_search;
    int *exit_status;
    int moves;         /* of each slider, at each zoom */
    gint64 started_at; /* of the program, or of the current move */

    /* These time the main loop's iterations, without the drawing. */
    GPollFunc poll;
    gint64 woken_at, drawing_since, longest_stall;
    gint64 complete_at, exact_at;
    int classes[STROKES];
    gboolean stops_at_first_picture; /* and does not wait for the exact one */
} Benchmark;

/* A poll function has no argument to pass it in. */
static Benchmark benchmark;

static int timed_poll(GPollFD *descriptors, guint count, int timeout)
{
    if (benchmark.woken_at > 0)
        benchmark.longest_stall =
            MAX(benchmark.longest_stall, g_get_monotonic_time() - benchmark.woken_at);
    int ready = benchmark.poll(descriptors, count, timeout);
    benchmark.woken_at = g_get_monotonic_time();
    return ready;
}

static void begin_drawing(void)
{
    benchmark.drawing_since = g_get_monotonic_time();
}

static void end_drawing(void)
{
    if (benchmark.drawing_since > 0)
        benchmark.woken_at += g_get_monotonic_time() - benchmark.drawing_since;
    benchmark.drawing_since = 0;
}

/* Tiles may be ready long before the main loop, busy with drawing, hears of them. */
static void note_tiles(void)
{
    const NadirPresenterStatus *status = nadir_presenter_status(benchmark.workspace->presenter);
    const gint64 *last = status->last_tile_at;
    gint64 exact_at = last[0] > benchmark.started_at ? last[0] : g_get_monotonic_time();
    if (status->is_complete && benchmark.complete_at == 0)
        benchmark.complete_at = last[1] > benchmark.started_at ? last[1] : exact_at;
    if (status->is_exact && benchmark.exact_at == 0)
        benchmark.exact_at = exact_at;
}

static gboolean keep_waking(gpointer unused)
{
    return G_SOURCE_CONTINUE;
}

static double milliseconds_between(gint64 start, gint64 end)
{
    return (double)(end - start) / 1e3;
}

/* Returns the time. */
static gint64 start_timing(void)
{
    benchmark.started_at = g_get_monotonic_time();
    benchmark.complete_at = 0;
    benchmark.exact_at = 0;
    return benchmark.started_at;
}

static gboolean has_scene(void)
{
    return gtk_widget_get_visible(GTK_WIDGET(benchmark.window)) &&
           (nadir_window_is_opening(benchmark.window) ||
            nadir_workspace_frame(benchmark.workspace) != NULL);
}

static gboolean is_done(void)
{
    if (benchmark.stops_at_first_picture)
        return benchmark.complete_at > 0;
    const NadirPresenterStatus *status = nadir_presenter_status(benchmark.workspace->presenter);
    return status->is_exact && !status->is_busy &&
           !nadir_insights_are_pending(benchmark.workspace->insights) &&
           !nadir_background_task_is_running(benchmark.device_search) &&
           !nadir_canvas_is_zooming(nadir_window_canvas(benchmark.window));
}

/* Runs the main loop until all is computed. */
static gboolean wait_until_done(GError **error)
{
    guint ticker = g_timeout_add(TICK_MILLISECONDS, keep_waking, NULL);
    const char *problem;
    do {
        g_main_context_iteration(NULL, TRUE);
        if (has_scene())
            problem = nadir_canvas_problem(nadir_window_canvas(benchmark.window));
        else
            problem = _("There is no scene to time.");
    } while (problem == NULL && !is_done());
    g_source_remove(ticker);
    if (problem != NULL)
        return nadir_fail(error, NADIR_ERROR_SCENE, "%s", problem);
    return TRUE;
}

/* The R2 low-discrepancy sequence spreads the strokes evenly. */
static NadirPosition place_stroke(const NadirGrid *grid, int number)
{
    return (NadirPosition){grid->width * (0.25 + 0.5 * fmod(number * 0.7549, 1)),
                           grid->height * (0.25 + 0.5 * fmod(number * 0.5698, 1))};
}

/* Strokes lie all over the scene. Each gets its class from how bright the middle band is under it.
 */
static gboolean plan_strokes(GError **error)
{
    const NadirImage *image = nadir_trainer_bands(nadir_workspace_frame(benchmark.workspace));
    g_auto(NadirRun) run = {.engine = nadir_document_engine(benchmark.workspace->document)};
    NadirRunOfPixels pixels[STROKES];
    for (int i = 0; i < STROKES; i++)
        pixels[i] = (NadirRunOfPixels){.x = (int)place_stroke(&image->grid, i).x,
                                       .y = (int)place_stroke(&image->grid, i).y,
                                       .length = 1};
    g_autofree float *values =
        nadir_gather(&run, &image->signals[image->band_count / 2], 1, pixels, STROKES, error);
    for (int i = 0; values != NULL && i < STROKES; i++) {
        int darker = 0;
        for (int j = 0; j < STROKES; j++)
            darker += values[j] < values[i];
        benchmark.classes[i] = darker * PAINTED_CLASSES / STROKES + 1;
    }
    return values != NULL;
}

static void paint(int number)
{
    NadirTrainer *trainer = benchmark.workspace->trainer;
    NadirPosition at = place_stroke(
        &nadir_trainer_bands(nadir_workspace_frame(benchmark.workspace))->grid, number);
    nadir_trainer_begin_class(trainer);
    nadir_trainer_restyle(trainer, nadir_number_text(benchmark.classes[number]).text, 0);
    nadir_trainer_stroke(trainer, (NadirPosition[]){{at.x - 5, at.y}, {at.x + 5, at.y}}, 2, 6.5,
                         FALSE);
}

/* Returns the step's position, or -1 if the scene cannot take it. */
static int prepare(const Trial *trial)
{
    NadirDocument *document = benchmark.workspace->document;
    NadirLayer *layer = nadir_document_edit(document);
    g_autoptr(NadirLayer) fresh = nadir_preset_layer(nadir_layer_scene(layer));
    nadir_layer_take_steps(layer, fresh);
    layer->view = trial->view;
    if (!g_str_equal(trial->module, nadir_views[trial->view].module))
        nadir_layer_switch_on(layer, trial->module);
    if (trial->threshold != NULL)
        nadir_step_set(nadir_layer_switch_on(layer, trial->module), "threshold", trial->threshold,
                       NULL);
    if (trial->clouds != NULL) {
        nadir_step_set(layer->view_steps->pdata[trial->view], "clouds", trial->clouds, NULL);
        nadir_step_set(layer->view_steps->pdata[trial->view], "shadows", "ignore", NULL);
    }
    nadir_document_commit(document, layer, 0);
    for (int i = 0; trial->parameter == NULL && i < FIRST_STROKES; i++) {
        paint(i);
        benchmark.woken_at = g_get_monotonic_time();
    }

    const NadirFrame *frame = nadir_document_frame(document);
    if (frame->view != trial->view && trial->view != NADIR_VIEW_NATURAL)
        return -1;
    for (int i = 0; i < frame->outcome_count; i++)
        if (frame->outcomes[i].stage >= 0 &&
            g_str_equal(frame->outcomes[i].step->module->name, trial->module))
            return i;
    return -1;
}

/* No two moves of a trial give the same value, so none is answered from the cache. */
static void move(const Trial *trial, int position, int number)
{
    GtkWidget *slider = nadir_pipeline_panel_find_slider(
        nadir_window_pipeline_panel(benchmark.window), trial->module, trial->parameter);
    const NadirStep *step = nadir_workspace_frame(benchmark.workspace)->outcomes[position].step;
    int index = nadir_module_find_parameter(step->module, trial->parameter, NULL);
    const NadirParameter *parameter = nadir_module_parameter(step->module, index);
    if (slider == NULL) {
        int choice = number + (number >= 3) + 1;
        g_autoptr(NadirValue) value =
            nadir_value_parse(parameter, parameter->choices[choice].word, NULL);
        nadir_document_set_value(benchmark.workspace->document, position, index, value, 0);
    } else if (parameter->type == NADIR_PARAMETER_INTEGER) {
        nadir_slider_step_up(slider);
    } else {
        nadir_slider_drag_to(slider,
                             trial->from + (trial->to - trial->from) * number / (2 * MAX_MOVES));
    }
}

/* A scene has no more targets than bands. After the last, the count starts again from one, on
 * values that the cache has not seen. */
static gboolean restart_target_count(const Trial *trial, int position, int number, GError **error)
{
    NadirDocument *document = benchmark.workspace->document;
    const NadirFrame *frame = nadir_document_frame(document);
    if (trial->view != NADIR_VIEW_TARGETS ||
        nadir_step_get(frame->outcomes[position].step, "count")->numbers[0] + 2 <
            frame->bands->output->band_count)
        return TRUE;
    NadirLayer *layer = nadir_document_edit(document);
    nadir_step_set(nadir_layer_switch_on(layer, "gain"), "offset",
                   nadir_number_text(number + 1).text, NULL);
    nadir_step_set(layer->view_steps->pdata[NADIR_VIEW_TARGETS], "count", "1", NULL);
    nadir_document_commit(document, layer, 0);
    return wait_until_done(error);
}

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void add_times(JsonObject *parent, const char *name, double milliseconds[MAX_MOVES])
{
    qsort(milliseconds, benchmark.moves, sizeof *milliseconds, compare_times);
    JsonObject *times = json_object_new();
    json_object_set_double_member(
        times, "median_ms",
        (milliseconds[(benchmark.moves - 1) / 2] + milliseconds[benchmark.moves / 2]) / 2);
    json_object_set_double_member(times, "p95_ms",
                                  milliseconds[(int)ceil(0.95 * benchmark.moves) - 1]);
    json_object_set_object_member(parent, name, times);
}

static gboolean time_moves(const Trial *trial, int position, gboolean one_to_one,
                           JsonObject *result, GError **error)
{
    if (one_to_one)
        nadir_canvas_zoom_to(nadir_window_canvas(benchmark.window), 1);
    else
        nadir_canvas_fit(nadir_window_canvas(benchmark.window));
    if (!wait_until_done(error))
        return FALSE;

    /* A painter does not wait for the whole scene, so only the last stroke's is timed. */
    const gboolean times_only_last = trial->parameter == NULL && !one_to_one;
    double preview[MAX_MOVES] = {0};
    double exact[MAX_MOVES] = {0};
    for (int i = 0; i < benchmark.moves; i++) {
        int number = one_to_one ? MAX_MOVES + i : i;
        if (!restart_target_count(trial, position, number, error))
            return FALSE;
        gint64 start = start_timing();
        benchmark.stops_at_first_picture = times_only_last && i + 1 < benchmark.moves;
        if (trial->parameter != NULL)
            move(trial, position, number);
        else
            paint(FIRST_STROKES + number);
        if (!wait_until_done(error))
            return FALSE;
        if (benchmark.exact_at == 0 && !benchmark.stops_at_first_picture)
            return nadir_fail(error, NADIR_ERROR_SCENE, _("The slider for %s did not move."),
                              trial->name);
        preview[i] = milliseconds_between(start, benchmark.complete_at);
        for (int j = times_only_last ? 0 : i; j <= i; j++)
            exact[j] = fmax(milliseconds_between(start, benchmark.exact_at), preview[j]);
    }
    JsonObject *zoom = json_object_new();
    add_times(zoom, "preview", preview);
    add_times(zoom, "exact", exact);
    json_object_set_object_member(result, one_to_one ? "one_to_one" : "fit", zoom);
    return TRUE;
}

/* Times the move from each date to the next, after a pause of half a second. */
static gboolean time_scrubbing(JsonObject *sliders, GError **error)
{
    const int count = nadir_timeline_series(nadir_workspace_frame(benchmark.workspace))->count;
    double preview[MAX_MOVES] = {0};
    for (int i = -1; i < benchmark.moves; i++) {
        gint64 start = start_timing();
        nadir_timeline_show(benchmark.workspace->document, (i + 1) % count, 1);
        if (!wait_until_done(error))
            return FALSE;
        preview[MAX(i, 0)] = milliseconds_between(start, benchmark.complete_at);
        guint ticker = g_timeout_add(TICK_MILLISECONDS, keep_waking, NULL);
        while (g_get_monotonic_time() < benchmark.complete_at + G_USEC_PER_SEC / 2)
            g_main_context_iteration(NULL, TRUE);
        g_source_remove(ticker);
    }
    JsonObject *scrub = json_object_new();
    JsonObject *zoom = json_object_new();
    add_times(zoom, "preview", preview);
    json_object_set_object_member(scrub, "fit", zoom);
    json_object_set_object_member(sliders, "scrub", scrub);
    return TRUE;
}

static gboolean time_sliders(JsonObject *sliders, GError **error)
{
    if (!plan_strokes(error))
        return FALSE;
    benchmark.woken_at = 0;
    benchmark.longest_stall = 0;
    for (guint i = 0; i < G_N_ELEMENTS(trials); i++) {
        int position = prepare(&trials[i]);
        if (position < 0)
            continue;
        JsonObject *result = json_object_new();
        json_object_set_object_member(sliders, trials[i].name, result);
        if (!time_moves(&trials[i], position, FALSE, result, error) ||
            !time_moves(&trials[i], position, TRUE, result, error))
            return FALSE;
    }
    return TRUE;
}

/* The exact composite of a series is not waited for. */
static gboolean run_trials(JsonObject *report, GError **error)
{
    benchmark.stops_at_first_picture = TRUE;
    if (!wait_until_done(error))
        return FALSE;
    const gboolean is_series =
        nadir_timeline_series(nadir_workspace_frame(benchmark.workspace)) != NULL;
    benchmark.stops_at_first_picture = is_series;
    if (!wait_until_done(error))
        return FALSE;
    json_object_set_double_member(
        report, "first_picture_ms",
        milliseconds_between(benchmark.started_at, benchmark.complete_at));
    JsonObject *sliders = json_object_new();
    json_object_set_object_member(report, "sliders", sliders);
    gboolean is_timed = is_series ? time_scrubbing(sliders, error) : time_sliders(sliders, error);
    if (!is_timed)
        return FALSE;
    NadirEngine *engine = nadir_document_engine(benchmark.workspace->document);
    g_autofree char *device = nadir_engine_describe(engine);
    json_object_set_double_member(report, "longest_stall_ms",
                                  (double)benchmark.longest_stall / 1e3);
    json_object_set_string_member(report, "backend", nadir_engine_backend_name(engine));
    json_object_set_string_member(report, "device", device);
    g_autofree char *cpu_reason = nadir_engine_explain_cpu(engine);
    json_object_set_string_member(report, "cpu_reason", cpu_reason);
    json_object_set_boolean_member(
        report, "interop", nadir_presenter_status(benchmark.workspace->presenter)->uses_interop);
    return TRUE;
}

static void run(gpointer unused)
{
    g_autoptr(NadirWindow) window = benchmark.window;
    GdkFrameClock *clock = gtk_widget_get_frame_clock(GTK_WIDGET(window));
    g_signal_connect(clock, "before-paint", begin_drawing, NULL);
    g_signal_connect_after(clock, "after-paint", end_drawing, NULL);
    benchmark.poll = g_main_context_get_poll_func(NULL);
    g_main_context_set_poll_func(NULL, timed_poll);

    g_autoptr(JsonNode) report = json_node_new(JSON_NODE_OBJECT);
    json_node_take_object(report, json_object_new());
    g_autoptr(GError) error = NULL;
    if (run_trials(json_node_get_object(report), &error)) {
        g_autofree char *text = nadir_json_to_text(report, TRUE);
        g_print("%s\n", text);
    } else {
        g_printerr("nadir: %s\n", error->message);
        *benchmark.exit_status = EXIT_FAILURE;
    }
    gtk_window_destroy(GTK_WINDOW(window));
}

static int count_moves(void)
{
    const char *wanted = g_getenv("NADIR_BENCHMARK_MOVES");
    if (wanted == NULL)
        return MAX_MOVES;
    return (int)CLAMP(g_ascii_strtoll(wanted, NULL, 10), 1, MAX_MOVES);
}

void nadir_benchmark_start(NadirWindow *window, const NadirBackgroundTask *device_search,
                           int *status)
{
    benchmark = (Benchmark){.window = g_object_ref(window),
                            .workspace = nadir_window_workspace(window),
                            .device_search = device_search,
                            .exit_status = status,
                            .moves = count_moves(),
                            .started_at = g_get_monotonic_time()};
    g_signal_connect(benchmark.workspace->presenter, "changed", note_tiles, NULL);
    g_idle_add_once(run, NULL);
}
