#include "source/remote/concurrent.h"

#include "engine/io-pool.h"

typedef struct {
    guint count;
    NadirConcurrentBody body;
    gpointer data;
    GCancellable *cancellable;

    GMutex lock; /* of the rest */
    guint next;
    guint failed_index;
    GError *error;
} Loop;

static gboolean take_index(Loop *loop, guint *index)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&loop->lock);
    if (loop->error != NULL || loop->next == loop->count)
        return FALSE;
    *index = loop->next++;
    return TRUE;
}

static gpointer work(gpointer data)
{
    Loop *loop = data;
    if (loop->cancellable != NULL)
        g_cancellable_push_current(loop->cancellable);
    guint index = 0;
    while (take_index(loop, &index)) {
        g_autoptr(GError) error = NULL;
        if (!g_cancellable_set_error_if_cancelled(loop->cancellable, &error) &&
            loop->body(index, loop->data, &error))
            continue;
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&loop->lock);
        if (loop->error == NULL || index < loop->failed_index) {
            g_clear_error(&loop->error);
            loop->error = g_steal_pointer(&error);
            loop->failed_index = index;
        }
    }
    if (loop->cancellable != NULL)
        g_cancellable_pop_current(loop->cancellable);
    return NULL;
}

gboolean nadir_run_concurrently(guint count, NadirConcurrentBody body, gpointer data,
                                GError **error)
{
    Loop loop = {
        .count = count, .body = body, .data = data, .cancellable = g_cancellable_get_current()};
    g_mutex_init(&loop.lock);
    GThread *helpers[NADIR_MAX_IO_REQUESTS] = {0};
    for (guint i = 1; i < MIN(count, G_N_ELEMENTS(helpers)); i++)
        helpers[i] = g_thread_try_new("opening", work, &loop, NULL);
    work(&loop);
    for (guint i = 0; i < G_N_ELEMENTS(helpers); i++)
        if (helpers[i] != NULL)
            g_thread_join(helpers[i]);
    g_mutex_clear(&loop.lock);
    if (loop.error == NULL)
        return TRUE;
    g_propagate_error(error, loop.error);
    return FALSE;
}

gboolean nadir_lock_unless_cancelled(GMutex *lock, GError **error)
{
    const gulong poll_us = 2000;
    while (!g_mutex_trylock(lock)) {
        if (g_cancellable_set_error_if_cancelled(g_cancellable_get_current(), error))
            return FALSE;
        g_usleep(poll_us);
    }
    return TRUE;
}
