#include "engine/io-pool.h"

typedef enum {
    QUEUED,
    RUNNING,
    ENDED,
} State;

struct NadirIoRequest {
    const NadirByteSource *source;
    NadirByteRange range;
    GCancellable *cancellable;

    /* Under the lock */
    State state;
    GList link;
    char *bytes; /* NULL unless it has ended well */
};

/* The pool has a queue of its own, since a request cannot be taken out of a GThreadPool's. */
static GMutex lock;
static GCond request_ended;
static GQueue queue;
static GThreadPool *threads;
static gint64 pending_bytes;

static _Thread_local const GPtrArray *prefetched;

static char *fetch(const NadirIoRequest *request)
{
    g_autofree char *bytes = g_try_malloc(MAX(request->range.size, 1));
    if (bytes == NULL)
        return NULL;
    g_cancellable_push_current(request->cancellable);
    gboolean is_read = request->source->read(request->source, request->range, bytes, NULL);
    g_cancellable_pop_current(request->cancellable);
    return is_read ? g_steal_pointer(&bytes) : NULL;
}

static void serve_next_request(gpointer token, gpointer unused)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    GList *link = g_queue_pop_head_link(&queue);
    if (link == NULL)
        return;
    NadirIoRequest *request = link->data;
    request->state = RUNNING;

    g_mutex_unlock(&lock);
    char *bytes = fetch(request);
    g_mutex_lock(&lock);

    request->bytes = bytes;
    pending_bytes -= (gint64)request->range.size;
    request->state = ENDED;
    g_cond_broadcast(&request_ended);
}

NadirIoRequest *nadir_io_request_start(const NadirByteSource *source, NadirByteRange range)
{
    NadirIoRequest *request = g_new(NadirIoRequest, 1);
    *request = (NadirIoRequest){.source = source,
                                .range = range,
                                .cancellable = g_cancellable_new(),
                                .state = QUEUED,
                                .link.data = request};

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (threads == NULL)
        threads = g_thread_pool_new(serve_next_request, NULL, NADIR_MAX_IO_REQUESTS, FALSE, NULL);
    g_queue_push_tail_link(&queue, &request->link);
    pending_bytes += (gint64)range.size;
    g_thread_pool_push(threads, &queue, NULL);
    return request;
}

static void wake_waiting_threads(GCancellable *cancellable, gpointer unused)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    g_cond_broadcast(&request_ended);
}

gboolean nadir_io_request_wait(NadirIoRequest *request, GCancellable *cancellable, GError **error)
{
    gulong handler = 0;
    if (cancellable != NULL)
        handler = g_cancellable_connect(cancellable, G_CALLBACK(wake_waiting_threads), NULL, NULL);

    g_mutex_lock(&lock);
    if (request->state == QUEUED) {
        g_queue_unlink(&queue, &request->link);
        g_queue_push_head_link(&queue, &request->link);
    }
    while (request->state != ENDED && !g_cancellable_is_cancelled(cancellable))
        g_cond_wait(&request_ended, &lock);
    g_mutex_unlock(&lock);

    g_cancellable_disconnect(cancellable, handler);
    return !g_cancellable_set_error_if_cancelled(cancellable, error);
}

gboolean nadir_io_request_has_succeeded(const NadirIoRequest *request)
{
    return request->bytes != NULL;
}

void nadir_io_request_cancel(NadirIoRequest *request)
{
    g_mutex_lock(&lock);
    if (request->state == QUEUED) {
        g_queue_unlink(&queue, &request->link);
        pending_bytes -= (gint64)request->range.size;
        request->state = ENDED;
    }
    g_mutex_unlock(&lock);
    g_cancellable_cancel(request->cancellable);
}

void nadir_io_request_free(NadirIoRequest *request)
{
    nadir_io_request_cancel(request);
    nadir_io_request_wait(request, NULL, NULL);
    g_object_unref(request->cancellable);
    g_free(request->bytes);
    g_free(request);
}

void nadir_io_set_prefetched(const GPtrArray *requests)
{
    prefetched = requests;
}

const void *nadir_io_find_prefetched(const NadirByteSource *source, NadirByteRange range)
{
    for (guint i = 0; prefetched != NULL && i < prefetched->len; i++) {
        const NadirIoRequest *request = prefetched->pdata[i];
        gint64 start = range.offset - request->range.offset;
        if (request->source == source && request->bytes != NULL && start >= 0 &&
            start + range.size <= request->range.size)
            return request->bytes + start;
    }
    return NULL;
}

gint64 nadir_io_count_pending_bytes(void)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    return pending_bytes;
}

void nadir_io_add_pending_bytes(gint64 bytes)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    pending_bytes += bytes;
}
