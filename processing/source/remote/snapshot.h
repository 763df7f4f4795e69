/* What a server said of a URL at one time: the first bytes of a file, or a whole document. The disk
 * cache keeps it under the URL without its signature. It is trusted for a day, or for as long as
 * the server says, and after that whenever the server cannot be asked. */
#pragma once

#include "source/remote/http.h"

typedef struct {
    gint64 size;     /* of the whole file */
    char *validator; /* the ETag, else the time of the last change, else empty */
    char *version;   /* the key under which the cache keeps the rest of the file */
    GBytes *bytes;
    gint64 fetched_us, expiry_us; /* from 1970 */
} NadirSnapshot;

/* Takes the bytes. */
NadirSnapshot *nadir_snapshot_new(const char *url, const NadirHttpResponse *response, gint64 size,
                                  GBytes *bytes);
void nadir_snapshot_free(NadirSnapshot *snapshot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NadirSnapshot, nadir_snapshot_free)

const char *nadir_http_response_validator(const NadirHttpResponse *response);

typedef NadirSnapshot *(*NadirSnapshotFetch)(const NadirHttpRequest *request, gpointer data,
                                             GError **error);

/* From the cache, or else through `fetch`. */
NadirSnapshot *nadir_snapshot_get(const NadirHttpRequest *request, NadirSnapshotFetch fetch,
                                  gpointer data, GError **error);

/* Ends the trust in what has been fetched until now: from a URL's host, for every process; or from
 * all hosts, for this process. */
void nadir_snapshots_expire_host(const char *url);
void nadir_snapshots_expire_all(void);

/* A whole document, such as an item, a thumbnail or a basemap's tile. Its bytes are followed by no
 * NUL. This waits, so it belongs on a worker. `cancellable` may be NULL. */
GBytes *nadir_download(const char *url, int max_mib, GCancellable *cancellable, GError **error);
