#include "source/remote/network.h"

#include "base/number.h"
#include "source/remote/url.h"

G_DEFINE_QUARK(nadir_network_error, nadir_network_error)

static GMutex lock;
static gboolean allows_all;
static GList *allowed_hosts;
static GList *refused_hosts;
static const char *_Atomic advice;

gboolean nadir_network_fail(GError **error, NadirNetworkError code, const char *subject,
                            const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *message = g_strconcat(subject, ": ", cause, NULL);
    g_autofree char *valid = g_utf8_make_valid(message, -1);
    g_set_error_literal(error, NADIR_NETWORK_ERROR, code, valid);
    return FALSE;
}

static int compare_hosts(gconstpointer a, gconstpointer b)
{
    return g_ascii_strcasecmp(a, b);
}

static void add_host(GList **hosts, const char *host)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (g_list_find_custom(*hosts, host, compare_hosts) == NULL)
        *hosts = g_list_insert_sorted(*hosts, g_strdup(host), compare_hosts);
}

void nadir_network_allow_host(const char *host)
{
    add_host(&allowed_hosts, host);
}

void nadir_network_allow_all(void)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    allows_all = TRUE;
}

void nadir_network_withdraw_consent(void)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    allows_all = FALSE;
    g_clear_list(&allowed_hosts, g_free);
}

gboolean nadir_network_allows(const char *host)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    return allows_all || g_list_find_custom(allowed_hosts, host, compare_hosts) != NULL;
}

gboolean nadir_network_check(const char *url, const char *subject, GError **error)
{
    g_autofree char *host = nadir_url_host(url);
    if (host == NULL)
        return nadir_network_fail(error, NADIR_NETWORK_ERROR_FAILED, subject,
                                  _("This is not a valid HTTP or HTTPS address."));
    if (nadir_network_allows(host))
        return TRUE;
    add_host(&refused_hosts, host);
    return nadir_network_fail(error, NADIR_NETWORK_ERROR_NO_CONSENT, subject,
                              _("It needs data from %s that is not in the cache. %s"), host,
                              advice != NULL ? advice : _("Allow the network with --online."));
}

void nadir_network_set_advice(const char *text)
{
    advice = text;
}

GStrv nadir_network_take_refused_hosts(void)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    g_autoptr(GStrvBuilder) hosts = g_strv_builder_new();
    for (const GList *link = refused_hosts; link != NULL; link = link->next)
        g_strv_builder_add(hosts, link->data);
    g_clear_list(&refused_hosts, g_free);
    return g_strv_builder_end(hosts);
}

static double read_seconds(const char *variable, double fallback)
{
    const double max_seconds = 3600;
    double seconds = nadir_number_parse(g_getenv(variable));
    return seconds > 0 ? MIN(seconds, max_seconds) : fallback;
}

double nadir_network_timeout(void)
{
    return read_seconds("NADIR_NETWORK_TIMEOUT", 15);
}

double nadir_network_retry_wait(void)
{
    return read_seconds("NADIR_RETRY_WAIT", 0.8);
}

void nadir_recent_failure_keep(NadirRecentFailure *failure, const GError *error)
{
    if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED) ||
        nadir_is_network_error(error, NADIR_NETWORK_ERROR_NO_CONSENT))
        return;
    g_clear_error(&failure->error);
    failure->error = g_error_copy(error);
    failure->until_us =
        g_get_monotonic_time() + (gint64)(10 * nadir_network_retry_wait() * G_USEC_PER_SEC);
}

gboolean nadir_recent_failure_check(const NadirRecentFailure *failure, GError **error)
{
    if (failure->error == NULL || g_get_monotonic_time() > failure->until_us)
        return TRUE;
    g_propagate_error(error, g_error_copy(failure->error));
    return FALSE;
}
