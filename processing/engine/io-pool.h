/* The threads that wait for disks and networks, so that compute threads need not. The process has
 * one pool, which starts its threads when they are first needed. Any thread may use it. */
#pragma once

#include <gio/gio.h>

enum {
    NADIR_MAX_IO_REQUESTS = 32, /* in flight at once; the rest wait in the order of their start */
};

typedef struct {
    gint64 offset;
    size_t size;
} NadirByteRange;

/* What the engine knows of a file. `read` is called from several threads at once, and fails
 * promptly once the thread's g_cancellable_get_current() is cancelled. */
typedef struct NadirByteSource NadirByteSource;
struct NadirByteSource {
    gboolean (*read)(const NadirByteSource *source, NadirByteRange range, void *bytes,
                     GError **error);

    /* Optional: whether a range can be read without a request to a server. */
    gboolean (*is_cached)(const NadirByteSource *source, NadirByteRange range);

    /* Only for a source that stands for a file whose header is read on first use. Reading no bytes
     * from it does that. This gives the file's own source afterwards, and NULL before. */
    const NadirByteSource *(*find_opened)(const NadirByteSource *source);
};

typedef struct NadirIoRequest NadirIoRequest;

/* The source must outlive the request. */
NadirIoRequest *nadir_io_request_start(const NadirByteSource *source, NadirByteRange range);

/* Moves the request to the front of the queue, and waits until it has ended, well or badly. This
 * fails only by being cancelled. */
gboolean nadir_io_request_wait(NadirIoRequest *request, GCancellable *cancellable, GError **error);

/* Of one that has ended. */
gboolean nadir_io_request_has_succeeded(const NadirIoRequest *request);

void nadir_io_request_cancel(NadirIoRequest *request);
/* Cancels the request, and waits until it no longer uses its source. */
void nadir_io_request_free(NadirIoRequest *request);

/* Offers the bytes of some ended requests to the calling thread's reads, until it is called with
 * NULL. That is how they reach a decoder which reads through callbacks, as libtiff does. */
void nadir_io_set_prefetched(const GPtrArray *requests);

/* The bytes of a range if the calling thread has been offered them, and otherwise NULL. A request
 * that failed offers nothing, so the reader tries for itself and reports what it meets. */
const void *nadir_io_find_prefetched(const NadirByteSource *source, NadirByteRange range);

/* For a display of progress: about how many bytes the running passes have yet to fetch from slow
 * files. Requests count by themselves; read-ahead adds and takes back what it has yet to request.
 */
gint64 nadir_io_count_pending_bytes(void);
void nadir_io_add_pending_bytes(gint64 bytes);
