#include "source/products/product.h"

#include "base/path.h"
#include "source/products/families.h"
#include "source/products/makers.h"

static const struct {
    const char *pattern; /* of the name; NULL for an MTL file */
    NadirProduct *(*load)(NadirArena *arena, const char *path, GError **error);
} kinds[] = {
    {.pattern = "/MTD_MSIL(1C|2A)\\.xml$", .load = nadir_sentinel_load},
    {.pattern = "/[^/.][^/]*-METADATA\\.XML$", .load = nadir_enmap_load},
    {.load = nadir_landsat_load},
};

static guint find_kind(const char *path)
{
    guint kind = 0;
    while (kinds[kind].pattern != NULL &&
           !g_regex_match_simple(kinds[kind].pattern, path, G_REGEX_CASELESS | G_REGEX_RAW, 0))
        kind++;
    return kind;
}

gboolean nadir_product_is_named(const char *path)
{
    return nadir_path_has_extension(path, "txt|xml|json") &&
           (nadir_mtl_is_named(path) || kinds[find_kind(path)].pattern != NULL);
}

NadirProduct *nadir_product_load(NadirArena *arena, const char *path, GError **error)
{
    NadirProduct *product = kinds[find_kind(path)].load(arena, path, error);
    if (product == NULL)
        return NULL;
    g_ptr_array_insert(product->files, 0, g_strdup(path));
    product->evidence = NADIR_EVIDENCE_PRODUCT;
    const char *name =
        product->bands->file_name != NULL ? product->bands->file_name : product->name;
    if (product->id == NULL && name != NULL)
        product->id = nadir_arena_keep(arena, nadir_family_find_id(name), g_free);
    return product;
}

NadirProduct *nadir_product_new(NadirArena *arena, const char *format, int most_bands)
{
    NadirProduct product = {.arena = arena,
                            .format = format,
                            .files = nadir_arena_string_list(arena),
                            .acquisition = nadir_acquisition_unknown(),
                            .grid.transform = {0, 1, 0, 0, 0, 1},
                            .type = NADIR_UINT16,
                            .bands = nadir_arena_alloc(arena, NadirProductBand, most_bands + 1)};
    return nadir_arena_copy(arena, &product, sizeof product);
}

NadirProductBand *nadir_product_add_band(NadirProduct *product, const NadirSensorBand *known)
{
    const char *number = known->name + 1 + strspn(known->name + 1, "0");
    NadirProductBand *entry = &product->bands[product->band_count++];
    *entry = (NadirProductBand){
        .band = {.name = known->name,
                 .role = known->role,
                 .wavelength_nm = known->wavelength_nm,
                 .fwhm_nm = known->fwhm_nm,
                 .has_nodata = TRUE},
        .token = nadir_arena_printf(product->arena, "B(?:AND[ _]?)?0*%s", number),
        .gap_count = 1};
    nadir_band_set_quantity(&entry->band, NADIR_QUANTITY_COUNTS);
    return entry;
}

NadirProductBand *nadir_product_add_quality(NadirProduct *product, const char *name,
                                            const char *token)
{
    NadirProductBand *entry = &product->bands[product->band_count++];
    *entry = (NadirProductBand){
        .band = {.name = name, .unit = "", .role = NADIR_ROLE_QUALITY, .nodata = NAN},
        .token = token};
    return entry;
}

void nadir_product_band_set_signed(NadirProductBand *entry)
{
    entry->gaps[0] = -9999;
    entry->gaps[1] = 20000;
    entry->gap_count = 2;
    entry->band.saturation = 0;
}
