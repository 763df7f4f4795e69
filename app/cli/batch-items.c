#include "cli/batch-items.h"

#include "base/staged-file.h"
#include "source/input-path.h"
#include "source/products/folder-contents.h"

#include "source/catalogue/item-path.h"
#include "source/remote/url.h"
#include <gio/gio.h>

/* An extended attribute leaves the file equal to what `run` writes, and the folder without a list
 * that could go stale. */
static const char source_attribute[] = "xattr::nadir.source";

/* From the plainest name to one that is the scene's alone. */
typedef enum {
    NAMING_STEM,
    NAMING_PARENT,
    NAMING_CHECKSUM,
    NAMING_COUNT
} Naming;

enum {
    MAX_NAME_BYTES = 200
};

static gboolean matches(const char *pattern, const char *name)
{
    return g_regex_match_simple(pattern, name, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static int compare_paths(gconstpointer a, gconstpointer b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* NULL unless it is a list of items that can be read. If it cannot, its job will say why. */
static GPtrArray *expand_items(const char *path)
{
    return nadir_is_item_path(path) ? nadir_item_path_expand(path, NULL) : NULL;
}

/* The scenes in a folder of scenes, and otherwise the path itself. */
static GPtrArray *expand_folder(const char *path, const char *output_folder, gboolean joins)
{
    GPtrArray *items = joins ? NULL : expand_items(path);
    if (items != NULL)
        return items;
    if (!joins && nadir_folder_holds_products(path))
        return nadir_folder_list_products(path);
    GPtrArray *scenes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    gboolean is_scene = folder == NULL;
    for (const char *name; !is_scene && (name = g_dir_read_name(folder)) != NULL;) {
        g_autofree char *entry = g_build_filename(path, name, NULL);
        if (name[0] == '.' || nadir_is_same_file(entry, output_folder))
            continue;
        is_scene = matches("(MTL\\.\\w+|\\.tiff?|\\.hdr|\\.jp2|^GRANULE)$", name);
        if (g_file_test(entry, G_FILE_TEST_IS_DIR) ||
            matches("\\.(tar|tar\\.gz|tgz|zip|hdf|nc)$", name))
            g_ptr_array_add(scenes, g_steal_pointer(&entry));
    }
    if (is_scene || scenes->len == 0) {
        g_ptr_array_set_size(scenes, 0);
        g_ptr_array_add(scenes, g_strdup(path));
    }
    g_ptr_array_sort(scenes, compare_paths);
    return scenes;
}

static char *find_stem(const char *path)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    NadirInputPath input = nadir_input_path_parse(arena, path);
    if (input.type != NADIR_INPUT_FILE && input.part != NULL)
        return g_strdup(input.part);
    char *stem = g_path_get_basename(path);
    g_autoptr(GRegex) suffix = g_regex_new("(?<=.)(_MTL\\.\\w+|\\.tar\\.gz|\\.[a-z]\\w{0,3})$",
                                           G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int start;
    if (!g_file_test(path, G_FILE_TEST_IS_DIR) && g_regex_match(suffix, stem, 0, &match) &&
        g_match_info_fetch_pos(match, 0, &start, NULL))
        stem[start] = '\0';
    return stem;
}

static char *source_checksum(const NadirBatchItem *item)
{
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, item->source, -1);
}

static char *propose_name(const NadirBatchItem *item, Naming naming)
{
    g_autofree char *tail = nadir_is_url(item->scene) ? nadir_url_tail(item->scene, 2) : NULL;
    g_autofree char *path = g_canonicalize_filename(tail != NULL ? tail : item->scene, NULL);
    const char *id = item->is_stac_item ? nadir_item_path_id(item->scene) : NULL;
    g_autofree char *stem = id != NULL ? g_strdup(id) : find_stem(path);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *parent = g_path_get_basename(folder);
    g_autofree char *checksum = source_checksum(item);
    g_autofree char *name =
        naming == NAMING_PARENT ? g_strconcat(parent, "_", stem, NULL) : g_strdup(stem);
    g_autofree char *shortened = g_utf8_make_valid(name, (gssize)MIN(strlen(name), MAX_NAME_BYTES));
    g_strdelimit(shortened, "/", '_');
    if (naming == NAMING_CHECKSUM)
        return g_strdup_printf("%s-%.12s.tif", shortened, checksum);
    return g_strconcat(shortened, ".tif", NULL);
}

void nadir_batch_item_claim(const NadirBatchItem *item)
{
    g_autoptr(GFile) file = g_file_new_for_path(item->output);
    g_autofree char *checksum = source_checksum(item);
    g_file_set_attribute_string(file, source_attribute, checksum, G_FILE_QUERY_INFO_NONE, NULL,
                                NULL);
}

static char *read_source_checksum(const char *output)
{
    g_autoptr(GFile) file = g_file_new_for_path(output);
    g_autoptr(GFileInfo) info =
        g_file_query_info(file, source_attribute, G_FILE_QUERY_INFO_NONE, NULL, NULL);
    return info != NULL ? g_file_info_get_attribute_as_string(info, source_attribute) : NULL;
}

/* How many scenes could have each name. Some file systems ignore letter case. */
static GHashTable *count_names(const GArray *items)
{
    GHashTable *counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < items->len; i++) {
        for (Naming naming = 0; naming < NAMING_COUNT; naming++) {
            g_autofree char *name = propose_name(&g_array_index(items, NadirBatchItem, i), naming);
            char *key = g_utf8_casefold(name, -1);
            int count = GPOINTER_TO_INT(g_hash_table_lookup(counts, key));
            g_hash_table_insert(counts, key, GINT_TO_POINTER(count + 1));
        }
    }
    return counts;
}

/* The name that an earlier batch gave the scene, or else the plainest that is free. */
static void choose_output(NadirBatchItem *item, const char *folder, GHashTable *counts)
{
    g_autofree char *own_checksum = source_checksum(item);
    for (int naming = NAMING_COUNT - 1; naming >= 0; naming--) {
        g_autofree char *name = propose_name(item, naming);
        g_autofree char *key = g_utf8_casefold(name, -1);
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autofree char *owner = read_source_checksum(path);
        gboolean is_own = g_strcmp0(owner, own_checksum) == 0;
        gboolean is_free = owner == NULL && GPOINTER_TO_INT(g_hash_table_lookup(counts, key)) == 1;
        if (is_own || is_free || item->output == NULL) {
            g_free(item->output);
            item->output = g_steal_pointer(&path);
        }
        if (is_own)
            return;
    }
}

static void clear_item(gpointer data)
{
    NadirBatchItem *item = data;
    g_free(item->scene);
    g_free(item->label);
    g_free(item->source);
    g_free(item->output);
}

static char *identify(const char *scene)
{
    if (nadir_is_url(scene))
        return nadir_url_without_signature(scene);
    char *source = realpath(scene, NULL);
    return source != NULL ? source : g_canonicalize_filename(scene, NULL);
}

GArray *nadir_batch_items_new(char **paths, const char *folder, gboolean joins)
{
    GArray *items = g_array_new(FALSE, FALSE, sizeof(NadirBatchItem));
    g_array_set_clear_func(items, clear_item);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (; *paths != NULL; paths++) {
        gboolean is_stac = nadir_is_item_path(*paths);
        g_autoptr(GPtrArray) scenes = expand_folder(*paths, folder, joins);
        for (guint i = 0; i < scenes->len; i++) {
            g_autofree char *source = identify(scenes->pdata[i]);
            if (g_hash_table_contains(seen, source))
                continue;
            NadirBatchItem item = {.scene = g_strdup(scenes->pdata[i]),
                                   .label = nadir_url_without_secrets(scenes->pdata[i]),
                                   .source = g_steal_pointer(&source),
                                   .is_stac_item = is_stac};
            g_hash_table_add(seen, item.source);
            g_array_append_val(items, item);
        }
    }

    g_autoptr(GHashTable) counts = count_names(items);
    for (guint i = 0; i < items->len; i++)
        choose_output(&g_array_index(items, NadirBatchItem, i), folder, counts);
    return items;
}
