#include "source/remote/url.h"

#include <gio/gio.h>

/* Azure's shared access signatures, and the signed URLs of S3, CloudFront and Google. */
#define SIGNATURE_PARAMETERS                                                                       \
    "sig|s[tepvri]|spr|sip|ss|srt|sdd|ses|sk(?:oid|tid|[tesv])|sau?oid|scid|"                      \
    "x-(?:amz|goog)-[^=]*|signature|expires|policy|key-pair-id|awsaccesskeyid|googleaccessid"

static const char signed_query[] = "(?:^|&)(?:sig|(?:x-amz-|x-goog-)?signature)=";
static const char signature_parameter[] = "^(?:" SIGNATURE_PARAMETERS ")=";
static const char secret_parameter[] = "^[^=]*(?:token|key|secret|password|auth|jwt)=";

static gboolean matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

gboolean nadir_is_url(const char *text)
{
    return g_ascii_strncasecmp(text, "http://", strlen("http://")) == 0 ||
           g_ascii_strncasecmp(text, "https://", strlen("https://")) == 0;
}

/* Catalogues leave spaces and other letters in their links. */
static char *escape(const char *text)
{
    return g_uri_escape_string(
        text,
        G_URI_RESERVED_CHARS_GENERIC_DELIMITERS G_URI_RESERVED_CHARS_SUBCOMPONENT_DELIMITERS "%",
        FALSE);
}

GUri *nadir_url_parse(const char *url)
{
    static const char host_letters[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS ".-_:";
    if (!nadir_is_url(url))
        return NULL;
    g_autofree char *escaped = escape(url);
    g_autoptr(GUri) uri = g_uri_parse(escaped, G_URI_FLAGS_ENCODED, NULL);
    const char *host = uri != NULL ? g_uri_get_host(uri) : NULL;
    if (host == NULL || *host == '\0' || host[strspn(host, host_letters)] != '\0')
        return NULL;
    return g_steal_pointer(&uri);
}

char *nadir_url_resolve(const char *base, const char *link)
{
    g_autofree char *escaped_base = escape(base);
    g_autofree char *escaped_link = escape(link);
    g_autofree char *url =
        g_uri_resolve_relative(escaped_base, escaped_link, G_URI_FLAGS_ENCODED, NULL);
    g_autoptr(GUri) uri = url != NULL ? nadir_url_parse(url) : NULL;
    return uri != NULL ? g_steal_pointer(&url) : NULL;
}

char *nadir_url_host(const char *url)
{
    g_autoptr(GUri) uri = nadir_url_parse(url);
    if (uri == NULL)
        return NULL;
    g_autofree char *name = g_ascii_strdown(g_uri_get_host(uri), -1);
    if (g_uri_get_port(uri) < 0)
        return g_steal_pointer(&name);
    return g_strdup_printf("%s:%d", name, g_uri_get_port(uri));
}

gboolean nadir_url_is_loopback(const char *url)
{
    g_autoptr(GUri) uri = nadir_url_parse(url);
    if (uri == NULL)
        return FALSE;
    g_autoptr(GInetAddress) address = g_inet_address_new_from_string(g_uri_get_host(uri));
    if (address != NULL)
        return g_inet_address_get_is_loopback(address);
    return g_ascii_strcasecmp(g_uri_get_host(uri), "localhost") == 0;
}

char *nadir_url_tail(const char *url, int count)
{
    g_autoptr(GUri) uri = nadir_url_parse(url);
    if (uri == NULL)
        return g_strdup("URL");
    const char *path = g_uri_get_path(uri);
    const char *start = path + strlen(path);
    while (start > path && count > 0) {
        start--;
        if (*start == '/')
            count--;
    }
    start += strspn(start, "/");
    g_autofree char *decoded = g_uri_unescape_string(start, NULL);
    if (decoded == NULL || *decoded == '\0')
        return g_strdup(g_uri_get_host(uri));
    return g_utf8_make_valid(decoded, -1);
}

/* It works on the text, so that even a malformed URL loses its secrets. */
static char *without_parameters(const char *url, const char *pattern)
{
    size_t end = strcspn(url, "#");
    size_t start = strcspn(url, "?#");
    if (start == end)
        return g_strdup(url);
    g_autofree char *query = g_strndup(url + start + 1, end - start - 1);
    g_auto(GStrv) parameters = g_strsplit(query, "&", -1);
    GString *kept = g_string_new_len(url, (gssize)start);
    for (char **parameter = parameters; *parameter != NULL; parameter++)
        if (!matches(pattern, *parameter))
            g_string_append_printf(kept, "%c%s", kept->len == start ? '?' : '&', *parameter);
    g_string_append(kept, url + end);
    return g_string_free(kept, FALSE);
}

char *nadir_url_without_signature(const char *url)
{
    const char *query = strchr(url, '?');
    if (query == NULL || !matches(signed_query, query + 1))
        return g_strdup(url);
    return without_parameters(url, signature_parameter);
}

char *nadir_url_without_secrets(const char *text)
{
    if (!nadir_is_url(text))
        return g_strdup(text);
    g_autofree char *unsigned_url = nadir_url_without_signature(text);
    char *url = without_parameters(unsigned_url, secret_parameter);
    char *authority = strstr(url, "//") + strlen("//");
    const char *at = memrchr(authority, '@', strcspn(authority, "/?#"));
    if (at != NULL)
        memmove(authority, at + 1, strlen(at + 1) + 1);
    return url;
}
