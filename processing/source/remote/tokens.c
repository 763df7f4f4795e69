#include "source/remote/tokens.h"

#include "base/json.h"
#include "source/remote/concurrent.h"
#include "source/remote/url.h"

#define TOKEN_HOST "planetarycomputer.microsoft.com"

enum {
    EARLY_SECONDS = 60,
    USUAL_LIFE_SECONDS = 30 * 60, /* if the answer does not say */
    MAX_ANSWER_BYTES = 1 << 20,
    MAX_RENEWALS = 2, /* for one request */
};

typedef struct {
    char *query;         /* empty if the container is not Planetary Computer's; NULL at first */
    gint64 renewal_time; /* in seconds from 1970 */
    NadirRecentFailure failure;
} Token;

/* It is held while a token is fetched, since the service throttles those who ask often. */
static GMutex lock;
static GHashTable *tokens; /* by container */

/* ACCOUNT/CONTAINER, or NULL. */
static char *find_container(const char *url)
{
    static GRegex *pattern;
    if (g_once_init_enter(&pattern))
        g_once_init_leave(&pattern,
                          g_regex_new("^https://([a-z0-9]+)\\.blob\\.core\\.windows\\.net/"
                                      "([a-z0-9-]+)/",
                                      G_REGEX_RAW, 0, NULL));
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(pattern, url, 0, &match))
        return NULL;
    return g_match_info_expand_references(match, "\\1/\\2", NULL);
}

const char *nadir_token_host(const char *url)
{
    g_autofree char *container = find_container(url);
    return container != NULL ? TOKEN_HOST : NULL;
}

static gint64 now_seconds(void)
{
    return g_get_real_time() / G_USEC_PER_SEC;
}

static void set_token(Token *token, const char *query, const char *expiry)
{
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autoptr(GDateTime) end = expiry != NULL ? g_date_time_new_from_iso8601(expiry, utc) : NULL;
    g_free(token->query);
    token->query = g_strdup(query);
    token->renewal_time = now_seconds() + USUAL_LIFE_SECONDS;
    /* Even where this machine's clock is wrong, not every request asks for a token. */
    if (end != NULL)
        token->renewal_time = MAX(g_date_time_to_unix(end) - EARLY_SECONDS, now_seconds() + 1);
}

static gboolean renew(Token *token, const char *container, const char *subject, GError **error)
{
    g_autofree char *url = g_strconcat("https://" TOKEN_HOST "/api/sas/v1/token/", container, NULL);
    NadirHttpRequest request = {.url = url, .subject = subject, .max_bytes = MAX_ANSWER_BYTES};
    g_autoptr(GError) failure = NULL;
    g_autoptr(NadirHttpResponse) response = nadir_http_fetch(&request, &failure);
    if (nadir_is_network_error(failure, NADIR_NETWORK_ERROR_MISSING) ||
        nadir_is_network_error(failure, NADIR_NETWORK_ERROR_DENIED) ||
        nadir_is_network_error(failure, NADIR_NETWORK_ERROR_REJECTED)) {
        set_token(token, "", NULL);
        return TRUE;
    }
    if (response != NULL) {
        g_autoptr(JsonNode) root = nadir_json_parse(response->body->str, "", NULL);
        if (root != NULL && nadir_json_text(root, "token") != NULL) {
            set_token(token, nadir_json_text(root, "token"), nadir_json_text(root, "msft:expiry"));
            return TRUE;
        }
        nadir_network_fail(&failure, NADIR_NETWORK_ERROR_FAILED, subject,
                           _("%s has given no token for it."), TOKEN_HOST);
    }
    nadir_recent_failure_keep(&token->failure, failure);
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
}

static char *get_token_locked(const char *container, const char *refused, const char *subject,
                              GError **error)
{
    if (tokens == NULL)
        tokens = g_hash_table_new(g_str_hash, g_str_equal);
    if (!g_hash_table_contains(tokens, container))
        g_hash_table_insert(tokens, g_strdup(container), g_new0(Token, 1));
    Token *token = g_hash_table_lookup(tokens, container);
    gboolean is_good = token->query != NULL && g_strcmp0(token->query, refused) != 0 &&
                       now_seconds() <= token->renewal_time;
    if (!is_good && !(nadir_recent_failure_check(&token->failure, error) &&
                      renew(token, container, subject, error)))
        return NULL;
    return g_strdup(token->query);
}

/* `refused` is a token that must not be given again without asking, or NULL. */
static char *get_token(const char *container, const char *refused, const char *subject,
                       GError **error)
{
    if (!nadir_lock_unless_cancelled(&lock, error))
        return NULL;
    char *token = get_token_locked(container, refused, subject, error);
    g_mutex_unlock(&lock);
    return token;
}

static NadirHttpResponse *fetch_with_token(const NadirHttpRequest *request, const char *token,
                                           GError **error)
{
    g_autofree char *url = nadir_url_without_signature(request->url);
    url[strcspn(url, "#")] = '\0';
    const char *separator = strchr(url, '?') != NULL ? "&" : "?";
    g_autofree char *signed_url = g_strconcat(url, *token != '\0' ? separator : "", token, NULL);
    NadirHttpRequest signed_request = *request;
    signed_request.url = signed_url;
    return nadir_http_fetch(&signed_request, error);
}

NadirHttpResponse *nadir_http_fetch_signed(const NadirHttpRequest *request, GError **error)
{
    g_autofree char *container = find_container(request->url);
    if (container == NULL)
        return nadir_http_fetch(request, error);
    if (!nadir_network_check(request->url, request->subject, error))
        return NULL;

    /* A signature that came with the URL serves until it is refused. */
    g_autofree char *unsigned_url = nadir_url_without_signature(request->url);
    g_autofree char *token = NULL;
    g_autoptr(GError) failure = NULL;
    NadirHttpResponse *response = NULL;
    if (!g_str_equal(unsigned_url, request->url))
        response = nadir_http_fetch(request, &failure);
    for (int i = 0; response == NULL && i <= MAX_RENEWALS; i++) {
        if (failure != NULL && !nadir_is_network_error(failure, NADIR_NETWORK_ERROR_DENIED))
            break;
        g_clear_error(&failure);
        g_autofree char *refused = g_steal_pointer(&token);
        token = get_token(container, refused, request->subject, error);
        if (token == NULL)
            return NULL;
        response = fetch_with_token(request, token, &failure);
    }
    if (response == NULL)
        g_propagate_error(error, g_steal_pointer(&failure));
    return response;
}
