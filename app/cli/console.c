#include "cli/console.h"

#include "core/error.h"

#include <signal.h>

enum {
    BAR_WIDTH = 40
};

static GCancellable *interruption;
static sigset_t stop_signals;

static GMutex bar_lock;
static int bar_percent = -1;

/* The first signal cancels the work, which then removes its temporary file. A second one insists.
 */
static gpointer wait_for_signals(gpointer unused)
{
    int number;
    sigwait(&stop_signals, &number);
    g_cancellable_cancel(interruption);
    sigwait(&stop_signals, &number);
    _exit(EXIT_FAILURE);
}

void nadir_console_start(void)
{
    interruption = g_cancellable_new();
    sigemptyset(&stop_signals);
    sigaddset(&stop_signals, SIGINT);
    sigaddset(&stop_signals, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &stop_signals, NULL);
    g_thread_unref(g_thread_new("signals", wait_for_signals, NULL));
    signal(SIGXFSZ, SIG_IGN); /* so that a quota is an error like a full disk */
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
    return (NadirRun){.engine = engine,
                      .cancellable = interruption,
                      .progress = !quiet && isatty(STDERR_FILENO) ? draw_progress : NULL};
}

void nadir_console_say(const char *kind, const char *message)
{
    nadir_console_clear_progress();
    fprintf(stderr, "nadir-cli: %s: %s\n", kind, message);
}

void nadir_console_warn_all(const GPtrArray *notes)
{
    for (guint i = 0; i < notes->len; i++)
        nadir_console_say(_("warning"), notes->pdata[i]);
}

JsonNode *nadir_json_wrap(JsonObject *object)
{
    JsonNode *node = json_node_new(JSON_NODE_OBJECT);
    json_node_take_object(node, object);
    return node;
}

void nadir_console_print_json(JsonNode *node)
{
    g_autofree char *text = json_to_string(node, TRUE);
    puts(text);
    json_node_unref(node);
}
