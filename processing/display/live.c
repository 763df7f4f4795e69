#include "display/live.h"

#include "engine/analysis.h"
#include "engine/pool.h"
#include "engine/sweep.h"

/* Each update costs the window a redraw, so tiles are published together when their pass ends, or
 * else this often. Behind a preview there is less hurry. */
static const gint64 publish_interval_us = 100 * G_TIME_SPAN_MILLISECOND;
static const gint64 refine_interval_us = 600 * G_TIME_SPAN_MILLISECOND;
static const gint64 grace_period_us = 250 * G_TIME_SPAN_MILLISECOND;

typedef struct {
    NadirLive *live;
    NadirArena *arena;
    GArray *passes;
    GCancellable *cancellable;
    gint64 published_at;      /* when tiles were last handed on, or the request made */
    gint64 protected_until;   /* from being cancelled by a newer request */
    const NadirPass *pass;    /* that is running */
    gboolean lacks_preview;   /* since it was left out */
    GPtrArray *pending_tiles; /* tiles that are not shown yet */
} Request;

struct NadirLive {
    NadirEngine *engine;
    void (*wake)(gpointer data);
    gpointer wake_data;
    GThread *thread;

    GMutex lock; /* of the rest */
    GCond changed;
    Request *waiting, *running;
    gboolean is_closing;
    NadirLiveUpdate news;
    gboolean has_woken;
};

void nadir_tile_free(NadirTile *tile)
{
    nadir_planes_clear(tile->channels, tile->channel_count);
    nadir_arena_unref(tile->arena);
    g_free(tile);
}

void nadir_live_update_clear(NadirLiveUpdate *news)
{
    g_clear_pointer(&news->tiles, g_ptr_array_unref);
    g_clear_error(&news->error);
}

static void free_unless_taken(gpointer tile)
{
    if (tile != NULL)
        nadir_tile_free(tile);
}

static GPtrArray *new_tile_list(void)
{
    return g_ptr_array_new_with_free_func(free_unless_taken);
}

static void free_request(Request *request)
{
    for (guint i = 0; i < request->passes->len; i++)
        g_free(g_array_index(request->passes, NadirPass, i).tiles);
    g_array_unref(request->passes);
    g_ptr_array_unref(request->pending_tiles);
    g_object_unref(request->cancellable);
    nadir_arena_unref(request->arena);
    g_free(request);
}

/* The lock is held for this and the next two. */
static void notify(NadirLive *live)
{
    if (!live->has_woken && !live->is_closing)
        live->wake(live->wake_data);
    live->has_woken = TRUE;
}

static void cancel_if_stale(NadirLive *live)
{
    Request *request = live->running;
    if (request == NULL)
        return;
    gboolean is_superseded =
        live->waiting != NULL && g_get_monotonic_time() >= request->protected_until;
    if (live->is_closing || is_superseded)
        g_cancellable_cancel(request->cancellable);
}

static void publish_tiles(Request *request)
{
    NadirLiveUpdate *news = &request->live->news;
    for (guint i = 0; i < request->pending_tiles->len; i++)
        g_ptr_array_add(news->tiles, g_steal_pointer(&request->pending_tiles->pdata[i]));
    if (request->pending_tiles->len > 0)
        news->last_tile_at[request->pass->is_preview] = g_get_monotonic_time();
    g_ptr_array_set_size(request->pending_tiles, 0);
    request->published_at = g_get_monotonic_time();
    notify(request->live);
}

static gboolean is_behind_preview(const Request *request)
{
    return request->pass->follows_preview && !request->lacks_preview;
}

static void deliver(Request *request, int index, const NadirPlane *planes,
                    const NadirDevice *device)
{
    const NadirPass *pass = request->pass;
    NadirTile *tile = g_new(NadirTile, 1);
    *tile = (NadirTile){.arena = nadir_arena_ref(request->arena),
                        .label = pass->label,
                        .channel_count = pass->image->band_count,
                        .device = device};
    for (int i = 0; i < tile->channel_count; i++)
        tile->channels[i] = nadir_plane_view(&planes[i], pass->tiles[index]);

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&request->live->lock);
    g_ptr_array_add(request->pending_tiles, tile);
    gint64 interval_us = is_behind_preview(request) ? refine_interval_us : publish_interval_us;
    if (g_get_monotonic_time() - request->published_at >= interval_us)
        publish_tiles(request);
}

static gboolean take_tile(int index, const NadirPlane *planes, gpointer request, GError **error)
{
    deliver(request, index, planes, NULL);
    return TRUE;
}

static gboolean take_strip(const NadirStrip *strip, gpointer request, GError **error)
{
    for (int i = 0; i < strip->count; i++)
        deliver(request, strip->first + i, strip->planes, strip->device);
    return TRUE;
}

static void report_progress(double fraction, gpointer data)
{
    NadirLive *live = data;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&live->lock);
    live->news.progress = fraction;
    cancel_if_stale(live);
    notify(live);
}

/* Gives FALSE if a newer request has made the pass pointless. */
static gboolean begin_pass(Request *request, const NadirPass *pass)
{
    NadirLive *live = request->live;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&live->lock);
    request->pass = pass;
    live->news.is_previewing = pass->is_preview;
    notify(live);
    if (!is_behind_preview(request))
        return TRUE;
    request->protected_until = 0;
    live->news.progress = 0;
    return live->waiting == NULL && !live->is_closing;
}

static int compare_rows(gconstpointer a, gconstpointer b, gpointer unused)
{
    return ((const NadirRect *)a)->y - ((const NadirRect *)b)->y;
}

/* Whether a non-blocking run has every analysis that the image needs. */
static gboolean is_ready(NadirRun *run, const NadirImage *image)
{
    return nadir_run_prepare(run, image->signals, image->band_count, NULL);
}

static gboolean run_pass(Request *request, const NadirPass *pass, NadirLiveUpdate *times,
                         GError **error)
{
    g_auto(NadirRun) run = {.engine = request->live->engine,
                            .cancellable = request->cancellable,
                            .is_live = TRUE,
                            .cpu_only = pass->is_preview,
                            .is_urgent = !is_behind_preview(request),
                            .is_non_blocking = pass->stands_in_for != NULL,
                            .progress = report_progress,
                            .progress_data = request->live,
                            .shown = pass->image->signals,
                            .shown_count = pass->image->band_count};
    /* A stand-in only helps if it is ready and the exact image is not. */
    if (pass->stands_in_for != NULL &&
        (is_ready(&run, pass->stands_in_for) || !is_ready(&run, pass->image))) {
        request->lacks_preview = TRUE;
        return TRUE;
    }
    if (!pass->is_preview && nadir_engine_device(run.engine) != NULL)
        g_qsort_with_data(pass->tiles, pass->tile_count, sizeof(NadirRect), compare_rows, NULL);

    NadirSweep sweep = {.signals = pass->image->signals,
                        .signal_count = pass->image->band_count,
                        .tiles = pass->tiles,
                        .tile_count = pass->tile_count,
                        .take_tile = take_tile,
                        .take_strip = pass->stay_on_device ? take_strip : NULL,
                        .data = request};
    gint64 start = g_get_monotonic_time();
    gboolean done = nadir_sweep(&run, &sweep, error);

    g_mutex_lock(&request->live->lock);
    if (!is_behind_preview(request) || !g_cancellable_is_cancelled(request->cancellable))
        publish_tiles(request);
    g_mutex_unlock(&request->live->lock);

    if (!pass->is_preview) {
        times->has_times = TRUE;
        times->exact_milliseconds += (double)(g_get_monotonic_time() - start) / 1e3;
        for (int step = 0; !pass->is_untimed && step <= NADIR_MAX_STEPS; step++)
            times->step_milliseconds[step] += nadir_run_step_milliseconds(&run, step);
    }
    return done;
}

/* A drag would else fill the cache with pictures that nobody will ask for again. */
static void retire_earlier_requests(const Request *request)
{
    g_autoptr(GArray) signals = g_array_new(FALSE, FALSE, sizeof(NadirSignal));
    for (guint i = 0; i < request->passes->len; i++) {
        const NadirImage *image = g_array_index(request->passes, NadirPass, i).image;
        g_array_append_vals(signals, image->signals, image->band_count);
    }
    if (signals->len > 0)
        nadir_engine_retire_others(request->live->engine, (const NadirSignal *)signals->data,
                                   (int)signals->len);
}

static void serve(Request *request)
{
    NadirLive *live = request->live;
    NadirLiveUpdate times = {0};
    g_autoptr(GError) error = NULL;
    gboolean done = TRUE;
    retire_earlier_requests(request);
    for (guint i = 0; done && i < request->passes->len; i++) {
        const NadirPass *pass = &g_array_index(request->passes, NadirPass, i);
        done = begin_pass(request, pass) && run_pass(request, pass, &times, &error);
    }

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&live->lock);
    if (done && times.has_times) {
        live->news.has_times = TRUE;
        live->news.exact_milliseconds = times.exact_milliseconds;
        memcpy(live->news.step_milliseconds, times.step_milliseconds,
               sizeof times.step_milliseconds);
    }
    if (live->news.error == NULL && !g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        live->news.error = g_steal_pointer(&error);
    live->running = NULL;
    notify(live);
}

static Request *wait_for_request(NadirLive *live)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&live->lock);
    while (live->waiting == NULL && !live->is_closing)
        g_cond_wait(&live->changed, &live->lock);
    if (live->is_closing)
        return NULL;
    live->running = g_steal_pointer(&live->waiting);
    live->running->protected_until = g_get_monotonic_time() + grace_period_us;
    live->news.progress = 0;
    return live->running;
}

static gpointer run_thread(gpointer live)
{
    while (TRUE) {
        Request *request = wait_for_request(live);
        if (request == NULL)
            return NULL;
        serve(request);
        free_request(request);
    }
}

NadirLive *nadir_live_new(NadirEngine *engine, void (*wake)(gpointer data), gpointer data)
{
    NadirLive *live = g_new(NadirLive, 1);
    *live = (NadirLive){.engine = nadir_engine_ref(engine),
                        .wake = wake,
                        .wake_data = data,
                        .news.tiles = new_tile_list()};
    g_mutex_init(&live->lock);
    g_cond_init(&live->changed);
    live->thread = g_thread_new("live", run_thread, live);
    return live;
}

void nadir_live_free(NadirLive *live)
{
    g_mutex_lock(&live->lock);
    live->is_closing = TRUE;
    cancel_if_stale(live);
    g_cond_signal(&live->changed);
    g_mutex_unlock(&live->lock);
    g_thread_join(live->thread);

    g_clear_pointer(&live->waiting, free_request);
    nadir_live_update_clear(&live->news);
    nadir_engine_unref(live->engine);
    g_cond_clear(&live->changed);
    g_mutex_clear(&live->lock);
    g_free(live);
}

void nadir_live_request(NadirLive *live, NadirArena *arena, GArray *passes)
{
    Request *request = g_new(Request, 1);
    *request = (Request){.live = live,
                         .arena = nadir_arena_ref(arena),
                         .passes = passes,
                         .cancellable = g_cancellable_new(),
                         .published_at = g_get_monotonic_time(),
                         .pending_tiles = new_tile_list()};

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&live->lock);
    g_clear_pointer(&live->waiting, free_request);
    live->waiting = request;
    cancel_if_stale(live);
    g_cond_signal(&live->changed);
}

NadirLiveUpdate nadir_live_take_update(NadirLive *live)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&live->lock);
    NadirLiveUpdate news = live->news;
    news.is_busy = live->waiting != NULL || live->running != NULL;
    live->news = (NadirLiveUpdate){
        .tiles = new_tile_list(), .progress = news.progress, .is_previewing = news.is_previewing};
    live->has_woken = FALSE;
    return news;
}
