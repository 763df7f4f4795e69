/* Works out which scene a user means by some paths. */
#include "core/error.h"
#include "formats/bundle.h"
#include "formats/envi-data.h"
#include "formats/envi.h"
#include "formats/geotiff.h"
#include "formats/landsat-files.h"
#include "formats/landsat.h"
#include "formats/library.h"
#include "formats/scene.h"

#include <errno.h>

/* What was pointed at. All paths are absolute. */
typedef struct {
    GPtrArray *named; /* the files that the user gave */
    const char *folder;
    gboolean accepts_outline;                /* of an MTL file without bands */
    GPtrArray *metadata, *rasters, *headers; /* in the folder, by name */
} Request;

static void clear_request(Request *request)
{
    g_ptr_array_unref(request->named);
    g_ptr_array_unref(request->metadata);
    g_ptr_array_unref(request->rasters);
    g_ptr_array_unref(request->headers);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, clear_request)

static gboolean contains(GPtrArray *paths, const char *path)
{
    return g_ptr_array_find_with_equal_func(paths, path, g_str_equal, NULL);
}

static void add_once(GPtrArray *paths, const char *path)
{
    if (!contains(paths, path))
        g_ptr_array_add(paths, g_strdup(path));
}

/* Gives the only subfolder, if there is exactly one. */
static char *list_folder(Request *request)
{
    g_autoptr(GPtrArray) paths = nadir_folder_list(request->folder);
    const char *subfolder = NULL;
    int subfolder_count = 0;
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (nadir_tiff_is_named(path))
            g_ptr_array_add(request->rasters, g_strdup(path));
        else if (nadir_path_has_extension(path, "hdr"))
            g_ptr_array_add(request->headers, g_strdup(path));
        else if (nadir_path_has_extension(path, "txt|xml|json") && nadir_mtl_is_named(path))
            g_ptr_array_add(request->metadata, g_strdup(path));
        else if (g_file_test(path, G_FILE_TEST_IS_DIR) && !g_str_has_suffix(path, "/__MACOSX") &&
                 ++subfolder_count == 1)
            subfolder = path;
    }
    return subfolder_count == 1 ? g_strdup(subfolder) : NULL;
}

static gboolean read_request(NadirArena *arena, const char *const *paths, Request *request,
                             GError **error)
{
    for (int i = 0; paths[i] != NULL; i++) {
        const char *path = nadir_arena_keep(arena, g_canonicalize_filename(paths[i], NULL), g_free);
        if (access(path, R_OK) != 0)
            return nadir_fail_file(error, path, "%s.", g_strerror(errno));
        gboolean is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
        if (is_folder && (i > 0 || paths[1] != NULL))
            return nadir_fail_file(error, path, _("Open one folder at a time."));
        if (!is_folder)
            add_once(request->named, path);
        if (i == 0 || nadir_mtl_is_named(path))
            request->folder =
                is_folder ? path : nadir_arena_keep(arena, g_path_get_dirname(path), g_free);
    }

    /* Unpacking a download often leaves the scene one folder down. */
    const char *inner = nadir_arena_keep(arena, list_folder(request), g_free);
    if (inner != NULL && request->named->len + request->metadata->len + request->rasters->len +
                                 request->headers->len ==
                             0) {
        request->folder = inner;
        g_free(list_folder(request));
    }
    return TRUE;
}

/* A product with its files found, and what was noticed on the way. */
typedef struct {
    NadirLandsatProduct *product;
    const char *metadata; /* NULL if it was implied */
    GPtrArray *notes;
} Match;

static gboolean match_product(NadirArena *arena, const NadirMtl *mtl, const char *path,
                              const GPtrArray *rasters, Match *match, GError **error)
{
    match->notes = nadir_arena_string_list(arena);
    match->product = nadir_landsat_product_new(arena, mtl, path, error);
    return match->product != NULL &&
           nadir_landsat_find_files(arena, match->product, rasters, match->notes, error);
}

static gboolean match_metadata(NadirArena *arena, const Request *request, const char *path,
                               Match *match, GError **error)
{
    g_autoptr(NadirMtl) mtl = nadir_mtl_load(path, error);
    match->metadata = nadir_arena_string(arena, path);
    return mtl != NULL && match_product(arena, mtl, path, request->rasters, match, error);
}

/* Whether each raster that the user gave is a band of the product, or another of its files. */
static gboolean covers_request(const Request *request, const NadirLandsatProduct *product)
{
    int bands = 0;
    for (guint i = 0; i < request->named->len; i++) {
        const char *path = request->named->pdata[i];
        g_autofree char *name = g_path_get_basename(path);
        gboolean is_band = nadir_landsat_has_file(product, path);
        gboolean is_companion = !nadir_tiff_is_named(path) ||
                                (product->id != NULL && g_str_has_prefix(name, product->id));
        if (!is_band && !is_companion)
            return FALSE;
        bands += is_band || nadir_mtl_is_named(path);
    }
    return bands > 0 || request->named->len == 0;
}

/* The metadata files that the user gave, or else those in the folder. */
static GPtrArray *list_metadata(const Request *request, gboolean *is_explicit)
{
    GPtrArray *paths = g_ptr_array_new();
    for (guint i = 0; i < request->named->len; i++) {
        char *path = request->named->pdata[i];
        if (nadir_mtl_is_named(path) ||
            (request->named->len == 1 && nadir_path_has_extension(path, "txt|xml|json")))
            g_ptr_array_add(paths, path);
    }
    *is_explicit = paths->len > 0;
    if (!*is_explicit)
        g_ptr_array_extend(paths, request->metadata, NULL, NULL);
    return paths;
}

/* A broken MTL file in the folder matters unless the user gave a raster that is no Landsat band. */
static gboolean may_be_landsat(const Request *request)
{
    if (request->named->len == 0)
        return TRUE;
    g_autofree char *name = g_filename_display_basename(request->named->pdata[0]);
    return g_regex_match_simple("(?<![a-z])B\\d\\w*\\.tiff?$", name, G_REGEX_CASELESS, 0);
}

/* Leaves `found` without a product if no MTL file applies. */
static gboolean find_described(NadirArena *arena, const Request *request, Match *found,
                               GError **error)
{
    gboolean is_explicit;
    g_autoptr(GPtrArray) paths = list_metadata(request, &is_explicit);
    g_autoptr(GError) failure = NULL;
    for (guint i = 0; i < paths->len; i++) {
        Match match = {0};
        if (!match_metadata(arena, request, paths->pdata[i], &match,
                            failure == NULL ? &failure : NULL))
            continue;
        if (nadir_landsat_count_files(match.product) == 0 &&
            !(is_explicit && request->accepts_outline)) {
            if (failure == NULL && (is_explicit || request->named->len == 0))
                nadir_set_file_error(&failure, match.metadata,
                                     _("None of its band files is in the folder."));
            continue;
        }
        if (!(is_explicit && request->named->len == 1) && !covers_request(request, match.product))
            continue;
        if (found->product != NULL && g_strcmp0(found->product->id, match.product->id) != 0)
            return nadir_fail_file(
                error, request->folder,
                _("It holds more than one scene, such as %s and %s. Open the MTL "
                  "file of one."),
                found->product->id, match.product->id);
        if (found->product == NULL)
            *found = match;
    }
    if (found->product != NULL || failure == NULL || !(is_explicit || may_be_landsat(request)))
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
}

/* A product without an MTL file is known by its file names alone. */
static void find_implied(NadirArena *arena, const Request *request, Match *found)
{
    const GPtrArray *given = request->named->len > 0 ? request->named : request->rasters;
    g_autofree char *name = given->len > 0 ? g_path_get_basename(given->pdata[0]) : g_strdup("");
    g_autoptr(NadirMtl) mtl = nadir_landsat_imply_metadata(name);
    g_autofree char *id = nadir_landsat_id(name);
    Match match = {0};
    if (mtl != NULL &&
        match_product(arena, mtl, name, id != NULL ? request->rasters : given, &match, NULL) &&
        nadir_landsat_count_files(match.product) > (id != NULL ? 0 : 1) &&
        covers_request(request, match.product))
        *found = match;
}

static gboolean open_landsat(NadirScene *scene, const Request *request, const Match *match,
                             GError **error)
{
    const NadirLandsatProduct *product = match->product;
    scene->format = "landsat";
    scene->name =
        product->id != NULL
            ? product->id
            : nadir_arena_keep(scene->arena, g_filename_display_basename(request->folder), g_free);
    g_ptr_array_extend(scene->notes, match->notes, (GCopyFunc)(GCallback)g_strdup, NULL);
    if (match->metadata != NULL)
        nadir_scene_add_file(scene, match->metadata);
    else if (product->is_level_2)
        g_ptr_array_add(
            scene->notes,
            g_strdup(_("No MTL file was found, so the standard gains of Level 2 are used.")));
    else if (product->bands[0].band.calibration.radiance.gain != 0)
        g_ptr_array_add(scene->notes, g_strdup(_("No MTL file was found, so the standard gains of "
                                                 "Landsat 5 TM are used.")));
    else
        g_ptr_array_add(scene->notes,
                        g_strdup(_("No MTL file was found, so the counts cannot be calibrated.")));

    for (guint i = 0; i < request->metadata->len; i++)
        nadir_scene_add_file(scene, request->metadata->pdata[i]);
    for (int i = 0; i < product->band_count; i++)
        if (product->bands[i].path != NULL)
            nadir_scene_add_file(scene, product->bands[i].path);
    if (nadir_landsat_count_files(product) == 0) {
        g_ptr_array_add(scene->notes, g_strdup(_("None of the band files is in the folder, so this "
                                                 "is only what the metadata says.")));
        scene->name =
            product->id != NULL ? product->id : nadir_path_title(scene->arena, match->metadata);
        scene->image = nadir_landsat_outline(scene->arena, product);
        return TRUE;
    }
    scene->image = nadir_landsat_open(scene, product, error);
    return scene->image != NULL;
}

static const NadirImage *stack(NadirArena *arena, const NadirImage *lower, const NadirImage *upper)
{
    NadirImage *both = nadir_image_new(arena, lower, lower->band_count + upper->band_count);
    for (int i = 0; i < both->band_count; i++) {
        const NadirImage *from = i < lower->band_count ? lower : upper;
        int index = i < lower->band_count ? i : i - lower->band_count;
        both->bands[i] = from->bands[index];
        both->signals[i] = from->signals[index];
    }
    return both;
}

/* In a stack, a file's only band is called after the file unless it has a name of its own. */
static gboolean add_raster(NadirScene *scene, const char *path, gboolean in_stack, GError **error)
{
    g_autofree char *header = nadir_tiff_is_named(path) ? NULL : nadir_envi_find_header(path);
    NadirImage *image = header != NULL ? nadir_envi_open(scene, path, error)
                                       : nadir_geotiff_open(scene, path, FALSE, error);
    if (image == NULL)
        return FALSE;
    const char *name = nadir_path_title(scene->arena, path);
    if (in_stack && image->band_count == 1 && g_str_equal(image->bands->name, "B1")) {
        image->bands->name = name;
        if (image->bands->role == NADIR_ROLE_NONE)
            image->bands->role = nadir_role_from_name(name);
    }

    if (scene->image != NULL && !nadir_grid_matches(&scene->image->grid, &image->grid))
        return nadir_fail_file(
            error, path, _("It does not lie on the grid of %s, so the two are not one scene."),
            scene->name);
    if (scene->image != NULL && scene->image->band_count + image->band_count > NADIR_MAX_BANDS)
        return nadir_fail_file(error, path, _("It has more than the limit of %d bands."),
                               NADIR_MAX_BANDS);
    if (scene->image == NULL) {
        scene->name = name;
        scene->format = header != NULL ? "envi" : "geotiff";
    }
    scene->image = scene->image != NULL ? stack(scene->arena, scene->image, image) : image;
    return TRUE;
}

/* A header that is given along with its data file is not a second cube. */
static void drop_paired_headers(GPtrArray *paths)
{
    g_autoptr(GPtrArray) headers = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < paths->len; i++)
        if (!nadir_path_has_extension(paths->pdata[i], "hdr"))
            g_ptr_array_add(headers, nadir_envi_find_header(paths->pdata[i]));
    guint index;
    for (guint i = 0; i < headers->len; i++)
        if (headers->pdata[i] != NULL &&
            g_ptr_array_find_with_equal_func(paths, headers->pdata[i], g_str_equal, &index))
            g_ptr_array_remove_index(paths, index);
}

static gboolean open_rasters(NadirScene *scene, const Request *request, GError **error)
{
    drop_paired_headers(request->named);
    const GPtrArray *paths = request->named->len > 0     ? request->named
                             : request->rasters->len > 0 ? request->rasters
                                                         : request->headers;
    if (paths->len == 0)
        return nadir_fail_file(error, request->folder,
                               _("This folder holds no Landsat scene, GeoTIFF or ENVI cube."));
    if (paths == request->headers && paths->len > 1)
        return nadir_fail_file(
            error, request->folder,
            _("It holds more than one ENVI file, such as %s and %s. Open one of them."),
            nadir_path_title(scene->arena, paths->pdata[0]),
            nadir_path_title(scene->arena, paths->pdata[1]));
    for (guint i = 0; i < paths->len; i++)
        if (!add_raster(scene, paths->pdata[i], paths->len > 1, error))
            return FALSE;
    return TRUE;
}

static NadirScene *open_unpacked(const char *const *paths, gboolean accepts_outline, GError **error)
{
    g_autoptr(NadirScene) scene = nadir_scene_new("geotiff");
    g_auto(Request) request = {.accepts_outline = accepts_outline,
                               .named = g_ptr_array_new_with_free_func(g_free),
                               .metadata = g_ptr_array_new_with_free_func(g_free),
                               .rasters = g_ptr_array_new_with_free_func(g_free),
                               .headers = g_ptr_array_new_with_free_func(g_free)};
    Match match = {0};
    if (!read_request(scene->arena, paths, &request, error) ||
        !find_described(scene->arena, &request, &match, error))
        return NULL;
    if (match.product == NULL)
        find_implied(scene->arena, &request, &match);

    gboolean opened = match.product != NULL ? open_landsat(scene, &request, &match, error)
                                            : open_rasters(scene, &request, error);
    return opened ? g_steal_pointer(&scene) : NULL;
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

static NadirScene *open_bundle(const char *path, GCancellable *cancellable, GError **error)
{
    g_autoptr(NadirBundle) bundle = nadir_bundle_unpack(path, cancellable, error);
    NadirScene *scene =
        bundle != NULL
            ? open_unpacked((const char *const[]){nadir_bundle_folder(bundle), NULL}, FALSE, error)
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
    for (int i = 0; paths[i] != NULL; i++) {
        if (!nadir_bundle_is_named(paths[i]) || g_file_test(paths[i], G_FILE_TEST_IS_DIR))
            continue;
        if (paths[1] == NULL)
            return remember_paths(open_bundle(paths[i], cancellable, error), paths);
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
    if (!add_raster(scene, path, FALSE, error))
        return NULL;
    return remember_paths(g_steal_pointer(&scene), (const char *const[]){path, NULL});
}

NadirScene *nadir_scene_open_port(const char *path, GError **error)
{
    gboolean is_whole = nadir_is_reference(path) || g_file_test(path, G_FILE_TEST_IS_DIR) ||
                        nadir_bundle_is_named(path) || nadir_mtl_is_named(path);
    return is_whole ? nadir_scene_open((const char *const[]){path, NULL}, error)
                    : nadir_scene_open_file(path, error);
}
