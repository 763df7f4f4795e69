#include "source/products/grouping.h"

#include "base/error.h"
#include "source/formats/envi.h"
#include "source/formats/split-export.h"
#include "source/formats/udm2.h"
#include "source/formats/variables.h"
#include "source/products/band-files.h"
#include "source/products/earth-search.h"
#include "source/products/families.h"
#include "source/products/folder-contents.h"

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
    static const char landsat_band[] =
        "(?<![a-z])(B\\d\\d?(_VCID_\\d|_?\\d|[LH])?|BQA|QA_PIXEL)\\.tiff?$";
    if (product->is_cube)
        return TRUE;
    if (g_str_equal(product->format, "landsat") && name_matches(landsat_band, path))
        return TRUE;
    return product->evidence == NADIR_EVIDENCE_PRODUCT && name_matches("_sr_band\\d\\.tif$", path);
}

/* Whether each file that users gave is a band of the product, or another of its files. */
static gboolean covers_request(const NadirRequest *request, const NadirProduct *product)
{
    gboolean names_product = request->named_metadata->len > 0;
    for (guint i = 0; i < request->named->len; i++) {
        const char *path = request->named->pdata[i];
        g_autofree char *name = g_path_get_basename(path);
        gboolean is_band = nadir_product_has_file(product, path);
        gboolean is_companion = !nadir_raster_is_named(path) ||
                                (product->id != NULL &&
                                 g_ascii_strncasecmp(name, product->id, strlen(product->id)) == 0);
        if (!is_band && !is_companion)
            return FALSE;
        if (is_band && stands_for_product(path, product))
            names_product = TRUE;
    }
    return names_product || request->named->len == 0;
}

static gboolean match_files(NadirProduct *product, const GPtrArray *locations, Match *match,
                            GError **error)
{
    if (product == NULL)
        return FALSE;
    *match = (Match){.product = product, .notes = nadir_arena_string_list(product->arena)};
    return nadir_product_find_files(product, locations, match->notes, error);
}

/* Broken metadata in the folder matters unless users gave a raster that is no band. */
static gboolean needs_metadata(const NadirRequest *request)
{
    return request->named->len == 0 || request->named_metadata->len > 0 ||
           name_matches("(?<![a-z])B\\d\\w*\\.tiff?$", request->named->pdata[0]);
}

/* Whether the bands that the metadata lists may be missing, since others were made of them. */
static gboolean holds_derived_bands(const NadirRequest *request)
{
    if (request->named->len > 0)
        return TRUE;
    /* ESPA sends the metadata of Level 1 along with its own bands. */
    for (guint i = 0; i < request->rasters->len; i++)
        if (name_matches("_(toa|bt|sr)_band\\d", request->rasters->pdata[i]))
            return TRUE;
    return request->rasters->len == 1 &&
           name_matches("stack|merge|composite|bands", request->rasters->pdata[0]);
}

/* Leaves `found` without a product if no metadata applies. */
static gboolean find_by_metadata(const NadirRequest *request, gboolean allows_metadata_only,
                                 Match *found, GError **error)
{
    const GPtrArray *paths =
        request->named_metadata->len > 0 ? request->named_metadata : request->metadata;
    g_autoptr(GError) failure = NULL;
    for (guint i = 0; i < paths->len; i++) {
        Match match = {0};
        GError **first_failure = failure == NULL ? &failure : NULL;
        NadirProduct *product = nadir_product_load(request->arena, paths->pdata[i], first_failure);
        if (!match_files(product, request->rasters, &match, first_failure))
            continue;
        gboolean may_lack_bands =
            allows_metadata_only && request->named->len == 0 &&
            (paths == request->named_metadata || !g_str_equal(match.product->format, "landsat"));
        if (nadir_product_count_files(match.product) == 0 &&
            (!may_lack_bands || holds_derived_bands(request))) {
            if (!holds_derived_bands(request))
                nadir_set_file_error(first_failure, paths->pdata[i],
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
    if (found->product != NULL || failure == NULL || !needs_metadata(request))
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
static const char *find_other_scene(const NadirRequest *request, const NadirProduct *product)
{
    for (guint i = 0; i < request->rasters->len; i++)
        if (nadir_product_disowns(product, name_of(request->arena, request->rasters->pdata[i])))
            return request->rasters->pdata[i];
    return NULL;
}

/* The file of any band, of a product that has some. */
static const char *find_band_file(const NadirProduct *product)
{
    const NadirProductBand *entry = product->bands;
    while (entry->path == NULL)
        entry++;
    return entry->path;
}

/* A product without its metadata is known by its files' names alone. */
static void find_by_names(const NadirRequest *request, Match *found)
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
    gboolean is_landsat = g_str_equal(product->format, "landsat") &&
                          g_ascii_toupper(*names[0]) == 'L' && !product->is_full_range;
    const GPtrArray *members = list_members(request, given, product);
    gboolean is_one_file = members != request->rasters && members != given;
    Match match = {0};
    int fewest_files = product->id != NULL ? 1 : 2;
    if (!match_files(product, members, &match, NULL) ||
        nadir_product_count_files(product) < fewest_files)
        return;
    gboolean is_whole_folder =
        given == request->rasters && find_other_scene(request, product) == NULL;
    gboolean is_requested = is_landsat || (product->is_cube && given == request->named)
                                ? covers_request(request, product)
                                : is_whole_folder;
    if (!is_one_file && !is_requested)
        return;
    nadir_earth_search_read_item(product, find_band_file(product));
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

/* Planet's mask has a band for each class, which together make its quality band. */
static void pack_planet_mask(NadirProduct *product)
{
    NadirProductBand *quality = &product->bands[product->band_count - 1];
    if (g_str_equal(product->format, "planetscope") && quality->path != NULL)
        quality->path =
            nadir_arena_printf(product->arena, "%s:%s", quality->path, NADIR_UDM2_VARIABLE);
}

/* The files of several products make a stack only if each is a single band. */
static gboolean check_several_products(NadirScene *scene, const NadirRequest *request,
                                       GError **error)
{
    if (request->named->len > 0 || request->key != NULL)
        return TRUE;
    g_autoptr(GPtrArray) products = nadir_folder_list_products(request->folder);
    if (products->len == 0 || products->len == request->rasters->len)
        return TRUE;
    const char *first = name_of(scene->arena, products->pdata[0]);
    for (guint i = 0; i < request->rasters->len; i++)
        if (name_matches("_AnalyticMS", request->rasters->pdata[i]))
            return nadir_fail_file(error, request->folder,
                                   _("It holds %u scenes. Open one, as in “%s”, or join them with "
                                     "a step such as “composite” or “mosaic”."),
                                   products->len, first);
    nadir_scene_note(
        scene,
        _("The folder holds %u scenes, whose files are stacked as the bands of one. Open one, as "
          "in “%s”, or join them with a step such as “composite” or “mosaic”."),
        products->len, first);
    return TRUE;
}

/* Gives the scene the name, the files and the notes of a product. */
static void adopt_product(NadirScene *scene, const NadirRequest *request, const Match *match)
{
    NadirProduct *product = match->product;
    scene->name = product->name;
    if (scene->name == NULL && nadir_product_count_files(product) > 0)
        scene->name = name_of(scene->arena, request->folder);
    else if (scene->name == NULL)
        scene->name = nadir_path_title(scene->arena, product->files->pdata[0]);
    g_ptr_array_extend(scene->notes, match->notes, (GCopyFunc)(GCallback)g_strdup, NULL);
    for (guint i = 0; i < product->files->len; i++)
        nadir_scene_add_file(scene, product->files->pdata[i]);
    for (guint i = 0; i < request->metadata->len; i++)
        nadir_scene_add_file(scene, request->metadata->pdata[i]);
    if (request->named->len + request->named_metadata->len == 0)
        note_passed_over(scene, find_other_scene(request, product));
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

gboolean nadir_group_files(NadirScene *scene, const NadirRequest *request,
                           gboolean allows_metadata_only, NadirFileGroup *group, GError **error)
{
    Match match = {0};
    if (!find_by_metadata(request, allows_metadata_only, &match, error))
        return FALSE;
    if (match.product == NULL && request->named_metadata->len == 0)
        find_by_names(request, &match);

    *group = (NadirFileGroup){.product = match.product};
    if (match.product != NULL) {
        adopt_product(scene, request, &match);
        pack_planet_mask(match.product);
        return TRUE;
    }
    if (!check_several_products(scene, request, error))
        return FALSE;
    const GPtrArray *rasters =
        request->named->len > 0 ? request->named : choose_rasters(scene, request, error);
    if (rasters == NULL)
        return FALSE;
    group->rasters = nadir_split_exports_join(request->arena, rasters);
    return TRUE;
}
