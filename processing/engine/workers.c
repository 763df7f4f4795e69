#include "engine/workers.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    NICENESS = 5,          /* which leaves a third of a normal thread's share */
    MAX_JOBS_CLAIMED = 32, /* by all threads together: an export holds what is ahead of its turn */
    CHUNKS_LEFT = 4,       /* for each thread */
};

typedef struct Loop Loop;

struct NadirWorkers {
    GThreadPool *helpers;
    int helper_count;
    gboolean favours_main_thread;

    GMutex lock;
    Loop *urgent; /* that all threads help with, or NULL */
};

/* Reference-counted, because a busy helper may only get to it after the loop has ended. */
struct Loop {
    NadirWorkers *workers;
    gboolean is_urgent;
    NadirJobFunc job;
    gpointer data;
    int count, thread_count;

    GMutex lock;
    GCond idle;
    int next, running;
    gboolean has_failed;
    GError *error;
};

static void clear_loop(gpointer data)
{
    Loop *loop = data;
    g_cond_clear(&loop->idle);
    g_mutex_clear(&loop->lock);
}

/* Neighbouring tiles share blocks, for which their threads would wait on each other. So a thread
 * takes a chunk of jobs. Chunks shrink towards the end, so that all threads finish together. */
static int claim_chunk(Loop *loop)
{
    int length =
        MIN((loop->count - loop->next) / CHUNKS_LEFT, MAX_JOBS_CLAIMED) / loop->thread_count;
    loop->next += MAX(length, 1);
    return loop->next;
}

static void help(gpointer loop, gpointer unused);

static void help_urgent_loop(NadirWorkers *workers)
{
    g_mutex_lock(&workers->lock);
    Loop *urgent = workers->urgent != NULL ? g_atomic_rc_box_acquire(workers->urgent) : NULL;
    g_mutex_unlock(&workers->lock);
    if (urgent != NULL)
        help(urgent, NULL);
}

/* On Linux each thread has a priority of its own. A batch thread that wakes up preempts no other.
 */
static void lower_priority(void)
{
    static _Thread_local gboolean is_done;
    if (!is_done && gettid() != getpid()) {
        sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
        setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, getpid()) + NICENESS);
    }
    is_done = TRUE;
}

static void run_jobs(Loop *loop)
{
    if (loop->workers->favours_main_thread)
        lower_priority();
    g_mutex_lock(&loop->lock);
    for (int index = 0, end = 0; !loop->has_failed; index++) {
        if (index == end) {
            if (loop->next == loop->count)
                break;
            index = loop->next;
            end = claim_chunk(loop);
        }
        loop->running++;
        g_mutex_unlock(&loop->lock);

        if (!loop->is_urgent)
            help_urgent_loop(loop->workers);
        g_autoptr(GError) error = NULL;
        gboolean done = loop->job(index, loop->data, &error);

        g_mutex_lock(&loop->lock);
        loop->running--;
        if (!done && loop->error == NULL)
            loop->error = g_steal_pointer(&error);
        loop->has_failed |= !done;
    }
    g_cond_signal(&loop->idle);
    g_mutex_unlock(&loop->lock);
}

static void help(gpointer loop, gpointer unused)
{
    run_jobs(loop);
    g_atomic_rc_box_release_full(loop, clear_loop);
}

NadirWorkers *nadir_workers_new(int thread_count, gboolean favours_main_thread)
{
    NadirWorkers *workers = g_new0(NadirWorkers, 1);
    workers->favours_main_thread = favours_main_thread;
    workers->helper_count = thread_count - 1;
    g_mutex_init(&workers->lock);
    workers->helpers = g_thread_pool_new(help, NULL, workers->helper_count, TRUE, NULL);
    return workers;
}

void nadir_workers_free(NadirWorkers *workers)
{
    g_thread_pool_free(workers->helpers, FALSE, TRUE);
    g_mutex_clear(&workers->lock);
    g_free(workers);
}

static void replace_urgent_loop(NadirWorkers *workers, const Loop *old, Loop *new)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&workers->lock);
    if (workers->urgent == old)
        workers->urgent = new;
}

static gboolean run_loop(Loop wanted, GError **error)
{
    NadirWorkers *workers = wanted.workers;
    Loop *loop = g_atomic_rc_box_dup(sizeof wanted, &wanted);
    loop->thread_count = workers->helper_count + 1;
    g_mutex_init(&loop->lock);
    g_cond_init(&loop->idle);

    if (loop->is_urgent)
        replace_urgent_loop(workers, NULL, loop);
    for (int i = 0; i < MIN(workers->helper_count, loop->count - 1); i++)
        g_thread_pool_push(workers->helpers, g_atomic_rc_box_acquire(loop), NULL);
    run_jobs(loop);
    replace_urgent_loop(workers, loop, NULL);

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

gboolean nadir_workers_run(NadirWorkers *workers, int count, NadirJobFunc job, gpointer data,
                           GError **error)
{
    return run_loop((Loop){.workers = workers, .job = job, .data = data, .count = count}, error);
}

gboolean nadir_workers_run_first(NadirWorkers *workers, int count, NadirJobFunc job, gpointer data,
                                 GError **error)
{
    return run_loop(
        (Loop){.workers = workers, .is_urgent = TRUE, .job = job, .data = data, .count = count},
        error);
}
