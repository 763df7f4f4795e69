#include "source/products/folder-contents.h"

#include "source/formats/raster.h"
#include "source/formats/split-export.h"
#include "source/input-path.h"
#include "source/products/product.h"
#include "source/products/scene-key.h"
#include "source/vector/vector-file.h"

enum {
    MAX_DEPTH = 4, /* of folders, as in Planet's files/PSScene/ID/analytic_sr_udm2 */
};

static GPtrArray *keep_list(NadirArena *arena, GPtrArray *list)
{
    return nadir_arena_keep(arena, list, (GDestroyNotify)g_ptr_array_unref);
}

static gboolean can_be_band_file(const char *path)
{
    return nadir_path_has_extension(path, "tif|tiff|jp2");
}

/* FOLDER:KEY */
static char *locate_scene(const char *path, const char *key)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *absolute = g_canonicalize_filename(folder, NULL);
    return g_strconcat(absolute, ":", key, NULL);
}

GPtrArray *nadir_paths_group(NadirArena *arena, const GPtrArray *paths)
{
    GPtrArray *groups = keep_list(arena, g_ptr_array_new());
    g_autoptr(GHashTable) by_location =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        const char *key = can_be_band_file(path) ? nadir_scene_key(arena, path) : NULL;
        g_autofree char *location = key != NULL ? locate_scene(path, key) : NULL;
        NadirPathGroup *group = key != NULL ? g_hash_table_lookup(by_location, location) : NULL;
        if (group == NULL) {
            group = nadir_arena_alloc(arena, NadirPathGroup, 1);
            *group = (NadirPathGroup){.key = key, .paths = nadir_arena_string_list(arena)};
            g_ptr_array_add(groups, group);
        }
        g_ptr_array_add(group->paths, g_strdup(path));
        if (key == NULL)
            continue;
        g_hash_table_insert(by_location, g_steal_pointer(&location), group);
        if (nadir_band_in_name(arena, path) != NULL || nadir_split_export_stem_length(path) > 0)
            group->has_bands = TRUE;
    }
    return groups;
}

gboolean nadir_path_group_is_scene(const NadirPathGroup *group)
{
    return group->has_bands && group->paths->len > 1;
}

GPtrArray *nadir_folder_list_products(const char *folder)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    const GPtrArray *groups =
        nadir_paths_group(arena, keep_list(arena, nadir_location_list(folder)));
    GPtrArray *locations = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < groups->len; i++) {
        const NadirPathGroup *group = groups->pdata[i];
        if (group->has_bands && nadir_scene_key_is_id(group->key))
            g_ptr_array_add(locations, locate_scene(group->paths->pdata[0], group->key));
    }
    if (locations->len == 1)
        g_ptr_array_set_size(locations, 0);
    return locations;
}

gboolean nadir_folder_holds_products(const char *folder)
{
    g_autoptr(GPtrArray) products = nadir_folder_list_products(folder);
    return products->len > 0;
}

static gboolean may_be_scene(const char *path)
{
    if (nadir_path_has_extension(path, "zip"))
        return !nadir_vector_is_at(path);
    return nadir_raster_is_named(path) || nadir_is_archive(path) ||
           nadir_path_has_extension(path, "hdr");
}

/* Whether a folder has a scene's files or bundle, and not just further folders. */
static gboolean holds_scene_files(const char *folder)
{
    g_autoptr(GPtrArray) paths = nadir_location_list(folder);
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (may_be_scene(path) || nadir_product_is_named(path) ||
            g_str_has_suffix(path, "/GRANULE") || g_str_has_suffix(path, "/IMG_DATA") ||
            g_str_has_suffix(path, "/R10m"))
            return TRUE;
    }
    return FALSE;
}

static void list_folder(const char *folder, int depth, GPtrArray *locations);

static void list_subfolder(const char *folder, int depth, GPtrArray *locations)
{
    if (holds_scene_files(folder) && !nadir_folder_holds_products(folder))
        g_ptr_array_add(locations, g_strdup(folder));
    else if (depth < MAX_DEPTH && !g_str_has_suffix(folder, "/__MACOSX"))
        list_folder(folder, depth + 1, locations);
}

/* Adds whatever in a folder may be a scene, by name. */
static void list_folder(const char *folder, int depth, GPtrArray *locations)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    const GPtrArray *groups =
        nadir_paths_group(arena, keep_list(arena, nadir_location_list(folder)));
    for (guint i = 0; i < groups->len; i++) {
        const NadirPathGroup *group = groups->pdata[i];
        if (nadir_path_group_is_scene(group)) {
            g_ptr_array_add(locations, locate_scene(group->paths->pdata[0], group->key));
            continue;
        }
        for (guint j = 0; j < group->paths->len; j++) {
            const char *path = group->paths->pdata[j];
            if (nadir_location_is_folder(path))
                list_subfolder(path, depth, locations);
            else if (may_be_scene(path))
                g_ptr_array_add(locations, g_strdup(path));
        }
    }
}

gboolean nadir_path_group_is_complete(const NadirPathGroup *group)
{
    g_autofree char *folder = g_path_get_dirname(group->paths->pdata[0]);
    g_autoptr(GPtrArray) beside = nadir_location_list(folder);
    guint count = 0;
    for (guint i = 0; i < beside->len; i++)
        if (can_be_band_file(beside->pdata[i]) &&
            nadir_scene_key_matches(group->key, beside->pdata[i]))
            count++;
    return count == group->paths->len;
}

GPtrArray *nadir_folder_list_scenes(const char *folder)
{
    GPtrArray *locations = g_ptr_array_new_with_free_func(g_free);
    list_folder(folder, 0, locations);
    return locations;
}

char *nadir_path_group_location(const NadirPathGroup *group)
{
    return locate_scene(group->paths->pdata[0], group->key);
}
