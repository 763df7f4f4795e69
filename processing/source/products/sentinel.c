/* Sentinel-2's Level 1C and Level 2A, from the XML of a SAFE folder. */
#include "base/error.h"
#include "base/path.h"
#include "raster/sun.h"
#include "source/formats/projection.h"
#include "source/location.h"
#include "source/products/makers.h"

#include <math.h>

static void add_bands(NadirProduct *product, const NadirMtl *keys, double divisor,
                      gboolean is_level_2)
{
    const NadirSensorBand *known = nadir_sensor_find("sentinel2", NULL)->bands;
    double usual = nadir_mtl_number(keys, "PROCESSING_BASELINE") >= NADIR_FIRST_BASELINE_WITH_OFFSET
                       ? -1000
                       : 0;
    for (int i = 0; known[i].name != NULL; i++) {
        if (is_level_2 && known[i].role == NADIR_ROLE_CIRRUS)
            continue;
        double offset = nadir_mtl_number(keys, "%s_ADD_OFFSET_%d", is_level_2 ? "BOA" : "RADIO", i);
        if (isnan(offset))
            offset = usual;
        NadirProductBand *entry = nadir_product_add_band(product, &known[i]);
        entry->band.calibration.product =
            (NadirScale){.gain = 1 / divisor, .offset = offset / divisor};
        entry->band.saturation = G_MAXUINT16;
        entry->is_listed = TRUE;
        product->offset = offset != 0 ? NADIR_OFFSET_STATED : NADIR_OFFSET_FIXED;
    }
    if (is_level_2)
        nadir_product_add_quality(product, "SCL", "SCL");
    else
        nadir_product_add_quality(product, "CLOUD", "MSK_CLASSI_B00");
}

void nadir_sentinel_set_offset(NadirProduct *product, NadirOffsetRule rule)
{
    static const char first_day_of_offset[] = "2022-01-25";
    product->offset = rule;
    if (rule == NADIR_OFFSET_OPEN && g_strcmp0(product->acquisition.date, first_day_of_offset) >= 0)
        product->offset = NADIR_OFFSET_BY_DATE;
    gboolean has_offset = rule != NADIR_OFFSET_FIXED && rule != NADIR_OFFSET_REMOVED;
    for (int i = 0; i < product->band_count; i++)
        if (product->bands[i].band.role != NADIR_ROLE_QUALITY)
            product->bands[i].band.calibration.product.offset = has_offset ? -0.1 : 0;
}

static NadirGrid read_grid(NadirArena *arena, const NadirMtl *keys)
{
    const char *code = nadir_mtl_text(keys, "HORIZONTAL_CS_CODE");
    NadirGrid grid = {
        .width = (int)fmin(fmax(nadir_mtl_number(keys, "Size_10/NCOLS"), 0), NADIR_MAX_SIDE),
        .height = (int)fmin(fmax(nadir_mtl_number(keys, "Size_10/NROWS"), 0), NADIR_MAX_SIDE),
        .transform = {0, 1, 0, 0, 0, 1},
        .projection = code != NULL ? nadir_projection_from_text(arena, code) : NULL};
    nadir_grid_set_transform(&grid,
                             (double[]){nadir_mtl_number(keys, "Geoposition_10/ULX"), 10, 0,
                                        nadir_mtl_number(keys, "Geoposition_10/ULY"), 0, -10});
    return grid;
}

/* The product is S2A_MSIL2A_TIME_N0400_R023_TILE_…, and its files are TILE_TIME_…. */
static void read_names(NadirProduct *product, const char *uri)
{
    g_auto(GStrv) parts = g_strsplit(uri, "_", -1);
    product->name = nadir_arena_printf(product->arena, "%.*s", (int)strcspn(uri, "."), uri);
    if (g_strv_length(parts) == 7)
        product->id = nadir_arena_printf(product->arena, "%s_%s", parts[5], parts[2]);
}

static const char *read_spacecraft(NadirArena *arena, const char *uri)
{
    if (uri == NULL || !g_str_has_prefix(uri, "S2") || !g_ascii_isalpha(uri[2]))
        return "SENTINEL_2";
    return nadir_arena_printf(arena, "SENTINEL_2%c", uri[2]);
}

static const char *read_version(NadirArena *arena, const NadirMtl *keys)
{
    const char *baseline = nadir_mtl_text(keys, "PROCESSING_BASELINE");
    const char *generated = nadir_mtl_text(keys, "GENERATION_TIME");
    if (baseline == NULL)
        return NULL;
    return nadir_arena_printf(arena, "%s %s", baseline, generated != NULL ? generated : "");
}

NadirProduct *nadir_sentinel_new(NadirArena *arena, const NadirMtl *keys)
{
    gboolean is_level_2 = nadir_mtl_text(keys, "BOA_QUANTIFICATION_VALUE") != NULL;
    double divisor = nadir_mtl_number(keys, "%sQUANTIFICATION_VALUE", is_level_2 ? "BOA_" : "");
    if (!(divisor > 0))
        return NULL;
    NadirProduct *product = nadir_product_new(arena, "sentinel2", NADIR_MOST_SENSOR_BANDS);
    const char *uri = nadir_mtl_text(keys, "PRODUCT_URI");
    const char *time = nadir_mtl_text(keys, "PRODUCT_START_TIME");
    if (uri != NULL)
        read_names(product, uri);
    product->acquisition = (NadirAcquisition){
        .spacecraft = read_spacecraft(arena, uri),
        .sensor = "MSI",
        .level = is_level_2 ? "L2A" : "L1C",
        .date = isnan(nadir_date_to_days(time)) ? NULL : nadir_arena_printf(arena, "%.10s", time),
        .time = nadir_arena_string(arena, time),
        .version = read_version(arena, keys),
        .sun_elevation =
            round((90 - nadir_mtl_number(keys, "Mean_Sun_Angle/ZENITH_ANGLE")) * 1e8) / 1e8,
        .sun_azimuth = nadir_mtl_number(keys, "Mean_Sun_Angle/AZIMUTH_ANGLE"),
        .earth_sun_distance = nadir_sun_distance_on(time)};
    product->grid = read_grid(arena, keys);
    add_bands(product, keys, divisor, is_level_2);
    return product;
}

/* It is in the granule's folder, unless the files have been put together. */
static char *find_tile_metadata(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *granule_folder = g_build_filename(folder, "GRANULE", NULL);
    g_autoptr(GPtrArray) granules = nadir_location_list(granule_folder);
    return g_build_filename(granules->len > 0 ? granules->pdata[0] : folder, "MTD_TL.xml", NULL);
}

NadirProduct *nadir_sentinel_load(NadirArena *arena, const char *path, GError **error)
{
    g_autoptr(NadirMtl) keys = nadir_mtl_new();
    g_autofree char *tile = find_tile_metadata(path);
    gboolean has_tile = nadir_location_is_file(tile);
    if (!nadir_mtl_add_xml(keys, path, error) ||
        (has_tile && !nadir_mtl_add_xml(keys, tile, error)))
        return NULL;
    NadirProduct *product = nadir_sentinel_new(arena, keys);
    if (product == NULL)
        nadir_set_file_error(
            error, path, _("This is not Sentinel-2's metadata: it has no QUANTIFICATION_VALUE."));
    else if (has_tile)
        g_ptr_array_add(product->files, g_steal_pointer(&tile));
    return product;
}
