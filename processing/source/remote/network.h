/* What the whole process may do on the network, and what goes wrong there. No request is sent to a
 * host without consent, be it named by a file, a link or a redirect. All is thread-safe. */
#pragma once

#include "base/error.h"

#define NADIR_NETWORK_ERROR (nadir_network_error_quark())

typedef enum {
    NADIR_NETWORK_ERROR_NO_CONSENT,
    NADIR_NETWORK_ERROR_UNREACHABLE, /* no connection could be made */
    NADIR_NETWORK_ERROR_MISSING,
    NADIR_NETWORK_ERROR_DENIED,   /* it needs a login, or a newer token */
    NADIR_NETWORK_ERROR_REJECTED, /* the server does not take such a request */
    NADIR_NETWORK_ERROR_FAILED,
} NadirNetworkError;

GQuark nadir_network_error_quark(void);

/* As nadir_fail_file. `subject` names the file or the service. It is never a whole URL, which may
 * hold a token. */
gboolean nadir_network_fail(GError **error, NadirNetworkError code, const char *subject,
                            const char *format, ...) G_GNUC_PRINTF(4, 5);

static inline gboolean nadir_is_network_error(const GError *error, NadirNetworkError code)
{
    return g_error_matches(error, NADIR_NETWORK_ERROR, code);
}

/* Consent lasts until the program ends or it is withdrawn. A host is as nadir_url_host gives it. */
void nadir_network_allow_host(const char *host);
void nadir_network_allow_all(void);
void nadir_network_withdraw_consent(void);
gboolean nadir_network_allows(const char *host);

/* Fails unless the URL is well-formed and its host is allowed. */
gboolean nadir_network_check(const char *url, const char *subject, GError **error);
/* What its message tells users to do, in place of the command line's flag. Call it at the start. */
void nadir_network_set_advice(const char *text);
/* The hosts that failed that check since the last call, sorted: those to ask users about. */
GStrv nadir_network_take_refused_hosts(void);

/* Settings from the environment, in seconds. */
double nadir_network_timeout(void);    /* NADIR_NETWORK_TIMEOUT: for a server that sends nothing */
double nadir_network_retry_wait(void); /* NADIR_RETRY_WAIT: before the first retry */

/* A failure that is repeated for a few seconds, so that the threads which wait for one thing do not
 * each go through all the retries. It is zeroed at first, and its owner locks it. */
typedef struct {
    GError *error;
    gint64 until_us;
} NadirRecentFailure;

/* Cancelling, and a lack of consent, are not kept. */
void nadir_recent_failure_keep(NadirRecentFailure *failure, const GError *error);
/* FALSE, with a copy of the error, if there is one that is still recent. */
gboolean nadir_recent_failure_check(const NadirRecentFailure *failure, GError **error);
