#include "source/products/recognition.h"

#include "base/error.h"
#include "base/path.h"
#include "raster/ground.h"
#include "raster/resample/align.h"
#include "source/products/band-files.h"
#include "source/products/earth-search.h"
#include "source/products/families.h"
#include "source/products/makers.h"
#include "source/products/scene-key.h"

enum {
    MOST_NAMED_BANDS = 256 /* that a product is sought for */
};

static const char *item(const NadirRaster *raster, int band, const char *name)
{
    return nadir_gdal_metadata_text(raster->metadata, band, name);
}

static gboolean has_names(const NadirRaster *raster)
{
    return raster->has_names && raster->image->band_count <= MOST_NAMED_BANDS;
}

/* A lone band goes by its file's name first, since B1 is what many tools call it. */
static const NadirProductBand *find_entry(NadirProduct *product, const NadirRaster *raster,
                                          int band)
{
    const NadirImage *image = raster->image;
    if (product->is_cube && image->band_count == product->band_count - 1)
        return &product->bands[band];

    const NadirProductBand *entry = NULL;
    if (image->band_count == 1)
        entry = nadir_product_find_band(product, raster->title);
    const char *name = image->bands[band].name;
    gboolean is_default_name = image->band_count == 1 && g_str_equal(name, "B1");
    if (entry == NULL && has_names(raster) && !is_default_name &&
        !nadir_product_disowns(product, name))
        entry = nadir_product_find_band(product, name);

    /* The token of a cube's first band stands for the whole cube. */
    if (product->is_cube && entry == product->bands)
        return NULL;
    return entry;
}

/* Gives whether any band is the product's, which may be NULL. */
static gboolean try_product(NadirArena *arena, NadirProduct *product, NadirRasterMatch *match)
{
    const NadirRaster *raster = match->raster;
    match->entries = nadir_arena_alloc(arena, const NadirProductBand *, raster->image->band_count);
    for (int i = 0; product != NULL && i < raster->image->band_count; i++) {
        match->entries[i] = find_entry(product, raster, i);
        if (match->entries[i] != NULL)
            match->product = product;
    }
    if (match->product != NULL && match->entries[0] != NULL)
        match->is_as_delivered = nadir_product_delivers(product, match->entries[0], raster->path);
    return match->product != NULL;
}

/* GDAL copies Sentinel-2's metadata into a file that it makes of the product. */
static NadirProduct *from_items(NadirArena *arena, const NadirRaster *raster)
{
    static const char *const names[] = {"BOA_QUANTIFICATION_VALUE", "QUANTIFICATION_VALUE",
                                        "PROCESSING_BASELINE", "PRODUCT_URI", "PRODUCT_START_TIME"};
    const char *type = item(raster, NADIR_WHOLE_FILE, "PRODUCT_TYPE");
    if (type == NULL || !g_str_has_prefix(type, "S2MSI"))
        return NULL;
    g_autoptr(NadirMtl) keys = nadir_mtl_new();
    for (guint i = 0; i < G_N_ELEMENTS(names); i++)
        if (item(raster, NADIR_WHOLE_FILE, names[i]) != NULL)
            nadir_mtl_add(keys, "", names[i], item(raster, NADIR_WHOLE_FILE, names[i]));
    for (int band = 0; band < raster->image->band_count; band++) {
        const char *kind =
            item(raster, band, "BOA_ADD_OFFSET") != NULL ? "BOA_ADD_OFFSET" : "RADIO_ADD_OFFSET";
        int index = nadir_sensor_find_band(nadir_sensor_find("sentinel2", NULL),
                                           raster->image->bands[band].name);
        g_autofree char *key = g_strdup_printf("%s_%d", kind, index);
        if (item(raster, band, kind) != NULL)
            nadir_mtl_add(keys, "", key, item(raster, band, kind));
    }
    NadirProduct *product = nadir_sentinel_new(arena, keys);
    if (product != NULL)
        product->evidence = NADIR_EVIDENCE_FILE;
    return product;
}

static NadirProduct *from_name_list(NadirArena *arena, const NadirRaster *raster, const char *names)
{
    /* Nadir itself calls nameless bands B1, B2 and so on. */
    gboolean may_be_fine = item(raster, NADIR_WHOLE_FILE, "NADIR_RECIPE") == NULL &&
                           strstr(names, "4") != NULL && *names == 'B' &&
                           raster->image->bands->wavelength_nm == 0;
    double metres = may_be_fine ? nadir_ground_pixel_metres(&raster->image->grid, NAN) : NAN;
    return nadir_family_by_bands(arena, names, metres);
}

static NadirProduct *from_band_names(NadirArena *arena, const NadirRaster *raster)
{
    if (!has_names(raster))
        return NULL;
    g_autoptr(GString) names = g_string_new(NULL);
    for (int i = 0; i < raster->image->band_count; i++)
        g_string_append_printf(names, "%s%s", i > 0 ? " " : "", raster->image->bands[i].name);
    return from_name_list(arena, raster, names->str);
}

/* B2 comes before B10. */
static int compare_band_names(gconstpointer a, gconstpointer b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

/* The bands that the names of a one-band file and of the others of its scene tell, with spaces
 * between them. NULL unless there are several. */
static const char *list_bands_beside(const NadirRequest *request, const NadirRaster *raster)
{
    NadirArena *arena = request->arena;
    if (raster->image->band_count > 1 || nadir_band_in_name(arena, raster->path) == NULL)
        return NULL;
    const char *key = nadir_scene_key(arena, raster->path);
    g_autoptr(GPtrArray) bands = g_ptr_array_new();
    for (guint i = 0; key != NULL && i < request->rasters->len; i++) {
        const char *path = request->rasters->pdata[i];
        const char *band =
            nadir_scene_key_matches(key, path) ? nadir_band_in_name(arena, path) : NULL;
        if (band != NULL && !g_ptr_array_find_with_equal_func(bands, band, g_str_equal, NULL))
            g_ptr_array_add(bands, (gpointer)band);
    }
    if (bands->len < 2)
        return NULL;
    g_ptr_array_sort(bands, compare_band_names);
    g_ptr_array_add(bands, NULL);
    return nadir_arena_keep(arena, g_strjoinv(" ", (char **)bands->pdata), g_free);
}

/* Gives the only band of a file such as 2020-06-15_red.tif its role. As one of a folder's scenes it
 * is also called just that, so that it has the same name on each date. */
static void name_after_file(const NadirRequest *request, NadirRaster *raster)
{
    NadirBand *band = raster->image->bands;
    const char *name = nadir_band_in_name(request->arena, raster->path);
    if (raster->has_names)
        return;
    band->role = nadir_role_from_name(name);

    if (request->key != NULL)
        raster->title = name;
}

/* A band that GDAL has copied out of a MODIS granule keeps the granule's metadata. */
static gboolean try_modis_items(NadirArena *arena, NadirRasterMatch *match)
{
    const NadirRaster *raster = match->raster;
    const char *granule = item(raster, NADIR_WHOLE_FILE, "LOCALGRANULEID");
    const char *layer = item(raster, NADIR_WHOLE_FILE, "long_name");
    if (granule == NULL || layer == NULL || raster->image->band_count > 1 ||
        strcasestr(layer, "reflectance") == NULL || strcasestr(layer, "quality") != NULL)
        return FALSE;
    NadirProduct *product = nadir_family_by_file(arena, (const char *const[]){granule, NULL});
    const NadirProductBand *entry =
        product != NULL ? nadir_product_find_band(product, layer) : NULL;
    if (entry == NULL)
        return FALSE;
    product->evidence = NADIR_EVIDENCE_FILE;
    match->product = product;
    match->entries = nadir_arena_copy(arena, &entry, sizeof(const NadirProductBand *));
    return TRUE;
}

/* Folders are named after a product whose files are only B04.tif and so on. */
static NadirProduct *from_file_names(NadirArena *arena, const NadirRaster *raster)
{
    static const char band_alone[] = "^(S[RT]_)?B\\d\\d?A?(_\\d\\dm)?$|^SCL|^(coastal|blue|green|"
                                     "red|rededge\\d|nir(0\\d)?|swir\\d\\d)$";
    g_autofree char *file = g_filename_display_basename(raster->path);
    const char *first_band = has_names(raster) ? raster->image->bands->name : "";
    /* Earth Engine's identifier of a Landsat scene leaves the level to the bands' names. */
    g_autofree char *file_and_band = g_strconcat(file, ".", first_band, NULL);
    gboolean is_level_2 =
        g_str_has_prefix(first_band, "SR_B") || g_str_has_prefix(first_band, "ST_B");
    NadirProduct *product =
        nadir_family_by_file(arena, (const char *const[]){is_level_2 ? file_and_band : file, NULL});
    if (product == NULL && has_names(raster))
        product = nadir_family_by_file(arena, (const char *const[]){first_band, NULL});
    if (product == NULL && g_regex_match_simple(band_alone, raster->title, G_REGEX_CASELESS, 0)) {
        g_autofree char *above = g_path_get_dirname(raster->path);
        g_autofree char *folder = g_filename_display_basename(above);
        product = nadir_family_by_file(arena, (const char *const[]){folder, NULL});
    }
    nadir_earth_search_read_item(product, raster->path);
    return product;
}

static gboolean has_product_scale(const NadirProduct *product)
{
    return product->bands->band.calibration.product.gain != 0;
}

/* `b` may be NULL. */
static gboolean are_of_one_kind(const NadirProduct *a, const NadirProduct *b)
{
    return b == NULL || (g_str_equal(a->format, b->format) && a->type == b->type &&
                         has_product_scale(a) == has_product_scale(b));
}

/* Metadata that merely lies in the same folder must at least be of the same ground. */
static gboolean may_own(const NadirProduct *product, const NadirRaster *raster,
                        gboolean is_only_scene)
{
    g_autofree char *file = g_filename_display_basename(raster->path);
    const NadirImage *image = raster->image;
    if (nadir_product_disowns(product, file))
        return FALSE;
    if (product->id != NULL && (strcasestr(file, product->id) != NULL ||
                                strcasestr(image->bands->name, product->id) != NULL))
        return TRUE;
    return is_only_scene && item(raster, NADIR_WHOLE_FILE, "NADIR_RECIPE") == NULL &&
           (product->grid.width == 0 || nadir_grid_crs(&product->grid) == NULL ||
            nadir_grids_check_overlap(&product->grid, &image->grid, "", NULL));
}

static gboolean have_one_id(const GPtrArray *products)
{
    for (guint i = 1; i < products->len; i++) {
        const NadirProduct *first = products->pdata[0];
        const NadirProduct *other = products->pdata[i];
        if (g_strcmp0(first->id, other->id) != 0)
            return FALSE;
    }
    return TRUE;
}

/* `like` is what the raster's names suggest, or NULL. */
static gboolean try_metadata(NadirScene *scene, NadirRequest *request, NadirRasterMatch *match,
                             const NadirProduct *like)
{
    const GPtrArray *products = nadir_request_products(request, match->raster->path);
    gboolean is_only_scene = have_one_id(products);
    for (guint i = 0; i < products->len; i++) {
        NadirProduct *product = products->pdata[i];
        if (!are_of_one_kind(product, like))
            continue;
        if (request->named_metadata->len == 0 && !may_own(product, match->raster, is_only_scene))
            continue;
        if (!try_product(scene->arena, product, match))
            continue;
        for (guint j = 0; j < product->files->len; j++)
            nadir_scene_add_file(scene, product->files->pdata[j]);
        return TRUE;
    }
    return FALSE;
}

/* Either product may be NULL. Where they disagree, the bands' names count. */
static void try_names(NadirScene *scene, const NadirRequest *request, NadirRasterMatch *match,
                      NadirProduct *by_file, NadirProduct *by_bands)
{
    NadirArena *arena = scene->arena;
    const char *bands_beside = list_bands_beside(request, match->raster);
    gboolean is_identified = by_file != NULL && by_file->acquisition.date != NULL;
    if (by_bands == NULL && bands_beside != NULL && !is_identified)
        by_bands = from_name_list(arena, match->raster, bands_beside);
    if (by_file != NULL && !by_file->is_full_range && !are_of_one_kind(by_file, by_bands))
        by_file = NULL;

    if (try_product(arena, by_file, match)) {
        for (guint i = 0; i < by_file->files->len; i++)
            nadir_scene_add_file(scene, by_file->files->pdata[i]);
    } else if (!try_product(arena, by_bands, match)) {
        try_modis_items(arena, match);
    }
    if (bands_beside != NULL && request->named->len != 1)
        name_after_file(request, match->raster);
}

gboolean nadir_recognise(NadirScene *scene, NadirRequest *request, NadirRaster *raster,
                         NadirRasterMatch *match, GError **error)
{
    NadirArena *arena = scene->arena;
    *match = (NadirRasterMatch){.raster = raster};
    NadirProduct *by_file = from_file_names(arena, raster);
    NadirProduct *by_bands = from_band_names(arena, raster);
    const NadirProduct *like = by_file != NULL && has_product_scale(by_file) ? by_file : by_bands;
    if (try_product(arena, from_items(arena, raster), match) ||
        try_metadata(scene, request, match, like))
        return TRUE;
    if (request->named_metadata->len > 0)
        return nadir_fail_file(error, raster->path,
                               _("Neither its name nor those of its bands say which of the "
                                 "product's bands it holds. Call them B1, B2 and so on."));
    try_names(scene, request, match, by_file, by_bands);
    return TRUE;
}
