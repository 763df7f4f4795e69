#include "source/remote/transfer.h"

#include "base/temporary-file.h"
#include "source/remote/curl.h"
#include "source/remote/network.h"
#include "source/remote/url.h"

#include <stdatomic.h>

enum {
    MAX_ERROR_BODY_BYTES = 16 << 10,
    MAX_HEADERS = 200,
    MIN_PROGRESS_BYTES = 4 << 10, /* within each timeout, so that a trickle counts as a stall */
    SEARCH_PATIENCE = 3,          /* timeouts: Planetary Computer gives up after 30 s */
    BUSY_POLL_MS = 50,
    IDLE_POLL_MS = 3600 * 1000,
};

typedef struct {
    const NadirHttpRequest *request;
    NadirHttpResponse *response;
    CURL *easy;
    struct curl_slist *header_list;
    gint64 timeout_us;

    /* The transfer thread's */
    gint64 deadline_us;
    gint64 size_at_progress;
    gboolean has_outcome; /* a callback has ended it, and said why */

    /* Under the lock */
    gboolean is_abandoned;
    gboolean has_ended;
    GCond ended;
} Transfer;

static GMutex lock;
static GQueue waiting;
static GQueue unfinished; /* both the waiting and the running */
static CURLM *multi;
static atomic_int_fast64_t received_bytes;

void nadir_http_response_free(NadirHttpResponse *response)
{
    if (response->whole_file >= 0)
        close(response->whole_file);
    g_string_free(response->body, TRUE);
    g_hash_table_unref(response->headers);
    g_free(response->url);
    g_free(response);
}

const char *nadir_http_response_header(const NadirHttpResponse *response, const char *name)
{
    return g_hash_table_lookup(response->headers, name);
}

gint64 nadir_transfer_count_received(void)
{
    return received_bytes;
}

/* Gives what a callback returns to stop libcurl. */
static size_t stop(Transfer *transfer, NadirTransferOutcome outcome, const char *reason)
{
    transfer->response->outcome = outcome;
    transfer->response->reason = reason;
    transfer->has_outcome = TRUE;
    return 0;
}

static size_t take_header(char *bytes, size_t one, size_t size, void *data)
{
    NadirHttpResponse *response = ((Transfer *)data)->response;
    g_autofree char *line = g_strndup(bytes, size);
    char *colon = strchr(line, ':');
    if (g_str_has_prefix(line, "HTTP/")) {
        /* A proxy's answer, or an interim one, may have come before. */
        g_hash_table_remove_all(response->headers);
        response->status = (int)g_ascii_strtoll(line + strcspn(line, " "), NULL, 10);
    } else if (colon != NULL && g_hash_table_size(response->headers) < MAX_HEADERS) {
        g_hash_table_insert(response->headers, g_ascii_strdown(line, colon - line),
                            g_strdup(g_strstrip(colon + 1)));
    }
    return size;
}

static gboolean append_to_file(NadirHttpResponse *response, const char *bytes, size_t size)
{
    if (response->whole_file < 0)
        response->whole_file = nadir_temporary_open(NULL);
    return response->whole_file >= 0 &&
           nadir_temporary_write(response->whole_file, response->size, bytes, size, NULL);
}

static gboolean would_be_too_large(const Transfer *transfer, size_t more)
{
    const NadirHttpResponse *response = transfer->response;
    gint64 limit = transfer->request->max_bytes;
    if (response->status == 206)
        limit = (gint64)transfer->request->range.size;
    const char *length = nadir_http_response_header(response, "content-length");
    return response->size + (gint64)more > limit ||
           (length != NULL && g_ascii_strtoll(length, NULL, 10) > limit);
}

static size_t take_body(char *bytes, size_t one, size_t size, void *data)
{
    Transfer *transfer = data;
    NadirHttpResponse *response = transfer->response;
    received_bytes += (gint64)size;
    gboolean is_success = response->status / 100 == 2;
    if (!is_success && response->size > MAX_ERROR_BODY_BYTES)
        return stop(transfer, NADIR_TRANSFER_ANSWERED, NULL);
    if (is_success && would_be_too_large(transfer, size))
        return stop(transfer, NADIR_TRANSFER_TOO_LARGE, NULL);

    if (response->status != 200 || transfer->request->range.size == 0)
        g_string_append_len(response->body, bytes, (gssize)size);
    else if (!append_to_file(response, bytes, size))
        return stop(transfer, NADIR_TRANSFER_IMPOSSIBLE, _("The temporary folder is full"));
    response->size += (gint64)size;
    if (response->size >= transfer->size_at_progress + MIN_PROGRESS_BYTES) {
        transfer->size_at_progress = response->size;
        transfer->deadline_us = g_get_monotonic_time() + transfer->timeout_us;
    }
    return size;
}

static NadirTransferOutcome classify(CURLcode code)
{
    switch (code) {
    case CURLE_OK:
        return NADIR_TRANSFER_ANSWERED;
    case CURLE_COULDNT_RESOLVE_PROXY:
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_CONNECT:
        return NADIR_TRANSFER_UNREACHABLE;
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_URL_MALFORMAT:
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
        return NADIR_TRANSFER_IMPOSSIBLE;
    default:
        return NADIR_TRANSFER_BROKEN;
    }
}

/* Under the lock. The transfer's own thread may free it afterwards. */
static void end_transfer(GPtrArray *running, Transfer *transfer)
{
    libcurl.multi_remove_handle(multi, transfer->easy);
    g_ptr_array_remove_fast(running, transfer);
    transfer->has_ended = TRUE;
    g_cond_signal(&transfer->ended);
}

static void end_finished(GPtrArray *running)
{
    int left = 0;
    const CURLMsg *message = libcurl.multi_info_read(multi, &left);
    for (; message != NULL; message = libcurl.multi_info_read(multi, &left)) {
        guint index = 0;
        while (((Transfer *)running->pdata[index])->easy != message->easy_handle)
            index++;
        Transfer *transfer = running->pdata[index];
        CURLcode code = message->data.result;
        if (!transfer->has_outcome)
            stop(transfer, classify(code), libcurl.easy_strerror(code));
        end_transfer(running, transfer);
    }
}

static void end_stalled_and_abandoned(GPtrArray *running)
{
    gint64 now_us = g_get_monotonic_time();
    for (guint i = running->len; i-- > 0;) {
        Transfer *transfer = running->pdata[i];
        if (transfer->is_abandoned || now_us > transfer->deadline_us) {
            stop(transfer, NADIR_TRANSFER_STALLED, _("It has stopped sending"));
            end_transfer(running, transfer);
        }
    }
}

static void start_waiting(GPtrArray *running)
{
    while (running->len < NADIR_MAX_IO_REQUESTS && !g_queue_is_empty(&waiting)) {
        Transfer *transfer = g_queue_pop_head(&waiting);
        transfer->deadline_us = g_get_monotonic_time() + transfer->timeout_us;
        g_ptr_array_add(running, transfer);
        libcurl.multi_add_handle(multi, transfer->easy);
    }
}

static gpointer run_transfers(gpointer unused)
{
    g_autoptr(GPtrArray) running = g_ptr_array_new();
    for (;;) {
        int active = 0;
        libcurl.multi_perform(multi, &active);
        g_mutex_lock(&lock);
        end_finished(running);
        end_stalled_and_abandoned(running);
        start_waiting(running);
        g_mutex_unlock(&lock);
        libcurl.multi_poll(multi, NULL, 0, running->len > 0 ? BUSY_POLL_MS : IDLE_POLL_MS, NULL);
    }
    return NULL;
}

static gpointer start_thread(gpointer unused)
{
    multi = libcurl.multi_init();
    libcurl.multi_setopt(multi, CURLMOPT_MAXCONNECTS, (long)NADIR_MAX_IO_REQUESTS);
    libcurl.multi_setopt(multi, CURLMOPT_MAX_TOTAL_CONNECTIONS, (long)NADIR_MAX_IO_REQUESTS);
    return g_thread_new("transfers", run_transfers, NULL);
}

static struct curl_slist *list_headers(const NadirHttpRequest *request)
{
    struct curl_slist *list = NULL;
    for (const char *const *line = request->headers; line != NULL && *line != NULL; line++)
        list = libcurl.slist_append(list, *line);
    if (request->body != NULL)
        list = libcurl.slist_append(list, "Content-Type: application/json");
    return list;
}

static void set_options(Transfer *transfer)
{
    const NadirHttpRequest *request = transfer->request;
    CURL *easy = transfer->easy;
    libcurl.easy_setopt(easy, CURLOPT_URL, request->url);
    libcurl.easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https");
    libcurl.easy_setopt(easy, CURLOPT_USERAGENT, "Nadir/" NADIR_VERSION);
    libcurl.easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
#if CURL_AT_LEAST_VERSION(7, 87, 0)
    /* Otherwise a transfer cannot be ended until its name server has answered. */
    libcurl.easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L);
#endif
    libcurl.easy_setopt(easy, CURLOPT_BUFFERSIZE, 128L << 10);
    libcurl.easy_setopt(easy, CURLOPT_HTTPHEADER, transfer->header_list);
    libcurl.easy_setopt(easy, CURLOPT_HEADERFUNCTION, take_header);
    libcurl.easy_setopt(easy, CURLOPT_HEADERDATA, transfer);
    libcurl.easy_setopt(easy, CURLOPT_WRITEFUNCTION, take_body);
    libcurl.easy_setopt(easy, CURLOPT_WRITEDATA, transfer);
    if (nadir_url_is_loopback(request->url))
        libcurl.easy_setopt(easy, CURLOPT_PROXY, "");
    if (request->body != NULL)
        libcurl.easy_setopt(easy, CURLOPT_POSTFIELDS, request->body);
    if (request->range.size == 0) {
        libcurl.easy_setopt(easy, CURLOPT_ACCEPT_ENCODING, "");
        return;
    }
    g_autofree char *range =
        g_strdup_printf("%" G_GINT64_FORMAT "-%" G_GINT64_FORMAT, request->range.offset,
                        request->range.offset + (gint64)request->range.size - 1);
    libcurl.easy_setopt(easy, CURLOPT_RANGE, range);
}

static void abandon_locked(Transfer *transfer)
{
    transfer->is_abandoned = TRUE;
    if (g_queue_remove(&waiting, transfer)) {
        stop(transfer, NADIR_TRANSFER_STALLED, _("It has stopped sending"));
        transfer->has_ended = TRUE;
        g_cond_signal(&transfer->ended);
    }
    libcurl.multi_wakeup(multi);
}

static void abandon(GCancellable *cancellable, gpointer transfer)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    abandon_locked(transfer);
}

void nadir_transfer_abandon_all(void)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    for (GList *link = unfinished.head; link != NULL; link = link->next)
        abandon_locked(link->data);
}

static void run_and_wait(Transfer *transfer, GCancellable *cancellable)
{
    g_mutex_lock(&lock);
    g_queue_push_tail(&waiting, transfer);
    g_queue_push_tail(&unfinished, transfer);
    g_mutex_unlock(&lock);
    libcurl.multi_wakeup(multi);

    gulong handler = 0;
    if (cancellable != NULL)
        handler = g_cancellable_connect(cancellable, G_CALLBACK(abandon), transfer, NULL);
    g_mutex_lock(&lock);
    while (!transfer->has_ended)
        g_cond_wait(&transfer->ended, &lock);
    g_queue_remove(&unfinished, transfer);
    g_mutex_unlock(&lock);
    g_cancellable_disconnect(cancellable, handler);
}

NadirHttpResponse *nadir_transfer_run(const NadirHttpRequest *request, GError **error)
{
    static GOnce once = G_ONCE_INIT;
    GCancellable *cancellable = g_cancellable_get_current();
    if (g_cancellable_set_error_if_cancelled(cancellable, error) || !nadir_curl_load(error))
        return NULL;
    g_once(&once, start_thread, NULL);

    g_autoptr(NadirHttpResponse) response = g_new(NadirHttpResponse, 1);
    *response = (NadirHttpResponse){
        .headers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .body = g_string_sized_new(request->range.size),
        .whole_file = -1};
    double timeout = nadir_network_timeout() * (request->is_search ? SEARCH_PATIENCE : 1);
    Transfer transfer = {.request = request,
                         .response = response,
                         .easy = libcurl.easy_init(),
                         .header_list = list_headers(request),
                         .timeout_us = (gint64)(timeout * G_USEC_PER_SEC)};
    g_cond_init(&transfer.ended);
    set_options(&transfer);
    run_and_wait(&transfer, cancellable);
    g_cond_clear(&transfer.ended);
    libcurl.easy_cleanup(transfer.easy);
    libcurl.slist_free_all(transfer.header_list);
    if (g_cancellable_set_error_if_cancelled(cancellable, error))
        return NULL;
    return g_steal_pointer(&response);
}
