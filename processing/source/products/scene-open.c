/* Works out which scene users mean by some paths. */
#include "source/products/scene-open.h"

#include "base/error.h"
#include "source/formats/bundle.h"
#include "source/formats/envi.h"
#include "source/formats/library.h"
#include "source/formats/variables.h"
#include "source/products/assembly.h"
#include "source/products/band-files.h"
#include "source/products/families.h"

/* A product with its files found, and what was noticed on the way. */
typedef struct {
    NadirProduct *product;
    GPtrArray *notes;
} Match;

static const char *name_of(NadirArena *arena, const char *path)
{
    return nadir_arena_keep(arena, g_filename_display_basename(path), g_free);
}

static gboolean name_matches(const char *pattern, const char *path)
{
    g_autofree char *name = g_filename_display_basename(path);
    return g_regex_match_simple(pattern, name, G_REGEX_CASELESS, 0);
}

/* One band of Landsat stands for its whole product, and so does a product's cube. Of other
 * products, users get the bands that they name. */
static gboolean stands_for_product(const char *path, const NadirProduct *product)
{
    return product->is_cube ||
           (g_str_equal(product->format, "landsat") &&
            name_matches("(?<![a-z])(B\\d\\d?(_VCID_\\d|_?\\d|[LH])?|BQA|QA_PIXEL)\\.tiff?$",
                         path)) ||
           (product->evidence == NADIR_EVIDENCE_PRODUCT &&
            name_matches("_sr_band\\d\\.tif$", path));
}

/* Whether each file that users gave is a band of the product, or another of its files. */
static gboolean covers_request(const NadirRequest *request, const NadirProduct *product)
{
    guint bands = request->named_metadata->len;
    for (guint i = 0; i < request->named->len; i++) {
        const char *path = request->named->pdata[i];
        g_autofree char *name = g_path_get_basename(path);
        gboolean is_band = nadir_product_has_file(product, path);
        gboolean is_companion = !nadir_raster_is_named(path) ||
                                (product->id != NULL && g_str_has_prefix(name, product->id));
        if (!is_band && !is_companion)
            return FALSE;
        bands += is_band && stands_for_product(path, product);
    }
    return bands > 0 || request->named->len == 0;
}

static gboolean match_files(NadirProduct *product, const GPtrArray *locations, Match *match,
                            GError **error)
{
    if (product == NULL)
        return FALSE;
    *match = (Match){product, nadir_arena_string_list(product->arena)};
    return nadir_product_find_files(product, locations, match->notes, error);
}

/* Broken metadata in the folder matters unless users gave a raster that is no band. Nor do missing
 * bands if the folder has a stack of them. */
static gboolean is_at_fault(const NadirRequest *request)
{
    return request->named->len == 0 || request->named_metadata->len > 0 ||
           name_matches("(?<![a-z])B\\d\\w*\\.tiff?$", request->named->pdata[0]);
}

static gboolean holds_stack(const NadirRequest *request)
{
    return request->named->len > 0 ||
           (request->rasters->len == 1 &&
            name_matches("stack|merge|composite|bands", request->rasters->pdata[0]));
}

/* Leaves `found` without a product if no metadata applies. */
static gboolean find_described(const NadirRequest *request, gboolean accepts_outline, Match *found,
                               GError **error)
{
    const GPtrArray *paths =
        request->named_metadata->len > 0 ? request->named_metadata : request->metadata;
    g_autoptr(GError) failure = NULL;
    for (guint i = 0; i < paths->len; i++) {
        Match match = {0};
        GError **first = failure == NULL ? &failure : NULL;
        if (!match_files(nadir_product_load(request->arena, paths->pdata[i], first),
                         request->rasters, &match, first))
            continue;
        gboolean may_outline =
            accepts_outline && request->named->len == 0 &&
            (paths == request->named_metadata || !g_str_equal(match.product->format, "landsat"));
        if (nadir_product_count_files(match.product) == 0 &&
            (!may_outline || holds_stack(request))) {
            if (!holds_stack(request))
                nadir_set_file_error(first, paths->pdata[i],
                                     _("None of its band files is in the folder."));
            continue;
        }
        if (!covers_request(request, match.product))
            continue;
        if (found->product != NULL && g_strcmp0(found->product->name, match.product->name) != 0)
            return nadir_fail_file(
                error, request->folder,
                _("It holds more than one scene, such as %s and %s. Open the MTL "
                  "file of one."),
                found->product->name, match.product->name);
        if (found->product == NULL)
            *found = match;
    }
    if (found->product != NULL || failure == NULL || !is_at_fault(request))
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
}

/* HLS and MODIS also come as one file with a variable for each band. */
static const GPtrArray *list_members(const NadirRequest *request, const GPtrArray *given,
                                     const NadirProduct *product)
{
    if (given->len != 1 || !nadir_path_has_extension(given->pdata[0], "hdf"))
        return product->id != NULL ? request->rasters : given;
    GPtrArray *members = nadir_arena_string_list(request->arena);
    for (const NadirVariable *variable = nadir_variables_list(request->arena, given->pdata[0]);
         variable->name != NULL; variable++)
        g_ptr_array_add(members, g_strconcat(given->pdata[0], ":", variable->name, NULL));
    return members;
}

/* The first that is named after another scene, or NULL. */
static const char *find_foreign(const NadirRequest *request, const NadirProduct *product)
{
    for (guint i = 0; i < request->rasters->len; i++)
        if (nadir_product_disowns(product, name_of(request->arena, request->rasters->pdata[i])))
            return request->rasters->pdata[i];
    return NULL;
}

/* A product without its metadata is known by its files' names alone. */
static void find_implied(const NadirRequest *request, Match *found)
{
    NadirArena *arena = request->arena;
    const GPtrArray *given = request->named->len > 0 ? request->named : request->rasters;
    const char **names = nadir_arena_alloc(arena, const char *, given->len + 1);
    for (guint i = 0; i < given->len; i++)
        names[i] = name_of(arena, given->pdata[i]);
    NadirProduct *product = nadir_family_by_file(arena, names);
    if (product == NULL && given == request->rasters && given->len > 0)
        product = nadir_family_by_file(
            arena, (const char *const[]){name_of(arena, request->folder), NULL});
    if (product == NULL)
        return;

    /* Files under other names than USGS's are stacked if users name them, or if they are of several
     * scenes. */
    gboolean is_landsat =
        g_str_equal(product->format, "landsat") && g_ascii_toupper(*names[0]) == 'L';
    const GPtrArray *members = list_members(request, given, product);
    gboolean is_one_file = members != request->rasters && members != given;
    Match match = {0};
    if (match_files(product, members, &match, NULL) &&
        nadir_product_count_files(product) > (product->id != NULL ? 0 : 1) &&
        (is_one_file ||
         (is_landsat ? covers_request(request, product)
                     : given == request->rasters && find_foreign(request, product) == NULL)))
        *found = match;
}

static void note_passed_over(NadirScene *scene, const char *path)
{
    if (path != NULL)
        nadir_scene_note(
            scene,
            _("The folder holds more than this scene, such as %s. Name a file to open another."),
            name_of(scene->arena, path));
}

static gboolean open_product(NadirScene *scene, const NadirRequest *request, const Match *match,
                             GError **error)
{
    NadirProduct *product = match->product;
    scene->name = product->name;
    if (scene->name == NULL)
        scene->name = nadir_product_count_files(product) > 0
                          ? name_of(scene->arena, request->folder)
                          : nadir_path_title(scene->arena, product->files->pdata[0]);
    g_ptr_array_extend(scene->notes, match->notes, (GCopyFunc)(GCallback)g_strdup, NULL);
    for (guint i = 0; i < product->files->len; i++)
        nadir_scene_add_file(scene, product->files->pdata[i]);
    for (guint i = 0; i < request->metadata->len; i++)
        nadir_scene_add_file(scene, request->metadata->pdata[i]);
    if (request->named->len + request->named_metadata->len == 0)
        note_passed_over(scene, find_foreign(request, product));
    return nadir_assemble_product(scene, product, error);
}

/* Of a folder: its TIFFs, or else its ENVI cube, or else its other rasters. */
static const GPtrArray *choose_rasters(NadirScene *scene, const NadirRequest *request,
                                       GError **error)
{
    GPtrArray *tiffs = nadir_arena_string_list(scene->arena);
    const char *other = NULL;
    for (guint i = 0; i < request->rasters->len; i++) {
        if (nadir_tiff_is_named(request->rasters->pdata[i]))
            g_ptr_array_add(tiffs, g_strdup(request->rasters->pdata[i]));
        else if (other == NULL)
            other = request->rasters->pdata[i];
    }
    for (guint i = 0; other == NULL && i < request->headers->len; i++)
        if (nadir_envi_follow_header(scene->arena, request->headers->pdata[i]) ==
            request->headers->pdata[i])
            other = request->headers->pdata[i];
    if (tiffs->len > 0) {
        note_passed_over(scene, other);
        return tiffs;
    }
    if (request->headers->len > 1)
        nadir_set_file_error(
            error, request->folder,
            _("It holds more than one ENVI file, such as %s and %s. Open one of them."),
            nadir_path_title(scene->arena, request->headers->pdata[0]),
            nadir_path_title(scene->arena, request->headers->pdata[1]));
    else if (other == NULL)
        nadir_set_file_error(error, request->folder,
                             _("This folder holds no Landsat scene, other product or raster."));
    else
        return request->headers->len == 1 ? request->headers : request->rasters;
    return NULL;
}

static NadirScene *open_unpacked(const char *const *paths, gboolean accepts_outline, GError **error)
{
    g_autoptr(NadirScene) scene = nadir_scene_new("geotiff");
    NadirRequest *request = nadir_request_new(scene->arena, paths, error);
    Match match = {0};
    if (request == NULL || !find_described(request, accepts_outline, &match, error))
        return NULL;
    if (match.product == NULL && request->named_metadata->len == 0)
        find_implied(request, &match);
    if (match.product != NULL)
        return open_product(scene, request, &match, error) ? g_steal_pointer(&scene) : NULL;
    const GPtrArray *rasters =
        request->named->len > 0 ? request->named : choose_rasters(scene, request, error);
    return rasters != NULL && nadir_assemble_stack(scene, request, rasters, error)
               ? g_steal_pointer(&scene)
               : NULL;
}

/* Passes `scene` on, which may be NULL. */
static NadirScene *remember_paths(NadirScene *scene, const char *const *paths)
{
    if (scene == NULL)
        return NULL;
    GPtrArray *absolute = nadir_arena_string_list(scene->arena);
    for (; *paths != NULL; paths++)
        g_ptr_array_add(absolute, g_canonicalize_filename(*paths, NULL));
    g_ptr_array_add(absolute, NULL);
    scene->paths = (const char *const *)absolute->pdata;
    return scene;
}

static NadirScene *open_bundle(const char *path, gboolean accepts_outline,
                               GCancellable *cancellable, GError **error)
{
    g_autoptr(NadirBundle) bundle = nadir_bundle_unpack(path, cancellable, error);
    NadirScene *scene =
        bundle != NULL ? open_unpacked((const char *const[]){nadir_bundle_folder(bundle), NULL},
                                       accepts_outline, error)
                       : NULL;
    if (scene != NULL) {
        g_ptr_array_set_size(scene->files, 0);
        g_ptr_array_add(scene->files, g_canonicalize_filename(path, NULL));
    }
    return scene;
}

static NadirScene *open_paths(const char *const *paths, gboolean accepts_outline,
                              GCancellable *cancellable, GError **error)
{
    g_assert(paths[0] != NULL);
    if (paths[1] == NULL && nadir_is_reference(paths[0]))
        return nadir_scene_new_reference(paths[0] + 1);
    g_autoptr(GPtrArray) inside = nadir_folder_list(paths[0]);
    if (paths[1] == NULL && inside->len == 1 && nadir_bundle_is_named(inside->pdata[0]) &&
        g_file_test(inside->pdata[0], G_FILE_TEST_IS_REGULAR))
        return remember_paths(open_bundle(inside->pdata[0], accepts_outline, cancellable, error),
                              paths);
    for (int i = 0; paths[i] != NULL; i++) {
        if (!nadir_bundle_is_named(paths[i]) || g_file_test(paths[i], G_FILE_TEST_IS_DIR))
            continue;
        if (paths[1] == NULL)
            return remember_paths(open_bundle(paths[i], accepts_outline, cancellable, error),
                                  paths);
        nadir_set_file_error(error, paths[i], _("Open a bundle by itself."));
        return NULL;
    }

    g_autoptr(GError) failure = NULL;
    NadirScene *scene = open_unpacked(paths, accepts_outline, &failure);
    if (scene == NULL && paths[1] == NULL && access(paths[0], R_OK) == 0 &&
        nadir_library_is_at(paths[0]))
        nadir_set_file_error(error, paths[0],
                             _("This is a spectral library or a table, not a scene."));
    else if (scene == NULL)
        g_propagate_error(error, g_steal_pointer(&failure));
    return remember_paths(scene, paths);
}

NadirScene *nadir_scene_open(const char *const *paths, GError **error)
{
    return open_paths(paths, FALSE, NULL, error);
}

NadirScene *nadir_scene_open_cancellable(const char *const *paths, GCancellable *cancellable,
                                         GError **error)
{
    return open_paths(paths, FALSE, cancellable, error);
}

NadirScene *nadir_scene_describe(const char *const *paths, GError **error)
{
    return open_paths(paths, TRUE, NULL, error);
}

NadirScene *nadir_scene_open_file(const char *path, GError **error)
{
    g_autoptr(NadirScene) scene = nadir_scene_new("geotiff");
    GPtrArray *alone = nadir_arena_string_list(scene->arena);
    g_ptr_array_add(alone, g_strdup(path));
    if (!nadir_assemble_stack(scene, nadir_request_new_empty(scene->arena), alone, error))
        return NULL;
    return remember_paths(g_steal_pointer(&scene), (const char *const[]){path, NULL});
}

NadirScene *nadir_scene_open_port(const char *path, GError **error)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    gboolean is_whole = nadir_is_reference(path) || g_file_test(path, G_FILE_TEST_IS_DIR) ||
                        nadir_bundle_is_named(path) || nadir_product_is_named(absolute) ||
                        nadir_path_has_extension(path, "hdf");
    return is_whole ? nadir_scene_open((const char *const[]){path, NULL}, error)
                    : nadir_scene_open_file(path, error);
}
