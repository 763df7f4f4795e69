/* EnMAP's Level 1C and Level 2A: one cube, described by METADATA.XML. */
#include "base/error.h"
#include "base/path.h"
#include "raster/sun.h"
#include "source/products/makers.h"

#include <math.h>

static void add_band(NadirProduct *product, const NadirMtl *keys, int number)
{
    NadirSensorBand known = {
        .name = nadir_arena_printf(product->arena, "B%d", number),
        .wavelength_nm = nadir_mtl_number(keys, "bandID_%d/wavelengthCenterOfBand", number),
        .fwhm_nm = fmax(nadir_mtl_number(keys, "bandID_%d/FWHMOfBand", number), 0)};
    NadirProductBand *entry = nadir_product_add_band(product, &known);
    entry->token = number == 1 ? "SPECTRAL_IMAGE" : NULL;
    entry->is_listed = TRUE;
    entry->gaps[0] = nadir_mtl_number(keys, "backgroundValue");
    entry->gap_count = !isnan(entry->gaps[0]);

    NadirScale scale = {.gain = nadir_mtl_number(keys, "bandID_%d/GainOfBand", number),
                        .offset = nadir_mtl_number(keys, "bandID_%d/OffsetOfBand", number)};
    NadirCalibration *calibration = &entry->band.calibration;
    const double nm_in_um = 1000; /* its radiance is by the nanometre */
    if (isnan(scale.gain + scale.offset))
        return;
    if (product->type == NADIR_INT16)
        calibration->product = scale;
    else
        *calibration = (NadirCalibration){
            .radiance = {.gain = scale.gain * nm_in_um, .offset = scale.offset * nm_in_um},
            .solar_irradiance = nadir_sun_irradiance(known.wavelength_nm)};
}

static int read_side(const NadirMtl *keys, const char *key)
{
    return (int)fmin(fmax(nadir_mtl_number(keys, "%s", key), 0), NADIR_MAX_SIDE);
}

NadirProduct *nadir_enmap_load(NadirArena *arena, const char *path, GError **error)
{
    g_autoptr(NadirMtl) keys = nadir_mtl_new();
    if (!nadir_mtl_add_xml(keys, path, error))
        return NULL;
    int count = 0;
    while (count < NADIR_MAX_BANDS &&
           nadir_mtl_number(keys, "bandID_%d/wavelengthCenterOfBand", count + 1) > 0)
        count++;
    const char *level = nadir_mtl_text(keys, "processingLevel");
    const char *time = nadir_mtl_text(keys, "startTime");
    if (count == 0 || (g_strcmp0(level, "L2A") != 0 && g_strcmp0(level, "L1C") != 0)) {
        nadir_set_file_error(error, path, _("This is not the metadata of EnMAP's Level 1C or 2A."));
        return NULL;
    }

    NadirProduct *product = nadir_product_new(arena, "enmap", count);
    const char *title = nadir_path_title(arena, path);
    product->name =
        nadir_arena_printf(arena, "%.*s", (int)(strlen(title) - strlen("-METADATA")), title);
    product->is_cube = TRUE;
    product->type = g_str_equal(level, "L2A") ? NADIR_INT16 : NADIR_UINT16;
    product->grid.width = read_side(keys, "widthOfOrthoScene");
    product->grid.height = read_side(keys, "heightOfOrthoScene");
    product->acquisition = (NadirAcquisition){
        .spacecraft = "EnMAP",
        .sensor = "HSI",
        .level = nadir_arena_string(arena, level),
        .date = isnan(nadir_date_to_days(time)) ? NULL : nadir_arena_printf(arena, "%.10s", time),
        .time = nadir_arena_string(product->arena, time),
        .sun_elevation = nadir_mtl_number(keys, "sunElevationAngle/center"),
        .sun_azimuth = nadir_mtl_number(keys, "sunAzimuthAngle/center"),
        .earth_sun_distance = nadir_sun_distance_on(time)};
    for (int number = 1; number <= count; number++)
        add_band(product, keys, number);
    nadir_product_add_quality(product, "CLOUD", "QL_QUALITY_CLOUD");
    return product;
}
