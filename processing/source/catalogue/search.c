#include "source/catalogue/search.h"

#include "base/notes.h"
#include "source/catalogue/item-product.h"
#include "source/catalogue/json-spans.h"
#include "source/catalogue/search-pages.h"
#include "source/remote/url.h"

enum {
    PAGE_ITEMS = 100, /* Earth Search fails above 6 MB a page */
    MAX_PAGES = 1000,
    MAX_IDLE_PAGES = 5, /* in a row, that bring no new item */
};

const NadirCatalogue nadir_catalogues[] = {
    {.name = "planetary-computer",
     .title = "Planetary Computer",
     .url = "https://planetarycomputer.microsoft.com/api/stac/v1",
     .collections = (const NadirCollection[]){{"landsat-c2-l2", N_("Landsat Collection 2 Level 2")},
                                              {"sentinel-2-l2a", N_("Sentinel-2 Level 2A")},
                                              {"hls2-l30", N_("HLS from Landsat")},
                                              {"hls2-s30", N_("HLS from Sentinel-2")},
                                              {NADIR_DEM_COLLECTION, N_("Copernicus DEM")},
                                              {0}}},
    {.name = "earth-search",
     .title = "Earth Search",
     .url = "https://earth-search.aws.element84.com/v1",
     .collections =
         (const NadirCollection[]){{"sentinel-2-c1-l2a", N_("Sentinel-2 Collection 1 Level 2A")},
                                   {"sentinel-2-l2a", N_("Sentinel-2 Level 2A")},
                                   {NADIR_DEM_COLLECTION, N_("Copernicus DEM")},
                                   {0}}},
    {0},
};

typedef struct {
    NadirSearch search;
    const char *host;
    NadirItemList *list;
    GHashTable *seen;  /* the collections and IDs of all items that have come */
    size_t text_bytes; /* of those that are kept */
    guint unreadable_count;
} Searcher;

static const char *find_root(const char *catalogue, GError **error)
{
    for (const NadirCatalogue *known = nadir_catalogues; known->name != NULL; known++)
        if (g_ascii_strcasecmp(catalogue, known->name) == 0)
            return known->url;
    g_autoptr(GUri) uri = nadir_url_parse(catalogue);
    if (uri != NULL)
        return catalogue;
    g_set_error(error, NADIR_ERROR, NADIR_ERROR_USAGE,
                _("A catalogue is planetary-computer, earth-search, or the address of a STAC API "
                  "that begins with https://."));
    return NULL;
}

static gboolean check_date(const char *date, GError **error)
{
    if (date == NULL || (strlen(date) == strlen("YYYY-MM-DD") && !isnan(nadir_date_to_days(date))))
        return TRUE;
    return nadir_fail(error, NADIR_ERROR_USAGE, _("“%s” is not a date of the form YYYY-MM-DD."),
                      date);
}

static gboolean check_search(const NadirSearch *search, GError **error)
{
    if (!check_date(search->from, error) || !check_date(search->to, error))
        return FALSE;
    if (search->from != NULL && search->to != NULL && strcmp(search->from, search->to) > 0)
        return nadir_fail(error, NADIR_ERROR_USAGE, _("The first day lies after the last."));
    if (!nadir_area_is_valid(search->area))
        return nadir_fail(error, NADIR_ERROR_USAGE,
                          _("The area must be west, south, east and north, with longitudes from "
                            "−180 to 180 and latitudes from −90 to 90."));
    if (search->limits_clouds &&
        !(search->max_cloud_percent >= 0 && search->max_cloud_percent <= 100))
        return nadir_fail(error, NADIR_ERROR_USAGE, _("The cloud limit must be from 0 to 100."));
    return (search->collections != NULL && search->collections[0] != NULL) ||
           nadir_fail(error, NADIR_ERROR_USAGE, _("Name a collection, such as landsat-c2-l2."));
}

/* All the public catalogues take the query extension, and not all of them CQL2. */
static JsonObject *describe_search(const NadirSearch *search)
{
    JsonObject *body = json_object_new();
    JsonArray *collections = nadir_json_add_list(body, "collections");
    for (const char *const *id = search->collections; *id != NULL; id++)
        json_array_add_string_element(collections, *id);
    NadirArea area = search->area;
    nadir_json_add_numbers(body, "bbox", (double[]){area.west, area.south, area.east, area.north},
                           4);
    if (search->from != NULL || search->to != NULL) {
        g_autofree char *start = g_strconcat(search->from, "T00:00:00Z", NULL);
        g_autofree char *end = g_strconcat(search->to, "T23:59:59.999999Z", NULL);
        g_autofree char *interval =
            g_strconcat(start != NULL ? start : "..", "/", end != NULL ? end : "..", NULL);
        json_object_set_string_member(body, "datetime", interval);
    }
    if (search->limits_clouds) {
        JsonObject *clouds =
            nadir_json_add_object(nadir_json_add_object(body, "query"), "eo:cloud_cover");
        json_object_set_double_member(clouds, "lte", search->max_cloud_percent);
    }
    json_object_set_int_member(body, "limit", PAGE_ITEMS);
    return body;
}

static gboolean is_wanted(const NadirSearch *search, const NadirItem *item)
{
    if (search->limits_clouds && item->cloud_percent > search->max_cloud_percent)
        return FALSE;
    if (nadir_area_is_valid(item->area) && !nadir_areas_overlap(item->area, search->area))
        return FALSE;
    if (item->date == NULL)
        return TRUE;
    if (search->to != NULL && strcmp(item->date, search->to) > 0)
        return FALSE;
    return search->from == NULL || item->spans_dates || strcmp(item->date, search->from) >= 0;
}

static gboolean fail_too_many(const Searcher *searcher, GError **error)
{
    return nadir_network_fail(error, NADIR_NETWORK_ERROR_FAILED, searcher->host,
                              _("The search finds more than the limit of %d scenes, %d pages or %d "
                                "MiB. Narrow its area, its dates or its clouds."),
                              NADIR_MAX_ITEMS, MAX_PAGES, NADIR_MAX_ITEM_LIST_MIB);
}

static gboolean take_item(Searcher *searcher, NadirTextSpan span, const char *url, GError **error)
{
    g_autofree char *text = g_strstrip(g_strndup(span.start, span.length));
    g_autoptr(JsonNode) object = nadir_json_parse(text, searcher->host, error);
    if (object == NULL)
        return FALSE;
    if (nadir_item_anchor_links(object, url)) {
        g_free(text);
        text = nadir_json_to_text(object, FALSE);
    }
    g_autoptr(NadirArena) arena = nadir_arena_new();
    NadirItem *item = nadir_item_parse(arena, object, url, NULL);
    if (item == NULL) {
        searcher->unreadable_count++;
        return TRUE;
    }
    NadirItemList *list = searcher->list;
    g_hash_table_add(searcher->seen, g_strconcat(item->collection, "\n", item->id, NULL));
    if (!is_wanted(&searcher->search, item) || !nadir_item_list_add(list, item))
        return TRUE;
    nadir_arena_depend_on(list->arena, arena);
    searcher->text_bytes += span.length + strlen(",\n");
    g_hash_table_insert(list->texts, item, g_steal_pointer(&text));
    return (list->items->len <= NADIR_MAX_ITEMS &&
            searcher->text_bytes >> 20 < NADIR_MAX_ITEM_LIST_MIB - 1) ||
           fail_too_many(searcher, error);
}

/* A server that ignores the cloud limit counts scenes that will not be kept. */
static gboolean check_total(const Searcher *searcher, JsonNode *envelope, GError **error)
{
    JsonNode *context = nadir_json_member(envelope, "context", JSON_TYPE_OBJECT);
    double total = nadir_json_number_in(envelope, "numberMatched", 0);
    if (context != NULL)
        total = nadir_json_number_in(context, "matched", total);
    gboolean keeps_all = g_hash_table_size(searcher->seen) == searcher->list->items->len;
    if (total > (keeps_all ? NADIR_MAX_ITEMS : MAX_PAGES * PAGE_ITEMS))
        return fail_too_many(searcher, error);
    return TRUE;
}

/* Gives the page without its items. */
static JsonNode *take_page(Searcher *searcher, const NadirHttpResponse *page, guint *item_count,
                           GError **error)
{
    g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, sizeof(NadirTextSpan));
    g_autofree char *rest = nadir_json_split_features(page->body->str, NADIR_MAX_ITEMS, spans);
    if (spans->len > NADIR_MAX_ITEMS) {
        fail_too_many(searcher, error);
        return NULL;
    }
    g_autoptr(JsonNode) envelope = rest != NULL ? nadir_json_parse(rest, "", NULL) : NULL;
    if (envelope == NULL) {
        nadir_network_fail(error, NADIR_NETWORK_ERROR_FAILED, searcher->host,
                           _("Its answer is not a list of STAC items. It may be no STAC API, or "
                             "need a login, and Nadir cannot log in."));
        return NULL;
    }
    *item_count = spans->len;
    for (guint i = 0; i < spans->len; i++)
        if (!take_item(searcher, g_array_index(spans, NadirTextSpan, i), page->url, error))
            return NULL;
    return check_total(searcher, envelope, error) ? g_steal_pointer(&envelope) : NULL;
}

/* Some servers link on from their last page for ever. One that repeats itself may be hiding scenes.
 */
static gboolean end_idle_pages(const Searcher *searcher, guint last_item_count, GError **error)
{
    if (last_item_count > 0)
        return nadir_network_fail(
            error, NADIR_NETWORK_ERROR_FAILED, searcher->host,
            _("Its pages repeat without end, so the list may be incomplete."));
    nadir_notes_add(searcher->list->notes,
                    _("%s went on sending empty pages, so the search was ended there."),
                    searcher->host);
    return TRUE;
}

static gboolean take_pages(Searcher *searcher, NadirSearchPages *pages, GError **error)
{
    int idle_pages = 0;
    for (int i = 0; i < MAX_PAGES; i++) {
        g_autoptr(NadirHttpResponse) page = nadir_search_pages_fetch(pages, error);
        guint seen_before = g_hash_table_size(searcher->seen);
        guint item_count = 0;
        g_autoptr(JsonNode) envelope =
            page != NULL ? take_page(searcher, page, &item_count, error) : NULL;
        if (envelope == NULL)
            return FALSE;
        if (searcher->search.progress != NULL)
            searcher->search.progress(searcher->list->items->len, searcher->search.progress_data);

        JsonNode *next = nadir_search_find_next_link(envelope);
        /* A server without the query extension may let nothing match, as rustac does. */
        if (next == NULL && item_count == 0 && nadir_search_pages_drop_query(pages))
            continue;
        if (next == NULL)
            return TRUE;
        idle_pages++;
        if (g_hash_table_size(searcher->seen) > seen_before)
            idle_pages = 0;
        if (idle_pages == MAX_IDLE_PAGES)
            return end_idle_pages(searcher, item_count, error);
        if (!nadir_search_pages_follow(pages, next, page->url, error))
            return FALSE;
    }
    return fail_too_many(searcher, error);
}

static void add_notes(const Searcher *searcher)
{
    NadirItemList *list = searcher->list;
    if (searcher->unreadable_count > 0)
        nadir_notes_add(list->notes, _("Results that are not valid STAC items are left out: %u."),
                        searcher->unreadable_count);
    if (list->items->len == 0)
        return;
    g_autoptr(NadirArena) arena = nadir_arena_new();
    g_autoptr(GError) obstacle = NULL;
    if (nadir_item_describe(arena, list->items->pdata[0], &obstacle) == NULL)
        nadir_notes_add(list->notes, "%s", obstacle->message);
}

static gboolean seeks_only_dems(const NadirSearch *search)
{
    for (const char *const *id = search->collections; *id != NULL; id++)
        if (!nadir_collection_is_dem(*id))
            return FALSE;
    return TRUE;
}

NadirItemList *nadir_search_run(const NadirSearch *search, GCancellable *cancellable,
                                GError **error)
{
    const char *root = find_root(search->catalogue, error);
    if (root == NULL || !check_search(search, error))
        return NULL;
    g_autofree char *host = nadir_url_host(root);
    nadir_network_allow_host(host);
    g_autoptr(NadirItemList) list = nadir_item_list_new();
    list->area = search->area;
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Searcher searcher = {.search = *search, .host = host, .list = list, .seen = seen};
    if (seeks_only_dems(search)) {
        searcher.search.from = NULL;
        searcher.search.to = NULL;
        searcher.search.limits_clouds = FALSE;
    }

    g_autoptr(NadirSearchPages) pages =
        nadir_search_pages_new(root, describe_search(&searcher.search));
    if (cancellable != NULL)
        g_cancellable_push_current(cancellable);
    gboolean is_complete = take_pages(&searcher, pages, error);
    if (cancellable != NULL)
        g_cancellable_pop_current(cancellable);
    if (!is_complete)
        return NULL;
    nadir_item_list_sort(list);
    add_notes(&searcher);
    return g_steal_pointer(&list);
}

NadirItemList *nadir_search_dem(const char *catalogue, NadirArea area, GCancellable *cancellable,
                                GError **error)
{
    const double margin_degrees = 0.02; /* for the windows of slopes, and for resampling */
    NadirSearch search = {.catalogue = catalogue,
                          .collections = (const char *const[]){NADIR_DEM_COLLECTION, NULL},
                          .area = nadir_area_grow(area, margin_degrees)};
    g_autoptr(NadirItemList) list = nadir_search_run(&search, cancellable, error);
    if (list == NULL || list->items->len > 0)
        return g_steal_pointer(&list);
    g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                _("The Copernicus DEM has no tile for this area."));
    return NULL;
}
