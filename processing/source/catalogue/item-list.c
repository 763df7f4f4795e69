#include "source/catalogue/item-list.h"

#include "base/notes.h"
#include "base/number.h"
#include "base/text.h"
#include "source/catalogue/item-product.h"
#include "source/catalogue/json-spans.h"
#include "source/location.h"
#include "source/remote/snapshot.h"
#include "source/remote/tokens.h"
#include "source/remote/url.h"

enum {
    MAX_ITEM_MIB = 8,
};

static GHashTable *keep_table(NadirArena *arena, GHashTable *table)
{
    return nadir_arena_keep(arena, table, (GDestroyNotify)g_hash_table_unref);
}

NadirItemList *nadir_item_list_new(void)
{
    NadirArena *arena = nadir_arena_new();
    NadirItemList list = {
        .arena = arena,
        .items = nadir_arena_keep(arena, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref),
        .area.west = NAN,
        .notes = nadir_arena_string_list(arena),
        .texts = keep_table(arena, g_hash_table_new_full(NULL, NULL, NULL, g_free)),
        .by_id = keep_table(arena, g_hash_table_new(g_str_hash, g_str_equal))};
    return nadir_arena_copy(arena, &list, sizeof list);
}

NadirItemList *nadir_item_list_ref(NadirItemList *list)
{
    nadir_arena_ref(list->arena);
    return list;
}

void nadir_item_list_unref(NadirItemList *list)
{
    nadir_arena_unref(list->arena);
}

const NadirItem *nadir_item_list_find(const NadirItemList *list, const char *id)
{
    return g_hash_table_lookup(list->by_id, id);
}

gboolean nadir_item_list_add(NadirItemList *list, NadirItem *item)
{
    const NadirItem *namesake = nadir_item_list_find(list, item->id);
    if (namesake != NULL && !g_str_equal(namesake->collection, item->collection))
        item->id = nadir_arena_printf(list->arena, "%s_%s", item->id, item->collection);
    if (nadir_item_list_find(list, item->id) != NULL)
        return FALSE;
    g_hash_table_insert(list->by_id, (gpointer)item->id, item);
    g_ptr_array_add(list->items, item);
    return TRUE;
}

static int compare_items(gconstpointer a, gconstpointer b)
{
    const NadirItem *first = *(NadirItem *const *)a;
    const NadirItem *second = *(NadirItem *const *)b;
    int by_time = g_strcmp0(first->time, second->time);
    return by_time != 0 ? by_time : strcmp(first->id, second->id);
}

void nadir_item_list_sort(NadirItemList *list)
{
    g_ptr_array_sort(list->items, compare_items);
}

static gboolean add_item(NadirItemList *list, NadirTextSpan span, const char *name, GError **error)
{
    if (span.length >> 20 >= MAX_ITEM_MIB)
        return nadir_fail_file(error, name, _("One of its items is above the limit of %d MiB."),
                               MAX_ITEM_MIB);
    g_autofree char *text = g_strndup(span.start, span.length);
    g_autoptr(JsonNode) object = nadir_json_parse(text, name, error);
    if (object == NULL)
        return FALSE;
    g_autoptr(GError) cause = NULL;
    NadirItem *item = nadir_item_parse(list->arena, object, list->address, &cause);
    if (item == NULL)
        return nadir_fail_file(error, name, "%s", cause->message);
    nadir_item_list_add(list, item);
    return nadir_check_not_cancelled(error);
}

/* `text` is the document without its items. */
static gboolean read_envelope(NadirItemList *list, const char *text, const char *name,
                              GError **error)
{
    if (strlen(text) >> 20 >= MAX_ITEM_MIB)
        return nadir_fail_file(error, name, _("This is not a list of STAC items."));
    g_autoptr(JsonNode) root = nadir_json_parse(text, name, error);
    if (root == NULL)
        return FALSE;
    JsonNode *area = nadir_json_member(root, NADIR_AREA_MEMBER, JSON_TYPE_ARRAY);
    list->area = nadir_area_from_json(area);
    if (area != NULL && !nadir_area_is_valid(list->area))
        return nadir_fail_file(error, name,
                               _("“%s” must be west, south, east and north in degrees."),
                               NADIR_AREA_MEMBER);
    return TRUE;
}

NadirItemList *nadir_item_list_parse(const char *text, const char *address, GError **error)
{
    g_autofree char *name = nadir_is_url(address) ? nadir_url_tail(address, 1) : g_strdup(address);
    g_autoptr(NadirItemList) list = nadir_item_list_new();
    list->address = nadir_arena_string(list->arena, address);
    g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, sizeof(NadirTextSpan));
    g_autofree char *envelope = nadir_json_split_features(text, NADIR_MAX_ITEMS, spans);
    if (spans->len > NADIR_MAX_ITEMS) {
        nadir_set_file_error(error, name, _("It has more than the limit of %d items."),
                             NADIR_MAX_ITEMS);
        return NULL;
    }
    if (envelope == NULL)
        g_array_append_vals(spans, &(NadirTextSpan){.start = text, .length = strlen(text)}, 1);
    else if (!read_envelope(list, envelope, name, error))
        return NULL;
    for (guint i = 0; i < spans->len; i++)
        if (!add_item(list, g_array_index(spans, NadirTextSpan, i), name, error))
            return NULL;
    nadir_item_list_sort(list);
    return g_steal_pointer(&list);
}

static NadirItemList *download(const char *url, GError **error)
{
    g_autoptr(GBytes) bytes = nadir_download(url, NADIR_MAX_ITEM_LIST_MIB, NULL, error);
    if (bytes == NULL)
        return NULL;
    g_autofree char *text = g_strndup(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    return nadir_item_list_parse(text != NULL ? text : "", url, error);
}

NadirItemList *nadir_item_list_load(const char *address, GError **error)
{
    static GMutex lock;
    static NadirItemList *last;
    static NadirLocationInfo last_info;
    if (nadir_is_url(address))
        return download(address, error);

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    NadirLocationInfo info = nadir_location_query(address);
    if (last != NULL && g_str_equal(last->address, address) && info.size == last_info.size &&
        info.version == last_info.version)
        return nadir_item_list_ref(last);
    g_autofree char *text = nadir_text_load_up_to(address, NADIR_MAX_ITEM_LIST_MIB, error);
    NadirItemList *list = text != NULL ? nadir_item_list_parse(text, address, error) : NULL;
    if (list == NULL)
        return NULL;
    g_clear_pointer(&last, nadir_item_list_unref);
    last = nadir_item_list_ref(list);
    last_info = info;
    return list;
}

GString *nadir_item_list_to_text(const NadirItemList *list, const GPtrArray *chosen)
{
    GString *text = g_string_new("{\"type\": \"FeatureCollection\",\n");
    if (nadir_area_is_valid(list->area))
        g_string_append_printf(
            text, "\"" NADIR_AREA_MEMBER "\": [%s, %s, %s, %s],\n",
            nadir_number_text(list->area.west).text, nadir_number_text(list->area.south).text,
            nadir_number_text(list->area.east).text, nadir_number_text(list->area.north).text);
    g_string_append(text, "\"features\": [");
    const GPtrArray *items = chosen != NULL ? chosen : list->items;
    for (guint i = 0; i < items->len; i++) {
        g_string_append(text, i > 0 ? ",\n" : "\n");
        g_string_append(text, g_hash_table_lookup(list->texts, items->pdata[i]));
    }
    return g_string_append(text, "\n]}\n");
}

void nadir_hosts_add(GPtrArray *hosts, const char *url)
{
    g_autofree char *host = nadir_url_host(url);
    if (host != NULL)
        nadir_notes_add(hosts, "%s", host);
    const char *token_host = nadir_token_host(url);
    if (token_host != NULL)
        nadir_notes_add(hosts, "%s", token_host);
}

void nadir_item_list_add_hosts(const NadirItemList *list, GPtrArray *hosts)
{
    for (guint i = 0; i < list->items->len; i++) {
        g_autoptr(NadirArena) arena = nadir_arena_new();
        const NadirItemProduct *product = nadir_item_describe(arena, list->items->pdata[i], NULL);
        for (int j = 0; product != NULL && j < product->part_count; j++)
            nadir_hosts_add(hosts, product->parts[j].asset->href);
    }
}
