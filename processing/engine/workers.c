#include "engine/workers.h"

struct NadirWorkers {
    GThreadPool *helpers;
    int helper_count;
};

/* Reference-counted, because a busy helper may only get to it after the loop has ended. */
typedef struct {
    NadirJobFunc job;
    gpointer data;
    int count;

    GMutex lock;
    GCond idle;
    int next, running;
    GError *error;
} Loop;

static void clear_loop(gpointer data)
{
    Loop *loop = data;
    g_cond_clear(&loop->idle);
    g_mutex_clear(&loop->lock);
}

static void run_jobs(Loop *loop)
{
    g_mutex_lock(&loop->lock);
    while (loop->next < loop->count) {
        int index = loop->next++;
        loop->running++;
        g_mutex_unlock(&loop->lock);

        g_autoptr(GError) error = NULL;
        gboolean done = loop->job(index, loop->data, &error);

        g_mutex_lock(&loop->lock);
        loop->running--;
        if (!done && loop->error == NULL) {
            loop->error = g_steal_pointer(&error);
            loop->next = loop->count;
        }
    }
    g_cond_signal(&loop->idle);
    g_mutex_unlock(&loop->lock);
}

static void help(gpointer loop, gpointer unused)
{
    run_jobs(loop);
    g_atomic_rc_box_release_full(loop, clear_loop);
}

NadirWorkers *nadir_workers_new(int thread_count)
{
    NadirWorkers *workers = g_new0(NadirWorkers, 1);
    workers->helper_count = thread_count - 1;
    workers->helpers = g_thread_pool_new(help, NULL, workers->helper_count, TRUE, NULL);
    return workers;
}

void nadir_workers_free(NadirWorkers *workers)
{
    g_thread_pool_free(workers->helpers, FALSE, TRUE);
    g_free(workers);
}

gboolean nadir_workers_run(NadirWorkers *workers, int count, NadirJobFunc job, gpointer data,
                           GError **error)
{
    Loop *loop = g_atomic_rc_box_new(Loop);
    *loop = (Loop){.job = job, .data = data, .count = count};
    g_mutex_init(&loop->lock);
    g_cond_init(&loop->idle);

    for (int i = 0; i < MIN(workers->helper_count, count - 1); i++)
        g_thread_pool_push(workers->helpers, g_atomic_rc_box_acquire(loop), NULL);
    run_jobs(loop);

    g_mutex_lock(&loop->lock);
    while (loop->running > 0)
        g_cond_wait(&loop->idle, &loop->lock);
    GError *failure = loop->error;
    g_mutex_unlock(&loop->lock);
    g_atomic_rc_box_release_full(loop, clear_loop);

    if (failure != NULL)
        g_propagate_error(error, failure);
    return failure == NULL;
}
