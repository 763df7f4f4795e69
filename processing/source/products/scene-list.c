#include "source/products/scene-list.h"

#include "base/date-in-name.h"
#include "base/error.h"
#include "raster/stack.h"
#include "source/archive.h"
#include "source/catalogue/item-path.h"
#include "source/input-path.h"
#include "source/products/folder-contents.h"
#include "source/products/scene-open.h"

static GPtrArray *new_scene_list(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)nadir_scene_unref);
}

static NadirScene *open_location(const char *location, GCancellable *cancellable, GError **error)
{
    return nadir_scene_open_cancellable((const char *const[]){location, NULL}, cancellable, error);
}

static gboolean is_read_by_last(const GPtrArray *scenes, const char *path)
{
    const NadirScene *last = scenes->len > 0 ? scenes->pdata[scenes->len - 1] : NULL;
    return last != NULL && last->files->len > 1 && nadir_scene_reads_file(last, path);
}

static gboolean add_scene(GPtrArray *scenes, const char *location, GCancellable *cancellable,
                          GError **error)
{
    if (is_read_by_last(scenes, location))
        return TRUE;
    NadirScene *scene = open_location(location, cancellable, error);
    if (scene != NULL)
        g_ptr_array_add(scenes, scene);
    return scene != NULL;
}

/* A bundle is unpacked once, however many products it holds. */
static gboolean add_bundle(GPtrArray *scenes, const char *path, GCancellable *cancellable,
                           GError **error)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    g_autofree char *address = g_canonicalize_filename(path, NULL);
    if (cancellable != NULL)
        g_cancellable_push_current(cancellable);
    NadirArchive *archive = nadir_archive_mount(arena, address, error);
    if (cancellable != NULL)
        g_cancellable_pop_current(cancellable);
    if (archive == NULL)
        return FALSE;

    g_autoptr(GPtrArray) products = nadir_folder_list_products(nadir_archive_folder(archive));
    if (products->len == 0)
        g_ptr_array_add(products, g_strdup(nadir_archive_folder(archive)));
    for (guint i = 0; i < products->len; i++) {
        NadirScene *scene = open_location(products->pdata[i], cancellable, error);
        if (scene == NULL)
            return FALSE;
        const char *suffix =
            (const char *)products->pdata[i] + strlen(nadir_archive_folder(archive));
        const char *paths[] = {nadir_arena_printf(scene->arena, "%s%s", address, suffix), NULL};
        scene->paths = nadir_arena_copy(scene->arena, paths, sizeof paths);
        nadir_scene_set_bundle(scene, address);
        nadir_arena_depend_on(scene->arena, arena);
        g_ptr_array_add(scenes, scene);
    }
    nadir_archive_drop_unused(archive);
    return TRUE;
}

static GPtrArray *open_all(const GPtrArray *locations, GPtrArray *failures,
                           GCancellable *cancellable, GError **error)
{
    g_autoptr(GPtrArray) scenes = new_scene_list();
    for (guint i = 0; i < locations->len; i++) {
        const char *location = locations->pdata[i];
        g_autoptr(GError) cause = NULL;
        if (nadir_is_archive(location) && nadir_location_is_file(location))
            add_bundle(scenes, location, cancellable, &cause);
        else
            add_scene(scenes, location, cancellable, &cause);
        if (cause == NULL)
            continue;
        if (failures == NULL || g_cancellable_is_cancelled(cancellable)) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return NULL;
        }
        nadir_notes_add(failures, "%s", cause->message);
    }
    return g_steal_pointer(&scenes);
}

static const char *find_date(NadirArena *arena, const NadirScene *scene)
{
    if (scene->image == NULL)
        return NULL;
    const NadirAcquisition *acquisition = nadir_image_acquisition(scene->image, 0);
    if (acquisition->date != NULL)
        return acquisition->date;
    const char *date = nadir_date_in_name(arena, scene->name);
    return date != NULL ? date : nadir_period_in_name(arena, scene->name);
}

static gboolean has_day(const NadirScene *scene)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    return scene->image->acquisition.date != NULL ||
           nadir_date_in_name(arena, scene->name) != NULL ||
           nadir_band_date(arena, scene->image->bands) != NULL;
}

static gboolean has_day_or_period(const NadirScene *scene)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    return has_day(scene) || nadir_period_in_name(arena, scene->name) != NULL;
}

/* Whether it has a sensor's bands, unlike a mask, an index or a DEM. */
static gboolean is_imagery(const NadirScene *scene)
{
    const NadirImage *image = scene->image;
    for (int i = 0; image->acquisition.sensor != NULL && i < image->band_count; i++)
        if (image->bands[i].role != NADIR_ROLE_NONE && image->bands[i].role != NADIR_ROLE_QUALITY)
            return TRUE;
    return FALSE;
}

static gboolean has_role(const NadirScene *scene)
{
    for (int i = 0; i < scene->image->band_count; i++) {
        const NadirBand *band = &scene->image->bands[i];
        /* GDAL calls any three bands of bytes RGB, such as those of a preview. */
        if (band->role != NADIR_ROLE_NONE && band->role != NADIR_ROLE_QUALITY &&
            band->colour == NULL)
            return TRUE;
    }
    return FALSE;
}

typedef gboolean SceneTest(const NadirScene *scene);

static guint count_scenes(const GPtrArray *scenes, SceneTest *test)
{
    guint count = 0;
    for (guint i = 0; i < scenes->len; i++)
        if (test(scenes->pdata[i]))
            count++;
    return count;
}

/* Downloads come with masks and previews, and users keep DEMs and results beside them. */
static void drop_strays(GPtrArray *scenes, gboolean is_series)
{
    gboolean needs_bands = count_scenes(scenes, is_imagery) >= 2;
    SceneTest *is_dated = count_scenes(scenes, has_day) >= 2 ? has_day : has_day_or_period;
    guint dated_count = count_scenes(scenes, is_dated);
    gboolean needs_date = is_series && dated_count >= 2 && 2 * dated_count >= scenes->len;
    g_autoptr(GPtrArray) strays = new_scene_list();
    for (guint i = scenes->len; i-- > 0;) {
        const NadirScene *scene = scenes->pdata[i];
        gboolean lacks_bands = needs_bands && !is_imagery(scene) && !has_role(scene);
        gboolean is_last = scenes->len == 1;
        if (!is_last && (lacks_bands || (needs_date && !is_dated(scene))))
            g_ptr_array_insert(strays, 0, g_ptr_array_steal_index(scenes, i));
    }
    if (strays->len == 0)
        return;
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < strays->len; i++) {
        const NadirScene *stray = strays->pdata[i];
        g_string_append_printf(names, "%s%s", i > 0 ? ", " : "", stray->name);
    }
    NadirScene *first = scenes->pdata[0];
    nadir_scene_note(
        first,
        _("These have no date, or none of the bands of the folder's scenes, and are left out: %s."),
        names->str);
}

gboolean nadir_scenes_have_several_dates(const GPtrArray *scenes)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    const char *first = NULL;
    for (guint i = 0; i < scenes->len; i++) {
        const char *date = find_date(arena, scenes->pdata[i]);
        if (first != NULL && date != NULL && !g_str_equal(first, date))
            return TRUE;
        if (first == NULL)
            first = date;
    }
    return FALSE;
}

/* The scenes in a folder or a bundle. NULL, without an error, if it has fewer than two entries. */
static GPtrArray *open_contents(const char *path, gboolean is_series, GPtrArray *failures,
                                GCancellable *cancellable, GError **error)
{
    g_autoptr(GPtrArray) locations = nadir_folder_list_scenes(path);
    if (nadir_is_archive(path))
        g_ptr_array_add(locations, g_strdup(path));
    if (locations->len == 0 || (locations->len == 1 && !nadir_is_archive(locations->pdata[0])))
        return NULL;
    GPtrArray *scenes = open_all(locations, failures, cancellable, error);
    if (scenes != NULL)
        drop_strays(scenes, is_series);
    return scenes;
}

/* Of a folder that holds more than it opened as, a note says so. */
static gboolean is_all_of_folder(const NadirScene *whole)
{
    return whole != NULL && !g_str_equal(whole->format, "geotiff") && whole->notes->len == 0;
}

static GPtrArray *open_several(const char *folder, const NadirScene *whole, gboolean is_series,
                               GPtrArray *failures, GCancellable *cancellable, GError **error)
{
    if (is_all_of_folder(whole))
        return NULL;
    g_autoptr(GPtrArray) scenes = open_contents(folder, is_series, failures, cancellable, error);
    if (scenes == NULL || scenes->len <= 1)
        return NULL;
    if (whole != NULL && !nadir_scenes_have_several_dates(scenes) &&
        !nadir_folder_holds_products(folder))
        return NULL;
    return g_steal_pointer(&scenes);
}

GPtrArray *nadir_scenes_open_folder(const char *folder, const NadirScene *whole,
                                    GPtrArray *failures, GCancellable *cancellable, GError **error)
{
    /* Unpacking again takes long, so a bundle that has opened as a product stays that. */
    gboolean is_doubtful =
        whole == NULL || (g_str_equal(whole->format, "geotiff") && whole->notes->len > 0);
    if (nadir_is_archive(folder) && !is_doubtful)
        return NULL;
    return open_several(folder, whole, TRUE, failures, cancellable, error);
}

static GPtrArray *borrow_paths(const char *const *paths)
{
    GPtrArray *list = g_ptr_array_new();
    for (const char *const *path = paths; *path != NULL; path++)
        g_ptr_array_add(list, (gpointer)*path);
    return list;
}

static NadirScene *open_group(const NadirPathGroup *group, GCancellable *cancellable,
                              GError **error)
{
    if (nadir_path_group_is_complete(group)) {
        g_autofree char *location = nadir_path_group_location(group);
        return open_location(location, cancellable, error);
    }
    g_autofree const char **paths = g_new0(const char *, group->paths->len + 1);
    memcpy(paths, group->paths->pdata, group->paths->len * sizeof *paths);
    return nadir_scene_open_cancellable(paths, cancellable, error);
}

/* One file that is named twice is not two bands. */
static gboolean has_repeats(const GPtrArray *paths)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < paths->len; i++)
        if (!g_hash_table_add(seen, paths->pdata[i]))
            return TRUE;
    return FALSE;
}

static gboolean add_items(GPtrArray *scenes, const char *path, GCancellable *cancellable,
                          GError **error)
{
    GPtrArray *items =
        nadir_item_scenes_open((const char *const[]){path, NULL}, cancellable, error);
    if (items != NULL)
        g_ptr_array_extend_and_steal(scenes, items);
    return items != NULL;
}

/* With `expands`, a folder of several products stands for them all. */
static gboolean add_named(GPtrArray *scenes, const char *path, gboolean expands,
                          GCancellable *cancellable, GError **error)
{
    if (nadir_is_item_path(path))
        return add_items(scenes, path, cancellable, error);
    if (!expands || !nadir_location_is_folder(path) || !nadir_folder_holds_products(path))
        return add_scene(scenes, path, cancellable, error);
    GPtrArray *contents = open_contents(path, TRUE, NULL, cancellable, error);
    if (contents != NULL)
        g_ptr_array_extend_and_steal(scenes, contents);
    return contents != NULL;
}

static GPtrArray *open_named(const char *const *paths, gboolean expands, GCancellable *cancellable,
                             GError **error)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    g_autoptr(GPtrArray) named = borrow_paths(paths);
    const GPtrArray *groups = nadir_paths_group(arena, named);
    /* Files of a single scene that users give to a join are meant as several. */
    gboolean joins_bands = groups->len > 1 && !has_repeats(named);
    g_autoptr(GPtrArray) scenes = new_scene_list();
    g_autoptr(GHashTable) scene_groups = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; joins_bands && i < groups->len; i++) {
        NadirPathGroup *group = groups->pdata[i];
        for (guint j = 0; nadir_path_group_is_scene(group) && j < group->paths->len; j++)
            g_hash_table_insert(scene_groups, group->paths->pdata[j], group);
    }

    for (const char *const *path = paths; *path != NULL; path++) {
        const NadirPathGroup *group = g_hash_table_lookup(scene_groups, *path);
        if (group == NULL) {
            if (!add_named(scenes, *path, expands, cancellable, error))
                return NULL;
        } else if (g_str_equal(*path, group->paths->pdata[0])) {
            NadirScene *scene = open_group(group, cancellable, error);
            if (scene == NULL)
                return NULL;
            g_ptr_array_add(scenes, scene);
        }
    }
    return g_steal_pointer(&scenes);
}

GPtrArray *nadir_scenes_open_separately(const char *const *paths, GCancellable *cancellable,
                                        GError **error)
{
    return open_named(paths, FALSE, cancellable, error);
}

static GPtrArray *open_folder_for_join(const char *folder, gboolean is_series,
                                       GCancellable *cancellable, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(NadirScene) whole = open_location(folder, cancellable, &failure);
    /* Plain rasters that would make one stack are scenes here, even if they have no dates. */
    gboolean is_stack = whole != NULL && g_str_equal(whole->format, "geotiff");
    g_autoptr(GError) cause = NULL;
    GPtrArray *scenes =
        open_several(folder, is_stack ? NULL : whole, is_series, NULL, cancellable, &cause);
    if (scenes != NULL)
        return scenes;
    if (cause != NULL || whole == NULL) {
        g_propagate_error(error, g_error_copy(cause != NULL ? cause : failure));
        return NULL;
    }
    scenes = new_scene_list();
    g_ptr_array_add(scenes, g_steal_pointer(&whole));
    return scenes;
}

GPtrArray *nadir_scenes_open_for_join(const char *const *paths, gboolean is_series,
                                      GCancellable *cancellable, GError **error)
{
    gboolean is_alone = paths[0] != NULL && paths[1] == NULL;
    if (is_alone && nadir_location_is_folder(paths[0]))
        return open_folder_for_join(paths[0], is_series, cancellable, error);
    if (is_alone && nadir_is_archive(paths[0]) && nadir_location_is_file(paths[0]))
        return open_contents(paths[0], is_series, NULL, cancellable, error);
    return open_named(paths, is_series, cancellable, error);
}
