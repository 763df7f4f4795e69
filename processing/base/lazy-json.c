/* In the JSON tree, a lazy list is represented by a marker: a string of a random prefix and the
 * list's index. Writing replaces each marker with its list. */
#include "base/lazy-json.h"

#include "base/json.h"

struct NadirLazyJson {
    NadirArena *arena;
    const char *prefix;
    GArray *lists;
};

NadirLazyJson *nadir_lazy_json_new(NadirArena *arena)
{
    NadirLazyJson document = {
        .arena = arena,
        .prefix = nadir_arena_keep(arena, g_uuid_string_random(), g_free),
        .lists = nadir_arena_keep(arena, g_array_new(FALSE, FALSE, sizeof(NadirLazyList)),
                                  (GDestroyNotify)g_array_unref)};
    return nadir_arena_copy(arena, &document, sizeof document);
}

void nadir_lazy_json_add(NadirLazyJson *document, JsonObject *object, const char *name,
                         NadirLazyList list, size_t data_size)
{
    if (document == NULL) {
        JsonArray *items = nadir_json_add_list(object, name);
        for (guint i = 0; i < list.count; i++) {
            g_autofree char *item = list.make_item(list.data, i);
            json_array_add_element(items, json_from_string(item, NULL));
        }
        return;
    }
    g_autofree char *marker = g_strdup_printf("%s%u", document->prefix, document->lists->len);
    json_object_set_string_member(object, name, marker);
    list.data = nadir_arena_copy(document->arena, list.data, data_size);
    g_array_append_val(document->lists, list);
}

static const NadirLazyList *list_of_marker(const NadirLazyJson *document, const char *marker)
{
    guint64 index = g_ascii_strtoull(marker + strlen(document->prefix), NULL, 10);
    return &g_array_index(document->lists, NadirLazyList, index);
}

const NadirLazyList *nadir_lazy_json_find(const NadirLazyJson *document, JsonNode *member)
{
    if (json_node_get_value_type(member) != G_TYPE_STRING ||
        !g_str_has_prefix(json_node_get_string(member), document->prefix))
        return NULL;
    return list_of_marker(document, json_node_get_string(member));
}

static gboolean write_list(const NadirLazyList *list, GString *text, const NadirStagedFile *file,
                           GError **error)
{
    g_string_append_c(text, '[');
    for (guint i = 0; i < list->count; i++) {
        g_autofree char *item = list->make_item(list->data, i);
        g_string_append(text, i > 0 ? ",\n" : "\n");
        g_string_append(text, item);
        if (file != NULL && !nadir_staged_file_drain(file, text, error))
            return FALSE;
    }
    g_string_append_c(text, ']');
    return TRUE;
}

gboolean nadir_lazy_json_write(const NadirLazyJson *document, JsonObject *root, GString *text,
                               const NadirStagedFile *file, GError **error)
{
    g_autofree char *tree = nadir_json_object_to_text(root, TRUE);
    const char *rest = tree;
    const char *marker = strstr(rest, document->prefix);
    while (marker != NULL) {
        const char *opening_quote = marker - 1;
        g_string_append_len(text, rest, opening_quote - rest);
        if (!write_list(list_of_marker(document, marker), text, file, error))
            return FALSE;
        rest = strchr(marker, '"') + 1;
        marker = strstr(rest, document->prefix);
    }
    g_string_append(text, rest);
    g_string_append_c(text, '\n');
    if (file == NULL)
        return TRUE;
    gboolean is_written = nadir_staged_file_append(file, text->str, text->len, error);
    g_string_truncate(text, 0);
    return is_written;
}
