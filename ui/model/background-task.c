#include "ui/model/background-task.h"

static const gint64 grace_microseconds = 250 * G_TIME_SPAN_MILLISECOND;

typedef struct {
    NadirArena *arena;
    gpointer data;
} Job;

struct NadirErrand {
    gpointer owner; /* NULL once it is gone */
    NadirEngine *engine;
    NadirErrandWork work;
    NadirErrandDone done;

    Job waiting, running, last;
    GCancellable *cancellable; /* of the running job */
    gint64 started_at;
    _Atomic double progress;
};

static void clear_job(Job *job)
{
    g_clear_pointer(&job->arena, nadir_arena_unref);
    job->data = NULL;
}

static void move_job(Job *to, Job *from)
{
    clear_job(to);
    *to = *from;
    *from = (Job){0};
}

static void clear_errand(gpointer data)
{
    NadirErrand *errand = data;
    clear_job(&errand->last);
    nadir_engine_unref(errand->engine);
}

static void lose_owner(gpointer data, GObject *owner)
{
    NadirErrand *errand = data;
    errand->owner = NULL;
    nadir_errand_cancel(errand);
    g_rc_box_release_full(errand, clear_errand);
}

NadirErrand *nadir_errand_new(gpointer owner, NadirEngine *engine, NadirErrandWork work,
                              NadirErrandDone done)
{
    NadirErrand *errand = g_rc_box_new(NadirErrand);
    *errand = (NadirErrand){owner, nadir_engine_ref(engine), work, done};
    g_object_weak_ref(owner, lose_owner, errand);
    return errand;
}

static void note_progress(double fraction, gpointer errand)
{
    ((NadirErrand *)errand)->progress = fraction;
}

static void work_on_thread(GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
    NadirErrand *errand = data;
    NadirRun run = {errand->engine, cancellable, .is_live = TRUE, .progress = note_progress,
                    .progress_data = errand};
    GError *error = NULL;
    errand->work(errand->running.data, &run, &error);
    nadir_run_clear(&run);
    if (error != NULL)
        g_task_return_error(task, error);
    else
        g_task_return_boolean(task, TRUE);
}

static void start_waiting(NadirErrand *errand);

static void finish(GObject *source, GAsyncResult *result, gpointer data)
{
    NadirErrand *errand = data;
    g_autoptr(GError) error = NULL;
    g_task_propagate_boolean(G_TASK(result), &error);
    gboolean cancelled = g_cancellable_is_cancelled(errand->cancellable);
    g_clear_object(&errand->cancellable);

    /* The owner may still point into the last job until it has heard of this one. */
    Job before = {0};
    if (!cancelled)
        move_job(&before, &errand->last);
    move_job(cancelled ? &before : &errand->last, &errand->running);
    start_waiting(errand);
    if (!cancelled)
        errand->done(errand->owner, errand->last.data, error);
    clear_job(&before);
    g_rc_box_release_full(errand, clear_errand);
    g_application_release(g_application_get_default());
}

static void start_waiting(NadirErrand *errand)
{
    if (errand->waiting.arena == NULL)
        return;
    move_job(&errand->running, &errand->waiting);
    errand->cancellable = g_cancellable_new();
    errand->started_at = g_get_monotonic_time();
    errand->progress = 0;

    /* The program does not end under a worker, which may have a file to remove. */
    g_application_hold(g_application_get_default());
    g_autoptr(GTask) task = g_task_new(NULL, errand->cancellable, finish, g_rc_box_acquire(errand));
    g_task_set_task_data(task, errand, NULL);
    g_task_run_in_thread(task, work_on_thread);
}

void nadir_errand_start(NadirErrand *errand, NadirArena *arena, gpointer job)
{
    move_job(&errand->waiting, &(Job){arena, job});
    if (errand->cancellable == NULL)
        start_waiting(errand);
    else if (g_get_monotonic_time() - errand->started_at > grace_microseconds)
        g_cancellable_cancel(errand->cancellable);
}

void nadir_errand_cancel(NadirErrand *errand)
{
    clear_job(&errand->waiting);
    clear_job(&errand->last);
    g_cancellable_cancel(errand->cancellable);
}

gpointer nadir_errand_last(const NadirErrand *errand)
{
    return errand->last.data;
}

gboolean nadir_errand_is_running(const NadirErrand *errand)
{
    return errand->waiting.arena != NULL ||
           (errand->cancellable != NULL && !g_cancellable_is_cancelled(errand->cancellable));
}

double nadir_errand_progress(const NadirErrand *errand)
{
    return errand->progress;
}
