/* The requests of one search: the first, and those that the links called "next" describe. */
#pragma once

#include "base/json.h"
#include "source/remote/http.h"

typedef struct NadirSearchPages NadirSearchPages;

/* `root` is the valid URL of a STAC API. Takes the object of the search's parameters. */
NadirSearchPages *nadir_search_pages_new(const char *root, JsonObject *parameters);
void nadir_search_pages_free(NadirSearchPages *pages);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NadirSearchPages, nadir_search_pages_free)

/* The present page. STAC requires only GET, and not the query extension, so if the first request is
 * rejected it is made again in those plainer ways. */
NadirHttpResponse *nadir_search_pages_fetch(NadirSearchPages *pages, GError **error);

/* Takes the query extension out of the first request. FALSE if it has none, or is past. */
gboolean nadir_search_pages_drop_query(NadirSearchPages *pages);

/* NULL on the last page. */
JsonNode *nadir_search_find_next_link(JsonNode *page);
/* Turns to the page that a link describes. `base` is the URL of the page that has it. */
gboolean nadir_search_pages_follow(NadirSearchPages *pages, JsonNode *link, const char *base,
                                   GError **error);
