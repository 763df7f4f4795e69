/* Opening is one pass. Each stage uses only what those before it have found:
 *
 * 1. input-path.h says what each path means, and an archive is mounted as a folder. A URL is
 *    mounted as a file, and STAC items go their own way, through catalogue/item-path.h.
 * 2. request.h lists the files that are named, and those beside them.
 * 3. grouping.h chooses the product or the rasters that make the scene.
 * 4. assembly.h has the formats read their headers, describes the bands and joins their nodes. */
#include "source/products/scene-open.h"

#include "base/date-in-name.h"
#include "base/error.h"
#include "source/archive.h"
#include "source/catalogue/item-path.h"
#include "source/formats/library.h"
#include "source/input-path.h"
#include "source/products/assembly.h"
#include "source/products/grouping.h"
#include "source/remote/remote-inputs.h"
#include "source/remote/url.h"

/* A folder often has the date that files such as red.tif and nir.tif lack. */
static void name_after_folder(NadirScene *scene, const NadirRequest *request)
{
    NadirArena *arena = scene->arena;
    if (request->named->len > 0 || scene->image->acquisition.date != NULL ||
        nadir_date_in_name(arena, scene->name) != NULL)
        return;
    const char *name =
        nadir_arena_keep(arena, g_filename_display_basename(request->folder), g_free);
    if (request->key == NULL &&
        (nadir_date_in_name(arena, name) != NULL || nadir_period_in_name(arena, name) != NULL))
        scene->name = name;
}

static gboolean open_files(NadirScene *scene, const NadirInputPath *inputs, int count,
                           gboolean allows_metadata_only, GError **error)
{
    NadirRequest *request = nadir_request_new(scene->arena, inputs, count, error);
    NadirFileGroup group;
    if (request == NULL || !nadir_group_files(scene, request, allows_metadata_only, &group, error))
        return FALSE;
    if (group.product != NULL)
        return nadir_assemble_product(scene, group.product, error);
    if (!nadir_assemble_stack(scene, request, group.rasters, error))
        return FALSE;
    name_after_folder(scene, request);
    return TRUE;
}

void nadir_scene_set_bundle(NadirScene *scene, const char *address)
{
    g_ptr_array_set_size(scene->files, 0);
    nadir_scene_add_file(scene, address);
}

static gboolean open_archive(NadirScene *scene, const char *address, const char *key,
                             gboolean allows_metadata_only, GError **error)
{
    NadirArchive *archive = nadir_archive_mount(scene->arena, address, error);
    if (archive == NULL)
        return FALSE;
    NadirInputPath folder = {
        .type = NADIR_INPUT_FOLDER, .address = nadir_archive_folder(archive), .part = key};
    if (!open_files(scene, &folder, 1, allows_metadata_only, error))
        return FALSE;
    nadir_archive_drop_unused(archive);
    nadir_scene_set_bundle(scene, address);
    return TRUE;
}

static gboolean open_one(NadirScene *scene, const NadirInputPath *input,
                         gboolean allows_metadata_only, GError **error)
{
    const char *archive = nadir_input_path_find_archive(scene->arena, input);
    if (archive != NULL)
        return open_archive(scene, archive, input->part, allows_metadata_only, error);

    g_autoptr(GError) failure = NULL;
    if (open_files(scene, input, 1, allows_metadata_only, &failure))
        return TRUE;
    if (input->part == NULL && nadir_location_query(input->address).error_number == 0 &&
        nadir_library_is_at(input->address))
        return nadir_fail_file(error, input->address,
                               _("This is a spectral library or a table, not a scene."));
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
}

static gboolean open_several(NadirScene *scene, const NadirInputPath *inputs, int count,
                             gboolean allows_metadata_only, GError **error)
{
    for (int i = 0; i < count; i++)
        if (inputs[i].type == NADIR_INPUT_ARCHIVE)
            return nadir_fail_file(error, inputs[i].address, _("Open a bundle by itself."));
    return open_files(scene, inputs, count, allows_metadata_only, error);
}

static void remember_paths(NadirScene *scene, const char *const *paths)
{
    GPtrArray *absolute = nadir_arena_string_list(scene->arena);
    for (int i = 0; paths[i] != NULL; i++)
        g_ptr_array_add(absolute, nadir_is_url(paths[i]) ? g_strdup(paths[i])
                                                         : g_canonicalize_filename(paths[i], NULL));
    g_ptr_array_add(absolute, NULL);
    scene->paths = (const char *const *)absolute->pdata;
}

static gboolean check_no_items(const char *const *paths, GError **error)
{
    for (const char *const *path = paths; *path != NULL; path++)
        if (nadir_is_item_path(*path))
            return nadir_fail(error, NADIR_ERROR_SCENE,
                              _("STAC items are whole scenes, so they cannot be stacked with other "
                                "files. Join them with a step such as “composite” or “mosaic”."));
    return TRUE;
}

static NadirScene *open_paths(const char *const *paths, gboolean allows_metadata_only,
                              GError **error)
{
    g_assert(paths[0] != NULL);
    int count = (int)g_strv_length((char **)paths);
    if (count == 1 && nadir_is_item_path(paths[0]))
        return nadir_item_scene_open(paths[0], TRUE, error);
    if (!check_no_items(paths, error))
        return NULL;
    g_autoptr(NadirScene) scene = nadir_scene_new("geotiff");
    const NadirRemoteInputs *remote = nadir_remote_inputs_open(scene->arena, paths, error);
    if (remote == NULL)
        return NULL;
    NadirInputPath *inputs = nadir_arena_alloc(scene->arena, NadirInputPath, count);
    for (int i = 0; i < count; i++)
        inputs[i] = nadir_input_path_parse(scene->arena, remote->addresses[i]);
    if (count == 1 && inputs->type == NADIR_INPUT_LAYER)
        return nadir_scene_new_reference(paths[0] + 1);

    g_autoptr(GError) failure = NULL;
    gboolean is_open = count == 1
                           ? open_one(scene, inputs, allows_metadata_only, &failure)
                           : open_several(scene, inputs, count, allows_metadata_only, &failure);
    if (!nadir_remote_inputs_check(remote, scene->files, error))
        return NULL;
    if (!is_open) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return NULL;
    }
    /* The recipe of an export on a server could name local files. */
    if (remote->files->len > 0)
        scene->recipe = NULL;
    remember_paths(scene, paths);
    return g_steal_pointer(&scene);
}

NadirScene *nadir_scene_open(const char *const *paths, GError **error)
{
    return nadir_scene_open_cancellable(paths, NULL, error);
}

NadirScene *nadir_scene_open_cancellable(const char *const *paths, GCancellable *cancellable,
                                         GError **error)
{
    g_autoptr(GError) failure = NULL;
    if (cancellable != NULL)
        g_cancellable_push_current(cancellable);
    g_autoptr(NadirScene) scene = open_paths(paths, FALSE, &failure);
    gboolean was_cancelled = !nadir_check_not_cancelled(error);
    if (cancellable != NULL)
        g_cancellable_pop_current(cancellable);

    /* A cancelled read may have passed for a damaged file, or for a sidecar that is not there. */
    if (was_cancelled)
        return NULL;
    if (scene == NULL)
        g_propagate_error(error, g_steal_pointer(&failure));
    return g_steal_pointer(&scene);
}

NadirScene *nadir_scene_describe(const char *const *paths, GError **error)
{
    return open_paths(paths, TRUE, error);
}

NadirScene *nadir_scene_open_file(const char *path, GError **error)
{
    g_autoptr(NadirScene) scene = nadir_scene_new("geotiff");
    GPtrArray *alone = nadir_arena_string_list(scene->arena);
    g_ptr_array_add(alone, g_strdup(path));
    if (!nadir_assemble_stack(scene, nadir_request_new_empty(scene->arena), alone, error))
        return NULL;
    remember_paths(scene, (const char *const[]){path, NULL});
    return g_steal_pointer(&scene);
}

static gboolean names_whole_product(const char *path)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    NadirInputPath input = nadir_input_path_parse(arena, path);
    if (input.type != NADIR_INPUT_FILE)
        return TRUE;
    return input.part == NULL && (nadir_product_is_named(input.address) ||
                                  nadir_path_has_extension(input.address, "hdf"));
}

NadirScene *nadir_scene_open_port(const char *path, GError **error)
{
    if (nadir_is_item_path(path))
        return nadir_item_scene_open(path, FALSE, error);
    if (nadir_is_url(path) || names_whole_product(path))
        return nadir_scene_open((const char *const[]){path, NULL}, error);
    return nadir_scene_open_file(path, error);
}
