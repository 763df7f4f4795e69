#include "source/catalogue/search-pages.h"

#include "base/number.h"
#include "source/remote/url.h"

enum {
    MAX_PAGE_BYTES = 64 << 20,
};

struct NadirSearchPages {
    char *host;
    char *url;
    gboolean is_first, posts;
    JsonObject *body; /* a first request by GET has it in its query */
    JsonObject *headers;
};

static char *find_search_url(const char *root)
{
    int path_end = (int)strcspn(root, "?#");
    g_autofree char *query = g_strndup(root + path_end, strcspn(root + path_end, "#"));
    while (root[path_end - 1] == '/')
        path_end--;
    g_autofree char *path = g_strndup(root, path_end);
    return g_strconcat(path, g_str_has_suffix(path, "/search") ? "" : "/search", query, NULL);
}

NadirSearchPages *nadir_search_pages_new(const char *root, JsonObject *parameters)
{
    NadirSearchPages *pages = g_new(NadirSearchPages, 1);
    *pages = (NadirSearchPages){.host = nadir_url_host(root),
                                .url = find_search_url(root),
                                .is_first = TRUE,
                                .posts = TRUE,
                                .body = parameters,
                                .headers = json_object_new()};
    return pages;
}

void nadir_search_pages_free(NadirSearchPages *pages)
{
    json_object_unref(pages->body);
    json_object_unref(pages->headers);
    g_free(pages->url);
    g_free(pages->host);
    g_free(pages);
}

/* Lists have commas, and objects are JSON. */
static void append_value(GString *text, JsonNode *node)
{
    for (guint i = 0; i < nadir_json_length(node); i++) {
        if (i > 0)
            g_string_append_c(text, ',');
        append_value(text, nadir_json_item(node, i));
    }
    if (JSON_NODE_HOLDS_OBJECT(node)) {
        g_autofree char *json = nadir_json_to_text(node, FALSE);
        g_string_append_uri_escaped(text, json, NULL, FALSE);
    } else if (json_node_get_value_type(node) == G_TYPE_STRING) {
        g_string_append_uri_escaped(text, json_node_get_string(node), NULL, FALSE);
    } else if (isfinite(nadir_json_number(node))) {
        g_string_append(text, nadir_number_text(nadir_json_number(node)).text);
    }
}

static char *add_query(const char *url, JsonObject *parameters)
{
    GString *text = g_string_new(url);
    g_autoptr(GList) names = json_object_get_members(parameters);
    for (const GList *name = names; name != NULL; name = name->next) {
        g_string_append_printf(text, "%c%s=", strchr(text->str, '?') != NULL ? '&' : '?',
                               (const char *)name->data);
        append_value(text, json_object_get_member(parameters, name->data));
    }
    return g_string_free(text, FALSE);
}

/* Without those that would break the request apart, or say what its body is. */
static GStrv list_headers(JsonObject *headers)
{
    g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
    g_autoptr(GList) names = json_object_get_members(headers);
    for (const GList *name = names; name != NULL; name = name->next) {
        JsonNode *value = json_object_get_member(headers, name->data);
        if (nadir_json_length(value) > 0)
            value = nadir_json_item(value, 0);
        if (json_node_get_value_type(value) != G_TYPE_STRING)
            continue;
        g_autofree char *line = g_strconcat(name->data, ": ", json_node_get_string(value), NULL);
        if (g_regex_match_simple("^(?!host:|content-|transfer-)[\\w-]+: [ -~]*\\z", line,
                                 G_REGEX_CASELESS | G_REGEX_RAW, 0))
            g_strv_builder_add(lines, line);
    }
    return g_strv_builder_end(lines);
}

static NadirHttpResponse *send_request(const NadirSearchPages *pages, GError **error)
{
    g_autofree char *url = pages->is_first && !pages->posts ? add_query(pages->url, pages->body)
                                                            : g_strdup(pages->url);
    g_autofree char *body = pages->posts ? nadir_json_object_to_text(pages->body, FALSE) : NULL;
    g_auto(GStrv) headers = list_headers(pages->headers);
    NadirHttpRequest request = {.url = url,
                                .subject = _("The search has failed"),
                                .body = body,
                                .headers = (const char *const *)headers,
                                .max_bytes = MAX_PAGE_BYTES,
                                .is_search = TRUE};
    return nadir_http_fetch(&request, error);
}

static gboolean is_rejection(const GError *error)
{
    return nadir_is_network_error(error, NADIR_NETWORK_ERROR_REJECTED) ||
           nadir_is_network_error(error, NADIR_NETWORK_ERROR_MISSING);
}

gboolean nadir_search_pages_drop_query(NadirSearchPages *pages)
{
    if (!pages->is_first || !json_object_has_member(pages->body, "query"))
        return FALSE;
    json_object_remove_member(pages->body, "query");
    return TRUE;
}

/* FALSE if there is no plainer way. */
static gboolean simplify(NadirSearchPages *pages)
{
    if (nadir_search_pages_drop_query(pages))
        return TRUE;
    gboolean has_posted = pages->posts;
    pages->posts = FALSE;
    return has_posted;
}

NadirHttpResponse *nadir_search_pages_fetch(NadirSearchPages *pages, GError **error)
{
    g_autoptr(GError) failure = NULL;
    NadirHttpResponse *response = send_request(pages, &failure);
    while (pages->is_first && is_rejection(failure) && simplify(pages)) {
        g_clear_error(&failure);
        response = send_request(pages, &failure);
    }
    if (pages->is_first && nadir_is_network_error(failure, NADIR_NETWORK_ERROR_MISSING))
        nadir_network_fail(error, NADIR_NETWORK_ERROR_MISSING, pages->host,
                           _("It has no such collection, or no STAC API with a search at this "
                             "address."));
    else if (failure != NULL)
        g_propagate_error(error, g_steal_pointer(&failure));
    return response;
}

JsonNode *nadir_search_find_next_link(JsonNode *page)
{
    JsonNode *links = nadir_json_member(page, "links", JSON_TYPE_ARRAY);
    for (guint i = 0; i < nadir_json_length(links); i++)
        if (g_strcmp0(nadir_json_text(nadir_json_item(links, i), "rel"), "next") == 0)
            return nadir_json_item(links, i);
    return NULL;
}

static void copy_member(JsonObject *from, const char *name, JsonNode *value, gpointer to)
{
    json_object_set_member(to, name, json_node_copy(value));
}

static void update(JsonObject **object, JsonNode *changes, gboolean merges)
{
    if (!merges) {
        json_object_unref(*object);
        *object = json_object_new();
    }
    if (changes != NULL)
        json_object_foreach_member(json_node_get_object(changes), copy_member, *object);
}

gboolean nadir_search_pages_follow(NadirSearchPages *pages, JsonNode *link, const char *base,
                                   GError **error)
{
    const char *href = nadir_json_text(link, "href");
    char *url = href != NULL ? nadir_url_resolve(base, href) : NULL;
    if (url == NULL)
        return nadir_network_fail(error, NADIR_NETWORK_ERROR_FAILED, pages->host,
                                  _("The link to its next page is not followed. Only HTTP and "
                                    "HTTPS are."));
    g_autofree char *old_host = nadir_url_host(pages->url);
    g_autofree char *new_host = nadir_url_host(url);
    g_free(pages->url);
    pages->url = url;
    pages->is_first = FALSE;
    const char *method = nadir_json_text(link, "method");
    pages->posts = method != NULL && g_ascii_strcasecmp(method, "POST") == 0;

    gboolean merges = nadir_json_flag(link, "merge", FALSE);
    JsonNode *body = nadir_json_member(link, "body", JSON_TYPE_OBJECT);
    update(&pages->body, body, merges || body == NULL);
    update(&pages->headers, nadir_json_member(link, "headers", JSON_TYPE_OBJECT),
           merges && g_str_equal(old_host, new_host));
    return TRUE;
}
