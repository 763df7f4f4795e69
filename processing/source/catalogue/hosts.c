#include "source/catalogue/hosts.h"

#include "base/text.h"
#include "source/catalogue/item-path.h"
#include "source/input-path.h"
#include "source/relocation.h"
#include "source/remote/url.h"

typedef struct {
    GPtrArray *hosts;
    NadirRelocation relocation;
    GHashTable *files; /* that have been looked at */
} Walk;

static void add_input(Walk *walk, const char *path)
{
    if (nadir_is_url(path)) {
        nadir_hosts_add(walk->hosts, path);
        return;
    }
    if (!g_hash_table_add(walk->files, nadir_location_file(path, NULL)) ||
        !nadir_is_item_path(path))
        return;
    g_autoptr(NadirItemList) list = nadir_item_path_load(path, NULL);
    if (list != NULL)
        nadir_item_list_add_hosts(list, walk->hosts);
}

/* Inputs are the strings under "scenes" and "parameters". */
static void walk_json(Walk *walk, JsonNode *node, gboolean holds_inputs)
{
    for (guint i = 0; i < nadir_json_length(node); i++)
        walk_json(walk, nadir_json_item(node, i), holds_inputs);
    if (JSON_NODE_HOLDS_OBJECT(node)) {
        JsonObjectIter members;
        const char *name = NULL;
        JsonNode *value = NULL;
        json_object_iter_init_ordered(&members, json_node_get_object(node));
        while (json_object_iter_next_ordered(&members, &name, &value))
            walk_json(walk, value,
                      holds_inputs || g_str_equal(name, "scenes") ||
                          g_str_equal(name, "parameters"));
    } else if (holds_inputs && json_node_get_value_type(node) == G_TYPE_STRING) {
        g_autofree char *path =
            nadir_relocation_find(&walk->relocation, json_node_get_string(node));
        add_input(walk, path);
    }
}

GPtrArray *nadir_list_hosts(const char *path)
{
    g_autoptr(GHashTable) files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Walk walk = {.hosts = g_ptr_array_new_with_free_func(g_free), .files = files};
    if (nadir_is_url(path) || nadir_is_item_path(path) ||
        !nadir_path_has_extension(path, "nadir|json")) {
        add_input(&walk, path);
        return walk.hosts;
    }
    g_autofree char *text = nadir_text_load_up_to(path, NADIR_MAX_ITEM_LIST_MIB, NULL);
    g_autoptr(JsonNode) root = text != NULL ? nadir_json_parse(text, path, NULL) : NULL;
    if (root == NULL)
        return walk.hosts;
    walk.relocation = nadir_relocation_of(path);
    const char *saved_in = nadir_json_text(root, "saved_in");
    if (saved_in != NULL)
        walk.relocation.former_folder = nadir_relocation_find(&walk.relocation, saved_in);
    walk_json(&walk, root, FALSE);
    nadir_relocation_clear(&walk.relocation);
    return walk.hosts;
}
