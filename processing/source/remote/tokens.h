/* Planetary Computer's anonymous tokens. Each is for one container of Azure's storage, is added to
 * a URL only as it is sent, and stays in memory. */
#pragma once

#include "source/remote/http.h"

/* The host that gives the tokens for a URL, or NULL if it takes none. */
const char *nadir_token_host(const char *url);

/* As nadir_http_fetch, with a token if the URL takes one. That is renewed a minute before it
 * expires, and when the server refuses it. */
NadirHttpResponse *nadir_http_fetch_signed(const NadirHttpRequest *request, GError **error);
