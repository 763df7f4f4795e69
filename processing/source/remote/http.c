#include "source/remote/http.h"

#include "base/json.h"
#include "base/number.h"
#include "source/location.h"
#include "source/remote/url.h"

enum {
    MAX_REDIRECTS = 8,
    MAX_RETRIES = 5,
    MAX_SLOW_RETRIES = 2,   /* where each attempt may take a whole timeout */
    MAX_WAIT_MULTIPLE = 75, /* of the first wait, that a server may ask for: a minute */
    MAX_EXPLANATION_LETTERS = 200,
};

gboolean nadir_http_fail_login(const char *subject, const char *host, GError **error)
{
    return nadir_network_fail(
        error, NADIR_NETWORK_ERROR_DENIED, subject,
        _("%s needs a login or a newer token, and Nadir cannot log in. Planetary Computer has "
          "Landsat, Sentinel-2 and HLS without one."),
        host);
}

static char *find_destination(const NadirHttpRequest *request, GError **error)
{
    g_autoptr(GUri) uri = nadir_url_parse(request->url);
    const char *mirror = g_getenv("NADIR_MIRROR");
    if (mirror == NULL || *mirror == '\0' || nadir_url_is_loopback(request->url))
        return g_uri_to_string(uri);
    g_autofree char *host = nadir_url_host(request->url);
    if (!nadir_is_url(mirror)) {
        nadir_network_fail(error, NADIR_NETWORK_ERROR_UNREACHABLE, request->subject,
                           _("NADIR_MIRROR does not let Nadir reach %s."), host);
        return NULL;
    }
    const char *query = g_uri_get_query(uri);
    return g_strconcat(mirror, "/", host, g_uri_get_path(uri), query != NULL ? "?" : NULL, query,
                       NULL);
}

static NadirHttpResponse *send_once(const NadirHttpRequest *request, GError **error)
{
    if (!nadir_network_check(request->url, request->subject, error))
        return NULL;
    g_autofree char *destination = find_destination(request, error);
    if (destination == NULL)
        return NULL;
    NadirHttpRequest routed = *request;
    routed.url = destination;
    NadirHttpResponse *response = nadir_transfer_run(&routed, error);
    if (response != NULL)
        response->url = g_strdup(request->url);
    return response;
}

static const char *find_redirect(const NadirHttpResponse *response)
{
    if (response->outcome != NADIR_TRANSFER_ANSWERED || response->status / 100 != 3)
        return NULL;
    return nadir_http_response_header(response, "location");
}

static gboolean is_encrypted(const char *url)
{
    return g_ascii_strncasecmp(url, "https:", strlen("https:")) == 0;
}

/* The new URL lives in the arena. */
static gboolean follow_redirect(NadirArena *arena, NadirHttpRequest *request,
                                const NadirHttpResponse *response, GError **error)
{
    const char *url =
        nadir_arena_keep(arena, nadir_url_resolve(request->url, find_redirect(response)), g_free);
    if (url == NULL || (is_encrypted(request->url) && !is_encrypted(url)))
        return nadir_network_fail(error, NADIR_NETWORK_ERROR_FAILED, request->subject,
                                  _("The server redirects it to an address that is not followed. "
                                    "Only HTTP and HTTPS are, and never from HTTPS to HTTP."));
    g_autofree char *old_host = nadir_url_host(request->url);
    g_autofree char *new_host = nadir_url_host(url);
    if (!g_str_equal(old_host, new_host))
        request->headers = NULL;
    if (response->status == 303)
        request->body = NULL;
    request->url = url;
    return TRUE;
}

static NadirHttpResponse *send_with_redirects(const NadirHttpRequest *original, GError **error)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    NadirHttpRequest request = *original;
    for (int i = 0; i <= MAX_REDIRECTS; i++) {
        g_autoptr(NadirHttpResponse) response = send_once(&request, error);
        if (response == NULL || find_redirect(response) == NULL)
            return g_steal_pointer(&response);
        if (!follow_redirect(arena, &request, response, error))
            return NULL;
    }
    nadir_network_fail(error, NADIR_NETWORK_ERROR_FAILED, request.subject,
                       _("The server redirects it more than %d times."), MAX_REDIRECTS);
    return NULL;
}

static int count_allowed_retries(const NadirHttpRequest *request, const NadirHttpResponse *response)
{
    switch (response->outcome) {
    case NADIR_TRANSFER_BROKEN:
        return MAX_RETRIES;
    case NADIR_TRANSFER_UNREACHABLE:
    case NADIR_TRANSFER_STALLED:
        return MAX_SLOW_RETRIES;
    case NADIR_TRANSFER_ANSWERED:
        break;
    default:
        return 0;
    }
    switch (response->status) {
    case 408:
    case 429:
    case 500:
    case 502:
    case 503:
    case 504:
        return MAX_RETRIES;
    case 403:
        return request->is_search ? MAX_SLOW_RETRIES + 1 : 0;
    default:
        return 0;
    }
}

/* Exponential backoff, with jitter so that requests which failed together do not return so. */
static gboolean wait_before_retry(const NadirHttpRequest *request,
                                  const NadirHttpResponse *response, int retry, GError **error)
{
    const double first_wait = nadir_network_retry_wait();
    double seconds = first_wait * (1 << retry) * g_random_double_range(0.75, 1.25);
    double wanted = nadir_number_parse(nadir_http_response_header(response, "retry-after"));
    if (wanted > seconds)
        seconds = MIN(wanted, MAX_WAIT_MULTIPLE * first_wait);

    const gint64 slice_us = 20000;
    gint64 end_us = g_get_monotonic_time() + (gint64)(seconds * G_USEC_PER_SEC);
    while (g_get_monotonic_time() < end_us) {
        if (!nadir_check_not_cancelled(error) ||
            !nadir_network_check(response->url, request->subject, error))
            return FALSE;
        g_usleep(CLAMP(end_us - g_get_monotonic_time(), 0, slice_us));
    }
    return TRUE;
}

/* What a STAC API says is wrong with a search, after a space. Other servers may repeat a token. */
static char *read_explanation(const NadirHttpRequest *request, const NadirHttpResponse *response)
{
    g_autofree char *public_url = nadir_url_without_secrets(request->url);
    if (!request->is_search || !g_str_equal(public_url, request->url))
        return g_strdup("");
    g_autoptr(JsonNode) root = nadir_json_parse(response->body->str, "", NULL);
    const char *text = NULL;
    const char *const names[] = {"description", "detail", "message"};
    for (guint i = 0; root != NULL && text == NULL && i < G_N_ELEMENTS(names); i++)
        text = nadir_json_text(root, names[i]);
    if (text == NULL)
        return g_strdup("");
    char *explanation = g_strdup_printf(" %.*s", MAX_EXPLANATION_LETTERS, text);
    for (char *letter = explanation; *letter != '\0'; letter++)
        if (g_ascii_iscntrl(*letter))
            *letter = ' ';
    return explanation;
}

static gboolean check_status(const NadirHttpRequest *request, const NadirHttpResponse *response,
                             const char *host, GError **error)
{
    int status = response->status;
    if (status / 100 == 2)
        return TRUE;
    if (status == 403 && request->is_search)
        return nadir_network_fail(error, NADIR_NETWORK_ERROR_DENIED, request->subject,
                                  _("It forbids the search. Either it has too many at present, or "
                                    "it needs a login, and Nadir cannot log in."));
    if (status == 401 || status == 403)
        return nadir_http_fail_login(request->subject, host, error);
    if (status == 404 || status == 410)
        return nadir_network_fail(error, NADIR_NETWORK_ERROR_MISSING, request->subject,
                                  _("It is missing on %s (HTTP status %d)."), host, status);
    if (count_allowed_retries(request, response) > 0)
        return nadir_network_fail(
            error, NADIR_NETWORK_ERROR_FAILED, request->subject,
            _("%s is busy or out of order (HTTP status %d). Try again later."), host, status);
    g_autofree char *explanation = read_explanation(request, response);
    return nadir_network_fail(error, NADIR_NETWORK_ERROR_REJECTED, request->subject,
                              _("%s rejects the request (HTTP status %d).%s"), host, status,
                              explanation);
}

static gboolean fail_too_large(const NadirHttpRequest *request, const NadirHttpResponse *response,
                               const char *host, GError **error)
{
    int limit_mib = (int)(request->max_bytes >> 20);
    if (response->status == 206)
        return nadir_network_fail(error, NADIR_NETWORK_ERROR_FAILED, request->subject,
                                  _("%s sends other bytes than were asked for."), host);
    if (request->range.size > 0)
        return nadir_network_fail(error, NADIR_NETWORK_ERROR_FAILED, request->subject,
                                  _("%s sends only whole files, and this one is above the limit "
                                    "of %d MiB for that. Download it, and open the copy."),
                                  host, limit_mib);
    return nadir_network_fail(error, NADIR_NETWORK_ERROR_FAILED, request->subject,
                              _("The answer of %s is above the limit of %d MiB."), host, limit_mib);
}

static gboolean check_response(const NadirHttpRequest *request, const NadirHttpResponse *response,
                               GError **error)
{
    g_autofree char *host = nadir_url_host(response->url);
    switch (response->outcome) {
    case NADIR_TRANSFER_ANSWERED:
        return check_status(request, response, host, error);
    case NADIR_TRANSFER_TOO_LARGE:
        return fail_too_large(request, response, host, error);
    case NADIR_TRANSFER_UNREACHABLE:
        return nadir_network_fail(error, NADIR_NETWORK_ERROR_UNREACHABLE, request->subject,
                                  _("%s cannot be reached (%s)."), host, response->reason);
    default:
        return nadir_network_fail(error, NADIR_NETWORK_ERROR_FAILED, request->subject,
                                  _("The connection to %s has failed (%s)."), host,
                                  response->reason);
    }
}

NadirHttpResponse *nadir_http_fetch(const NadirHttpRequest *request, GError **error)
{
    for (int retry = 0;; retry++) {
        g_autoptr(NadirHttpResponse) response = send_with_redirects(request, error);
        if (response == NULL)
            return NULL;
        /* It may have been abandoned because consent was withdrawn. */
        if (response->outcome == NADIR_TRANSFER_STALLED &&
            !nadir_network_check(response->url, request->subject, error))
            return NULL;
        if (retry >= count_allowed_retries(request, response))
            return check_response(request, response, error) ? g_steal_pointer(&response) : NULL;
        if (!wait_before_retry(request, response, retry, error))
            return NULL;
    }
}
