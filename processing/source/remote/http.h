/* HTTP requests with consent, redirects and retries. They wait, so they belong on a worker, and
 * they end promptly once its g_cancellable_get_current() is cancelled.
 *
 * NADIR_MIRROR=URL sends whatever is meant for https://HOST/PATH to URL/HOST/PATH instead, unless
 * the host is this machine. With any other value, such as "none", those requests fail unsent. */
#pragma once

#include "source/remote/network.h"
#include "source/remote/transfer.h"

/* Gives only complete answers with a status of 2xx. Errors are of NADIR_NETWORK_ERROR. */
NadirHttpResponse *nadir_http_fetch(const NadirHttpRequest *request, GError **error);

/* The error of a service that is not open to everyone. Gives FALSE. */
gboolean nadir_http_fail_login(const char *subject, const char *host, GError **error);
