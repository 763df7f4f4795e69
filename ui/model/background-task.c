#include "ui/model/background-task.h"

static const gint64 grace_microseconds = 250 * G_TIME_SPAN_MILLISECOND;

typedef struct {
    NadirArena *arena;
    gpointer data;
} Job;

struct NadirBackgroundTask {
    gpointer owner; /* NULL once it is gone */
    NadirEngine *engine;
    NadirBackgroundWork work;
    NadirBackgroundDone done;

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

static void clear_task(gpointer data)
{
    NadirBackgroundTask *task = data;
    clear_job(&task->last);
    nadir_engine_unref(task->engine);
}

static void lose_owner(gpointer data, GObject *owner)
{
    NadirBackgroundTask *task = data;
    task->owner = NULL;
    nadir_background_task_cancel(task);
    g_rc_box_release_full(task, clear_task);
}

NadirBackgroundTask *nadir_background_task_new(gpointer owner, NadirEngine *engine,
                                               NadirBackgroundWork work, NadirBackgroundDone done)
{
    NadirBackgroundTask *task = g_rc_box_new(NadirBackgroundTask);
    *task = (NadirBackgroundTask){
        .owner = owner, .engine = nadir_engine_ref(engine), .work = work, .done = done};
    g_object_weak_ref(owner, lose_owner, task);
    return task;
}

static void note_progress(double fraction, gpointer task)
{
    ((NadirBackgroundTask *)task)->progress = fraction;
}

static void work_on_thread(GTask *result, gpointer source, gpointer data, GCancellable *cancellable)
{
    NadirBackgroundTask *task = data;
    NadirRun run = {.engine = task->engine,
                    .cancellable = cancellable,
                    .is_live = TRUE,
                    .progress = note_progress,
                    .progress_data = task};
    GError *error = NULL;
    task->work(task->running.data, &run, &error);
    nadir_run_clear(&run);
    if (error != NULL)
        g_task_return_error(result, error);
    else
        g_task_return_boolean(result, TRUE);
}

static void start_waiting(NadirBackgroundTask *task);

static void finish(GObject *source, GAsyncResult *result, gpointer data)
{
    NadirBackgroundTask *task = data;
    g_autoptr(GError) error = NULL;
    g_task_propagate_boolean(G_TASK(result), &error);
    gboolean cancelled = g_cancellable_is_cancelled(task->cancellable);
    g_clear_object(&task->cancellable);

    /* The owner may still point into the last job until it has heard of this one. */
    Job discarded = {0};
    if (cancelled) {
        move_job(&discarded, &task->running);
    } else {
        move_job(&discarded, &task->last);
        move_job(&task->last, &task->running);
    }
    start_waiting(task);
    if (!cancelled)
        task->done(task->owner, task->last.data, error);
    clear_job(&discarded);
    g_rc_box_release_full(task, clear_task);
    g_application_release(g_application_get_default());
}

static void start_waiting(NadirBackgroundTask *task)
{
    if (task->waiting.arena == NULL)
        return;
    move_job(&task->running, &task->waiting);
    task->cancellable = g_cancellable_new();
    task->started_at = g_get_monotonic_time();
    task->progress = 0;

    /* The program does not end under a worker, which may have a file to remove. */
    g_application_hold(g_application_get_default());
    g_autoptr(GTask) result = g_task_new(NULL, task->cancellable, finish, g_rc_box_acquire(task));
    g_task_set_task_data(result, task, NULL);
    g_task_run_in_thread(result, work_on_thread);
}

void nadir_background_task_start(NadirBackgroundTask *task, NadirArena *arena, gpointer job)
{
    move_job(&task->waiting, &(Job){.arena = arena, .data = job});
    if (task->cancellable == NULL)
        start_waiting(task);
    else if (g_get_monotonic_time() - task->started_at > grace_microseconds)
        g_cancellable_cancel(task->cancellable);
}

void nadir_background_task_stop(NadirBackgroundTask *task)
{
    clear_job(&task->waiting);
    g_cancellable_cancel(task->cancellable);
}

void nadir_background_task_cancel(NadirBackgroundTask *task)
{
    clear_job(&task->last);
    nadir_background_task_stop(task);
}

gpointer nadir_background_task_last(const NadirBackgroundTask *task)
{
    return task->last.data;
}

gboolean nadir_background_task_is_running(const NadirBackgroundTask *task)
{
    return task->waiting.arena != NULL ||
           (task->cancellable != NULL && !g_cancellable_is_cancelled(task->cancellable));
}

double nadir_background_task_progress(const NadirBackgroundTask *task)
{
    return task->progress;
}
