#include "source/remote/snapshot.h"

#include "source/remote/disk-cache.h"
#include "source/remote/tokens.h"
#include "source/remote/url.h"

#include <stdatomic.h>

enum {
    USUAL_LIFE_SECONDS = 24 * 3600,
    MAX_LIFE_SECONDS = 365 * USUAL_LIFE_SECONDS,
    MISSING_SIZE = -1, /* of a snapshot that records a 404 */
};

static atomic_int_fast64_t all_expired_us;

const char *nadir_http_response_validator(const NadirHttpResponse *response)
{
    const char *validator = nadir_http_response_header(response, "etag");
    if (validator == NULL)
        validator = nadir_http_response_header(response, "last-modified");
    return validator != NULL ? validator : "";
}

static gint64 read_life_seconds(const NadirHttpResponse *response)
{
    const char *control = nadir_http_response_header(response, "cache-control");
    if (control == NULL)
        return USUAL_LIFE_SECONDS;
    if (strcasestr(control, "no-cache") != NULL || strcasestr(control, "no-store") != NULL)
        return 0;
    const char *age = strcasestr(control, "max-age=");
    if (age == NULL)
        return USUAL_LIFE_SECONDS;
    gint64 seconds = g_ascii_strtoll(age + strlen("max-age="), NULL, 10);
    return CLAMP(seconds, 0, MAX_LIFE_SECONDS);
}

/* Without a validator nothing shows that two answers are of one file, so each is a new version. */
static char *name_version(const char *url, const NadirSnapshot *snapshot)
{
    g_autofree char *address = nadir_url_without_signature(url);
    g_autofree char *content = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, snapshot->bytes);
    g_autofree char *text = g_strdup_printf(
        "%s\n%s\n%s\n%" G_GINT64_FORMAT "\n%" G_GINT64_FORMAT, address, snapshot->validator,
        content, snapshot->size, *snapshot->validator == '\0' ? snapshot->fetched_us : 0);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
}

NadirSnapshot *nadir_snapshot_new(const char *url, const NadirHttpResponse *response, gint64 size,
                                  GBytes *bytes)
{
    NadirSnapshot *snapshot = g_new(NadirSnapshot, 1);
    gint64 now_us = g_get_real_time();
    *snapshot = (NadirSnapshot){.size = size,
                                .validator = g_strdup(nadir_http_response_validator(response)),
                                .bytes = bytes,
                                .fetched_us = now_us,
                                .expiry_us = now_us + read_life_seconds(response) * G_USEC_PER_SEC};
    snapshot->version = name_version(url, snapshot);
    if (*snapshot->validator == '\0' && size > (gint64)g_bytes_get_size(bytes))
        snapshot->expiry_us = now_us;
    return snapshot;
}

void nadir_snapshot_free(NadirSnapshot *snapshot)
{
    g_free(snapshot->validator);
    g_free(snapshot->version);
    g_bytes_unref(snapshot->bytes);
    g_free(snapshot);
}

static void store(const char *key, const char *name, const NadirSnapshot *snapshot)
{
    GVariant *content = g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, snapshot->bytes, TRUE);
    g_autoptr(GVariant) record = g_variant_ref_sink(
        g_variant_new("(xxx^ays@ay)", snapshot->size, snapshot->fetched_us, snapshot->expiry_us,
                      snapshot->validator, snapshot->version, content));
    nadir_disk_cache_put(key, name, g_variant_get_data(record), g_variant_get_size(record));
}

static NadirSnapshot *load(const char *key, const char *name)
{
    g_autoptr(GBytes) bytes = nadir_disk_cache_get(key, name);
    if (bytes == NULL)
        return NULL;
    g_autoptr(GVariant) record =
        g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE("(xxxaysay)"), bytes, FALSE));
    g_autoptr(GVariant) content = NULL;
    NadirSnapshot *snapshot = g_new(NadirSnapshot, 1);
    g_variant_get(record, "(xxx^ays@ay)", &snapshot->size, &snapshot->fetched_us,
                  &snapshot->expiry_us, &snapshot->validator, &snapshot->version, &content);
    snapshot->bytes = g_variant_get_data_as_bytes(content);
    return snapshot;
}

void nadir_snapshots_expire_host(const char *url)
{
    g_autofree char *host = nadir_url_host(url);
    gint64 now_us = g_get_real_time();
    nadir_disk_cache_put(host, "expired", &now_us, sizeof now_us);
}

void nadir_snapshots_expire_all(void)
{
    all_expired_us = g_get_real_time();
}

static gboolean is_fresh(const NadirSnapshot *snapshot, const char *url)
{
    gint64 host_expired_us = 0;
    g_autofree char *host = nadir_url_host(url);
    g_autoptr(GBytes) mark = host != NULL ? nadir_disk_cache_get(host, "expired") : NULL;
    if (mark != NULL && g_bytes_get_size(mark) == sizeof host_expired_us)
        memcpy(&host_expired_us, g_bytes_get_data(mark, NULL), sizeof host_expired_us);
    return snapshot->fetched_us > MAX(host_expired_us, all_expired_us) &&
           g_get_real_time() < snapshot->expiry_us;
}

static gboolean may_use_stale(const GError *failure)
{
    return nadir_is_network_error(failure, NADIR_NETWORK_ERROR_NO_CONSENT) ||
           (nadir_is_network_error(failure, NADIR_NETWORK_ERROR_UNREACHABLE) &&
            all_expired_us == 0);
}

NadirSnapshot *nadir_snapshot_get(const NadirHttpRequest *request, NadirSnapshotFetch fetch,
                                  gpointer data, GError **error)
{
    g_autofree char *key = nadir_url_without_signature(request->url);
    const char *name = request->range.size > 0 ? "head" : "document";
    g_autoptr(NadirSnapshot) cached = load(key, name);
    if (cached != NULL && is_fresh(cached, request->url))
        return g_steal_pointer(&cached);

    g_autoptr(GError) failure = NULL;
    NadirSnapshot *fetched = fetch(request, data, &failure);
    if (fetched != NULL) {
        store(key, name, fetched);
        return fetched;
    }
    /* A job that did without a file can then do so offline. */
    if (nadir_is_network_error(failure, NADIR_NETWORK_ERROR_MISSING)) {
        g_autoptr(GBytes) nothing = g_bytes_new(NULL, 0);
        store(key, name,
              &(NadirSnapshot){
                  .size = MISSING_SIZE, .validator = "", .version = "", .bytes = nothing});
    }
    if (cached == NULL || !may_use_stale(failure))
        g_propagate_error(error, g_steal_pointer(&failure));
    else if (cached->size == MISSING_SIZE)
        nadir_network_fail(error, NADIR_NETWORK_ERROR_MISSING, request->subject,
                           _("It was missing when its server was last asked."));
    else
        return g_steal_pointer(&cached);
    return NULL;
}

static NadirSnapshot *fetch_document(const NadirHttpRequest *request, gpointer unused,
                                     GError **error)
{
    g_autoptr(NadirHttpResponse) response = nadir_http_fetch_signed(request, error);
    if (response == NULL)
        return NULL;
    return nadir_snapshot_new(request->url, response, response->size,
                              g_bytes_new(response->body->str, response->body->len));
}

GBytes *nadir_download(const char *url, int max_mib, GCancellable *cancellable, GError **error)
{
    g_autofree char *subject = nadir_url_tail(url, 1);
    NadirHttpRequest request = {.url = url, .subject = subject, .max_bytes = (gint64)max_mib << 20};
    if (cancellable != NULL)
        g_cancellable_push_current(cancellable);
    g_autoptr(NadirSnapshot) snapshot = nadir_snapshot_get(&request, fetch_document, NULL, error);
    if (cancellable != NULL)
        g_cancellable_pop_current(cancellable);
    return snapshot != NULL ? g_bytes_ref(snapshot->bytes) : NULL;
}
