#include "source/catalogue/item-path.h"

#include "raster/packing.h"
#include "raster/resample/align.h"
#include "source/catalogue/item-scene.h"
#include "source/catalogue/picked-source.h"
#include "source/catalogue/tile-mosaic.h"
#include "source/input-path.h"
#include "source/remote/concurrent.h"
#include "source/remote/url.h"

enum {
    SNIFFED_BYTES = 1 << 20,
};

/* Some items of a document. */
typedef struct {
    NadirItemList *list;
    GPtrArray *items;
} Selection;

/* An item on its way to a scene. */
typedef struct {
    NadirItemOpening *opening;
    const NadirItemList *list; /* whose area it is cut to, or NULL */
    const NadirImage *image;
} Entry;

static void clear_selection(Selection *selection)
{
    g_clear_pointer(&selection->list, nadir_item_list_unref);
    g_clear_pointer(&selection->items, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Selection, clear_selection)

/* Sets `id` to the rest of the path, or to NULL. */
static char *split_path(const char *path, const char **id)
{
    if (!nadir_is_url(path))
        return nadir_location_file(path, id);
    const char *mark = strchr(path, '#');
    *id = mark != NULL ? mark + 1 : NULL;
    return g_strndup(path, strcspn(path, "#"));
}

static gboolean holds_items(const char *address)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    const NadirLocation *file = nadir_location_open(arena, address, NULL);
    if (file == NULL)
        return FALSE;
    size_t size = MIN(file->size, SNIFFED_BYTES);
    char *start = nadir_arena_alloc(arena, char, size + 1);
    if (!nadir_location_read(file, 0, start, size, NULL))
        return FALSE;
    return strstr(start, "\"" NADIR_AREA_MEMBER "\"") != NULL ||
           g_regex_match_simple("\"assets\"\\s*:\\s*\\{|\"stac_version\"\\s*:", start, G_REGEX_RAW,
                                0);
}

gboolean nadir_is_item_path(const char *path)
{
    if (nadir_is_url(path)) {
        g_autofree char *bare = g_strndup(path, strcspn(path, "?#"));
        return nadir_path_has_extension(bare, "json|geojson") ||
               (g_regex_match_simple("/(?:items(?:/[^/]*)?|search)$", bare, G_REGEX_RAW, 0) &&
                !nadir_path_has_extension(bare, "tif|tiff|jp2"));
    }
    if (strcasestr(path, "json") == NULL)
        return FALSE;
    g_autofree char *address = nadir_location_file(path, NULL);
    return nadir_path_has_extension(address, "json|geojson") && holds_items(address);
}

const char *nadir_item_path_id(const char *path)
{
    const char *id = NULL;
    g_free(split_path(path, &id));
    return id;
}

NadirItemList *nadir_item_path_load(const char *path, GError **error)
{
    const char *id = NULL;
    g_autofree char *address = split_path(path, &id);
    return nadir_item_list_load(address, error);
}

static char *name_document(const NadirItemList *list)
{
    if (nadir_is_url(list->address))
        return nadir_url_tail(list->address, 1);
    return g_filename_display_basename(list->address);
}

static gboolean select_items(const char *path, Selection *selection, GError **error)
{
    const char *escaped_id = NULL;
    g_autofree char *address = split_path(path, &escaped_id);
    selection->list = nadir_item_list_load(address, error);
    if (selection->list == NULL)
        return FALSE;
    g_autofree char *name = name_document(selection->list);
    if (escaped_id == NULL) {
        selection->items = g_ptr_array_ref(selection->list->items);
        return selection->items->len > 0 || nadir_fail_file(error, name, _("It lists no scene."));
    }
    g_autofree char *id = g_uri_unescape_string(escaped_id, NULL);
    const NadirItem *item = nadir_item_list_find(selection->list, id != NULL ? id : escaped_id);
    if (item == NULL)
        return nadir_fail_file(error, name, _("It has no item “%s”."), escaped_id);
    selection->items = g_ptr_array_new();
    g_ptr_array_add(selection->items, (gpointer)item);
    return TRUE;
}

static char *path_of(const NadirItemList *list, const NadirItem *item)
{
    g_autofree char *id = g_uri_escape_string(item->id, NULL, FALSE);
    return g_strconcat(list->address, nadir_is_url(list->address) ? "#" : ":", id, NULL);
}

GPtrArray *nadir_item_path_expand(const char *path, GError **error)
{
    g_auto(Selection) selection = {0};
    if (!select_items(path, &selection, error))
        return NULL;
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < selection.items->len; i++)
        g_ptr_array_add(paths, path_of(selection.list, selection.items->pdata[i]));
    return paths;
}

static NadirScene *new_scene(const NadirItemList *list, const char *name, const char *path)
{
    NadirScene *scene = nadir_scene_new("stac");
    nadir_arena_depend_on(scene->arena, list->arena);
    scene->name = nadir_arena_string(scene->arena, name);
    const char *paths[] = {nadir_arena_string(scene->arena, path), NULL};
    scene->paths = nadir_arena_copy(scene->arena, paths, sizeof paths);
    if (!nadir_is_url(list->address))
        nadir_scene_add_file(scene, list->address);
    return scene;
}

static void clear_entry(gpointer entry)
{
    nadir_scene_unref(((Entry *)entry)->opening->scene);
}

static GArray *new_entries(void)
{
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    g_array_set_clear_func(entries, clear_entry);
    return entries;
}

static gboolean add_entries(GArray *entries, const Selection *selection, gboolean takes_area,
                            GError **error)
{
    for (guint i = 0; i < selection->items->len; i++) {
        const NadirItem *item = selection->items->pdata[i];
        g_autofree char *path = path_of(selection->list, item);
        g_autoptr(NadirScene) scene = new_scene(selection->list, item->id, path);
        Entry entry = {.opening = nadir_item_opening_new(scene, item, error),
                       .list = takes_area ? selection->list : NULL};
        if (entry.opening == NULL)
            return FALSE;
        scene->format = entry.opening->product->format;
        nadir_scene_ref(scene);
        g_array_append_val(entries, entry);
    }
    return TRUE;
}

/* A missing file is the assembly's concern. */
static gboolean fetch_header(guint index, gpointer data, GError **error)
{
    const GPtrArray *files = data;
    g_autoptr(GError) failure = NULL;
    if (nadir_remote_file_open(files->pdata[index], &failure) ||
        nadir_is_network_error(failure, NADIR_NETWORK_ERROR_MISSING))
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
}

static gboolean assemble(guint index, gpointer entries, GError **error)
{
    Entry *entry = &g_array_index((GArray *)entries, Entry, index);
    entry->image = nadir_item_opening_assemble(entry->opening, entry->list, error);
    return entry->image != NULL;
}

static gboolean open_entries(GArray *entries, GError **error)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    for (guint i = 0; i < entries->len; i++)
        nadir_item_opening_list_headers(g_array_index(entries, Entry, i).opening, files);
    /* A cancelled read may have passed for a file without some of its parts. */
    return nadir_run_concurrently(files->len, fetch_header, files, error) &&
           nadir_run_concurrently(entries->len, assemble, entries, error) &&
           nadir_check_not_cancelled(error);
}

static NadirScene *finish(NadirScene *scene, const NadirImage *image)
{
    scene->image = nadir_image_unpack(scene->arena, image);
    scene->recipe = NULL;
    scene->export_options = NULL;
    return nadir_scene_ref(scene);
}

static GPtrArray *open_scenes(const char *const *paths, GError **error)
{
    g_autoptr(GArray) entries = new_entries();
    for (const char *const *path = paths; *path != NULL; path++) {
        g_auto(Selection) selection = {0};
        if (!select_items(*path, &selection, error) ||
            !add_entries(entries, &selection, TRUE, error))
            return NULL;
    }
    if (!open_entries(entries, error))
        return NULL;
    GPtrArray *scenes = g_ptr_array_new_with_free_func((GDestroyNotify)nadir_scene_unref);
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        g_ptr_array_add(scenes, finish(entry->opening->scene, entry->image));
    }
    return scenes;
}

GPtrArray *nadir_item_scenes_open(const char *const *paths, GCancellable *cancellable,
                                  GError **error)
{
    if (cancellable != NULL)
        g_cancellable_push_current(cancellable);
    GPtrArray *scenes = open_scenes(paths, error);
    if (cancellable != NULL)
        g_cancellable_pop_current(cancellable);
    return scenes;
}

static const NadirImage *crop_dem(NadirArena *arena, const NadirImage *image, NadirArea area,
                                  GError **error)
{
    NadirGrid box = nadir_area_to_grid(arena, area);
    NadirRect extent;
    if (!nadir_grid_find_extent(&image->grid, &box, &extent, error))
        return NULL;
    extent = nadir_rect_intersect(extent, nadir_grid_bounds(&image->grid));
    if (nadir_rect_is_empty(extent))
        return image;
    NadirGrid grid = nadir_grid_crop(arena, &image->grid, extent);
    return nadir_image_place(arena, image, &grid, error);
}

static NadirScene *open_dem(const Selection *selection, gboolean takes_area, GError **error)
{
    const NadirItemList *list = selection->list;
    g_autoptr(GArray) entries = new_entries();
    if (!add_entries(entries, selection, FALSE, error) || !open_entries(entries, error))
        return NULL;
    const NadirItem *first = selection->items->pdata[0];
    g_autoptr(NadirScene) scene = new_scene(list, first->collection, list->address);
    g_autofree const NadirImage **tiles = g_new(const NadirImage *, entries->len);
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        const NadirScene *tile = entry->opening->scene;
        nadir_arena_depend_on(scene->arena, tile->arena);
        nadir_notes_add_all(scene->notes, tile->notes);
        nadir_notes_add_all(scene->files, tile->files);
        tiles[i] = entry->image;
    }
    const NadirImage *image = nadir_tile_mosaic_new(scene->arena, tiles, (int)entries->len, error);
    if (image != NULL && takes_area && nadir_area_is_valid(list->area))
        image = crop_dem(scene->arena, image, list->area, error);
    if (image != NULL)
        return finish(scene, image);
    g_autofree char *name = name_document(list);
    g_prefix_error(error, "%s: ", name);
    return NULL;
}

static gboolean are_dem_tiles(const GPtrArray *items)
{
    for (guint i = 0; i < items->len; i++)
        if (!nadir_collection_is_dem(((const NadirItem *)items->pdata[i])->collection))
            return FALSE;
    return TRUE;
}

NadirScene *nadir_item_scene_open(const char *path, gboolean takes_area, GError **error)
{
    g_auto(Selection) selection = {0};
    if (!select_items(path, &selection, error))
        return NULL;
    if (selection.items->len > 1 && are_dem_tiles(selection.items))
        return open_dem(&selection, takes_area, error);
    if (selection.items->len > 1) {
        g_autofree char *name = name_document(selection.list);
        g_autofree char *first = path_of(selection.list, selection.items->pdata[0]);
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                    _("%s lists %u scenes. Join them with a step such as “composite” or “mosaic”, "
                      "give each its turn with “batch”, or name one, as in %s%s."),
                    name, selection.items->len, name, first + strlen(selection.list->address));
        return NULL;
    }
    g_autoptr(GArray) entries = new_entries();
    if (!add_entries(entries, &selection, takes_area, error) || !open_entries(entries, error))
        return NULL;
    const Entry *entry = &g_array_index(entries, Entry, 0);
    return finish(entry->opening->scene, entry->image);
}
