#include "ui/benchmark/timer.h"

#include "base/error.h"

enum {
    TICK_MILLISECONDS = 20
};

/* Times are on the monotonic clock, and 0 until they have come. */
typedef struct {
    NadirTimer timer; /* first */
    const NadirBackgroundTask *device_search;
    gint64 started_at, complete_at, exact_at, settled_at;
    gboolean is_status_stale; /* the presenter has not yet answered the last change */

    /* These time the main loop's turns, without the drawing. */
    GPollFunc poll;
    gint64 woken_at, drawing_since, trial_stall_us;
} Clock;

/* A poll function has no argument to pass it in. */
static Clock process_clock;

static void end_turn(Clock *self)
{
    if (self->woken_at > 0)
        self->trial_stall_us = MAX(self->trial_stall_us, g_get_monotonic_time() - self->woken_at);
}

static int timed_poll(GPollFD *descriptors, guint count, int timeout)
{
    end_turn(&process_clock);
    int ready = process_clock.poll(descriptors, count, timeout);
    process_clock.woken_at = g_get_monotonic_time();
    return ready;
}

static void begin_drawing(Clock *self)
{
    self->drawing_since = g_get_monotonic_time();
}

static void end_drawing(Clock *self)
{
    if (self->drawing_since > 0)
        self->woken_at += g_get_monotonic_time() - self->drawing_since;
    self->drawing_since = 0;
}

static void note_change(Clock *self)
{
    self->is_status_stale = TRUE;
}

/* Tiles may be ready long before the main loop, busy with drawing, hears of them. */
static void note_tiles(Clock *self)
{
    const NadirPresenterStatus *status = nadir_presenter_status(self->timer.workspace->presenter);
    const gint64 *last = status->last_tile_at;
    gint64 exact_at = last[0] > self->started_at ? last[0] : g_get_monotonic_time();
    if (status->is_complete && self->complete_at == 0)
        self->complete_at = last[1] > self->started_at ? last[1] : exact_at;
    if (status->is_exact && self->exact_at == 0)
        self->exact_at = MAX(exact_at, self->complete_at);
    self->is_status_stale = FALSE;
}

static int count_moves(void)
{
    const char *wanted = g_getenv("NADIR_BENCHMARK_MOVES");
    if (wanted == NULL)
        return NADIR_MAX_MOVES;
    return (int)CLAMP(g_ascii_strtoll(wanted, NULL, 10), 1, NADIR_MAX_MOVES);
}

NadirTimer *nadir_timer_set_up(NadirWindow *window, const NadirBackgroundTask *device_search)
{
    const NadirWorkspace *workspace = nadir_window_workspace(window);
    Clock *self = &process_clock;
    *self = (Clock){.timer = {.window = window, .workspace = workspace, .moves = count_moves()},
                    .device_search = device_search,
                    .started_at = g_get_monotonic_time()};
    g_signal_connect_swapped(workspace->document, "changed", G_CALLBACK(note_change), self);
    g_signal_connect_swapped(workspace->presenter, "changed", G_CALLBACK(note_tiles), self);
    return &self->timer;
}

void nadir_timer_watch_main_loop(NadirTimer *timer)
{
    Clock *self = (Clock *)timer;
    GdkFrameClock *frames = gtk_widget_get_frame_clock(GTK_WIDGET(timer->window));
    g_signal_connect_swapped(frames, "before-paint", G_CALLBACK(begin_drawing), self);
    g_signal_connect_data(frames, "after-paint", G_CALLBACK(end_drawing), self, NULL,
                          G_CONNECT_SWAPPED | G_CONNECT_AFTER);
    self->poll = g_main_context_get_poll_func(NULL);
    g_main_context_set_poll_func(NULL, timed_poll);
}

gboolean nadir_trial_is_wanted(const char *name)
{
    const char *list = g_getenv("NADIR_BENCHMARK_ONLY");
    if (list == NULL)
        return TRUE;
    g_auto(GStrv) names = g_strsplit(list, ",", -1);
    return g_strv_contains((const char *const *)names, name);
}

void nadir_timer_begin_trial(NadirTimer *timer)
{
    Clock *self = (Clock *)timer;
    self->woken_at = g_get_monotonic_time();
    self->trial_stall_us = 0;
}

void nadir_timer_end_trial(NadirTimer *timer, JsonObject *result)
{
    Clock *self = (Clock *)timer;
    end_turn(self);
    double stall_ms = (double)self->trial_stall_us / 1e3;
    json_object_set_double_member(result, "longest_stall_ms", stall_ms);
    timer->longest_stall_ms = MAX(timer->longest_stall_ms, stall_ms);
}

void nadir_timer_begin_turn(NadirTimer *timer)
{
    Clock *self = (Clock *)timer;
    end_turn(self);
    self->woken_at = g_get_monotonic_time();
}

void nadir_timer_start(NadirTimer *timer)
{
    Clock *self = (Clock *)timer;
    nadir_timer_begin_turn(timer);
    self->started_at = g_get_monotonic_time();
    self->complete_at = 0;
    self->exact_at = 0;
    self->settled_at = 0;
}

static double milliseconds_until(const Clock *self, gint64 end)
{
    return end > 0 ? (double)(end - self->started_at) / 1e3 : 0;
}

NadirMoveTimes nadir_timer_read(const NadirTimer *timer)
{
    const Clock *self = (const Clock *)timer;
    return (NadirMoveTimes){.preview_ms = milliseconds_until(self, self->complete_at),
                            .exact_ms = milliseconds_until(self, self->exact_at),
                            .settled_ms = milliseconds_until(self, self->settled_at)};
}

static gboolean keep_waking(gpointer unused)
{
    return G_SOURCE_CONTINUE;
}

static const char *find_problem(const Clock *self)
{
    NadirWindow *window = self->timer.window;
    gboolean has_scene =
        gtk_widget_get_visible(GTK_WIDGET(window)) &&
        (nadir_window_is_opening(window) || nadir_workspace_frame(self->timer.workspace) != NULL);
    if (!has_scene)
        return _("There is no scene to time.");
    return self->is_status_stale ? NULL : nadir_canvas_problem(nadir_window_canvas(window));
}

static gboolean has_reached(const Clock *self, NadirWaitGoal goal)
{
    if (goal == NADIR_WAIT_FOR_PICTURE)
        return self->complete_at > 0;
    const NadirWorkspace *workspace = self->timer.workspace;
    const NadirPresenterStatus *status = nadir_presenter_status(workspace->presenter);
    return status->is_exact && !status->is_busy &&
           !nadir_insights_are_pending(workspace->insights) &&
           !nadir_background_task_is_running(self->device_search) &&
           !nadir_canvas_is_zooming(nadir_window_canvas(self->timer.window));
}

gboolean nadir_timer_wait(NadirTimer *timer, NadirWaitGoal goal, GError **error)
{
    Clock *self = (Clock *)timer;
    guint ticker = g_timeout_add(TICK_MILLISECONDS, keep_waking, NULL);
    const char *problem;
    do {
        g_main_context_iteration(NULL, TRUE);
        problem = find_problem(self);
    } while (problem == NULL && !has_reached(self, goal));
    g_source_remove(ticker);
    if (problem != NULL)
        return nadir_fail(error, NADIR_ERROR_SCENE, "%s", problem);
    if (goal == NADIR_WAIT_FOR_ALL)
        self->settled_at = g_get_monotonic_time();
    return TRUE;
}

gboolean nadir_timer_zoom(NadirTimer *timer, NadirTrialZoom zoom, GError **error)
{
    if (zoom == NADIR_ZOOM_ONE_TO_ONE)
        nadir_canvas_zoom_to(nadir_window_canvas(timer->window), 1);
    else
        nadir_canvas_fit(nadir_window_canvas(timer->window));
    return nadir_timer_wait(timer, NADIR_WAIT_FOR_ALL, error);
}

void nadir_timer_pause(NadirTimer *timer, int milliseconds)
{
    const gint64 end = ((const Clock *)timer)->complete_at + milliseconds * G_TIME_SPAN_MILLISECOND;
    guint ticker = g_timeout_add(TICK_MILLISECONDS, keep_waking, NULL);
    while (g_get_monotonic_time() < end)
        g_main_context_iteration(NULL, TRUE);
    g_source_remove(ticker);
}

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void add_percentiles(JsonObject *parent, const char *name, double *times, int count)
{
    qsort(times, count, sizeof *times, compare_times);
    while (count > 0 && *times == 0) {
        times++;
        count--;
    }
    if (count == 0)
        return;
    JsonObject *percentiles = json_object_new();
    json_object_set_double_member(percentiles, "median_ms",
                                  (times[(count - 1) / 2] + times[count / 2]) / 2);
    json_object_set_double_member(percentiles, "p95_ms", times[(int)ceil(0.95 * count) - 1]);
    json_object_set_object_member(parent, name, percentiles);
}

void nadir_add_move_times(JsonObject *result, NadirTrialZoom zoom, const NadirMoveTimes *moves,
                          int count)
{
    double preview[NADIR_MAX_MOVES] = {0};
    double exact[NADIR_MAX_MOVES] = {0};
    double settled[NADIR_MAX_MOVES] = {0};
    for (int i = 0; i < count; i++) {
        preview[i] = moves[i].preview_ms;
        exact[i] = moves[i].exact_ms;
        settled[i] = moves[i].settled_ms;
    }
    JsonObject *kinds = json_object_new();
    add_percentiles(kinds, "preview", preview, count);
    add_percentiles(kinds, "exact", exact, count);
    add_percentiles(kinds, "settled", settled, count);
    json_object_set_object_member(result, zoom == NADIR_ZOOM_FIT ? "fit" : "one_to_one", kinds);
}
