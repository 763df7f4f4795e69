/* One HTTP exchange, through libcurl, which is loaded on first use. One thread runs the exchanges
 * of the whole process, at most NADIR_MAX_IO_REQUESTS at once, and they share their connections.
 *
 * Only http.c sends these, since it checks consent. */
#pragma once

#include "engine/io-pool.h"

typedef struct {
    const char *url;
    const char *subject;        /* names it in errors */
    const char *body;           /* JSON to POST, or NULL for a GET */
    const char *const *headers; /* "Name: value" up to a NULL, for the URL's own host; or NULL */
    NadirByteRange range;       /* of size 0 for the whole */
    gint64 max_bytes;   /* of a whole document, or of a file that comes instead of a range */
    gboolean is_search; /* which takes longer, and which catalogues throttle with status 403 */
} NadirHttpRequest;

typedef enum {
    NADIR_TRANSFER_ANSWERED, /* with any status */
    NADIR_TRANSFER_UNREACHABLE,
    NADIR_TRANSFER_STALLED,
    NADIR_TRANSFER_BROKEN,
    NADIR_TRANSFER_TOO_LARGE,
    NADIR_TRANSFER_IMPOSSIBLE, /* no retry can help, as with a false certificate */
} NadirTransferOutcome;

typedef struct {
    NadirTransferOutcome outcome;
    const char *reason; /* static: of an outcome other than an answer */
    char *url;          /* that gave it */
    int status;
    GHashTable *headers; /* by their names in lower case */
    GString *body;       /* of an error status, only the beginning */
    int whole_file;      /* a temporary file with what came instead of a range, or -1 */
    gint64 size;         /* of the body or that file */
} NadirHttpResponse;

void nadir_http_response_free(NadirHttpResponse *response);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NadirHttpResponse, nadir_http_response_free)

/* `name` is in lower case. NULL if it is absent. */
const char *nadir_http_response_header(const NadirHttpResponse *response, const char *name);

/* Waits for the outcome. It fails only without libcurl, and once the thread's current cancellable
 * is cancelled. */
NadirHttpResponse *nadir_transfer_run(const NadirHttpRequest *request, GError **error);

/* Ends the exchanges that have been begun or queued, as if they had stalled. */
void nadir_transfer_abandon_all(void);

/* The bytes of all bodies since the program began. */
gint64 nadir_transfer_count_received(void);
