/* Threads that wait for the network: loops whose round trips overlap, and locks held meanwhile. */
#pragma once

#include <gio/gio.h>

typedef gboolean (*NadirConcurrentBody)(guint index, gpointer data, GError **error);

/* Runs the body for each index below `count`, on as many threads as requests may be in flight. Each
 * has the caller's g_cancellable_get_current(). After a failure no further body is begun, and the
 * error is that of the lowest index. */
gboolean nadir_run_concurrently(guint count, NadirConcurrentBody body, gpointer data,
                                GError **error);

/* Locks a mutex whose holder may be waiting for a server. Fails, without the lock, once the
 * thread's g_cancellable_get_current() is cancelled. */
gboolean nadir_lock_unless_cancelled(GMutex *lock, GError **error);
