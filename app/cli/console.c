#include "cli/console.h"

#include "base/error.h"
#include "base/json.h"
#include "base/staged-file.h"

#include <semaphore.h>
#include <signal.h>

enum {
    BAR_WIDTH = 40
};

static NadirWorld *mpi_world;
static GCancellable *interruption;
static sem_t stop_signals;

static GMutex bar_lock;
static int bar_percent = -1;

/* A handler, because threads that libraries start as they load cannot be made to block a signal. */
static void on_stop_signal(int number)
{
    sem_post(&stop_signals);
}

static void wait_for_signal(void)
{
    while (sem_wait(&stop_signals) != 0)
        continue;
}

/* The first signal cancels the work, and a second one exits at once. */
static gpointer watch_signals(gpointer unused)
{
    wait_for_signal();
    g_cancellable_cancel(interruption);
    nadir_staged_files_hide_all();
    wait_for_signal();
    _exit(EXIT_FAILURE);
}

void nadir_console_start(NadirWorld *world)
{
    mpi_world = world;
    interruption = g_cancellable_new();
    sem_init(&stop_signals, 0, 0);
    g_thread_unref(g_thread_new("signals", watch_signals, NULL));
    signal(SIGINT, on_stop_signal);
    signal(SIGTERM, on_stop_signal);
    if (signal(SIGHUP, on_stop_signal) == SIG_IGN)
        signal(SIGHUP, SIG_IGN); /* under nohup */
    signal(SIGXFSZ, SIG_IGN);    /* so that a quota is an error like a full disk */
}

const NadirWorld *nadir_console_world(void)
{
    return mpi_world;
}

NadirRanks *nadir_console_ranks(void)
{
    return mpi_world != NULL ? &mpi_world->ranks : NULL;
}

GCancellable *nadir_console_cancellable(void)
{
    return interruption;
}

gboolean nadir_console_check(GError **error)
{
    return !g_cancellable_set_error_if_cancelled(interruption, error);
}

const char *nadir_console_explain(const GError *error)
{
    return g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED) ? _("Interrupted.")
                                                                    : error->message;
}

static void draw_progress(double fraction, gpointer unused)
{
    int percent = (int)(100 * fraction);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&bar_lock);
    if (percent == bar_percent)
        return;
    bar_percent = percent;
    char bar[BAR_WIDTH + 1] = {0};
    for (int i = 0; i < BAR_WIDTH; i++)
        bar[i] = i < percent * BAR_WIDTH / 100 ? '#' : '.';
    fprintf(stderr, "\r[%s] %3d %%", bar, percent);
}

void nadir_console_clear_progress(void)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&bar_lock);
    if (bar_percent >= 0)
        fprintf(stderr, "\r%*s\r", BAR_WIDTH + 8, "");
    bar_percent = -1;
}

NadirRun nadir_console_run(NadirEngine *engine, gboolean quiet)
{
    gboolean draws = !quiet && nadir_ranks_is_first(nadir_console_ranks()) && isatty(STDERR_FILENO);
    return (NadirRun){
        .engine = engine, .cancellable = interruption, .progress = draws ? draw_progress : NULL};
}

void nadir_console_print(const char *kind, const char *message)
{
    nadir_console_clear_progress();
    if (nadir_ranks_is_first(nadir_console_ranks()))
        fprintf(stderr, "nadir-cli: %s: %s\n", kind, message);
}

void nadir_console_warn_all(const GPtrArray *notes)
{
    for (guint i = 0; i < notes->len; i++)
        nadir_console_print(_("warning"), notes->pdata[i]);
}

JsonNode *nadir_json_wrap(JsonObject *object)
{
    JsonNode *node = json_node_new(JSON_NODE_OBJECT);
    json_node_take_object(node, object);
    return node;
}

void nadir_console_print_json(JsonNode *node)
{
    g_autofree char *text = nadir_json_to_text(node, TRUE);
    puts(text);
    json_node_unref(node);
}
