/* Landsat products, from an MTL file or ESPA's XML. */
#include "base/error.h"
#include "base/number.h"
#include "raster/sun.h"
#include "source/formats/projection.h"
#include "source/products/families.h"
#include "source/products/makers.h"

#include <math.h>

static double or_else(double value, double fallback)
{
    return isnan(value) ? fallback : value;
}

static NadirScale read_scale(const NadirMtl *mtl, const char *prefix, const char *key)
{
    NadirScale scale = {.gain = nadir_mtl_number(mtl, "%s_MULT_BAND_%s", prefix, key),
                        .offset = nadir_mtl_number(mtl, "%s_ADD_BAND_%s", prefix, key)};
    return isnan(scale.gain + scale.offset) ? (NadirScale){0} : scale;
}

/* Older files round RADIANCE_MULT, by as much as 0.4 K, so the limits come first. */
static NadirScale read_radiance_scale(const NadirMtl *mtl, const char *key)
{
    double lowest = nadir_mtl_number(mtl, "RADIANCE_MINIMUM_BAND_%s", key);
    double first = nadir_mtl_number(mtl, "QUANTIZE_CAL_MIN_BAND_%s", key);
    double gain = (nadir_mtl_number(mtl, "RADIANCE_MAXIMUM_BAND_%s", key) - lowest) /
                  (nadir_mtl_number(mtl, "QUANTIZE_CAL_MAX_BAND_%s", key) - first);
    if (isfinite(gain) && gain > 0)
        return (NadirScale){.gain = gain, .offset = lowest - gain * first};
    return read_scale(mtl, "RADIANCE", key);
}

/* Names such as sr_band4 are of a calibrated product. Before 2012, band 1 was B10, and the two
 * gains of ETM+ band 6 were B61 and B62. */
NadirProductBand *nadir_landsat_add_level_1(NadirProduct *product, const NadirSensor *sensor,
                                            int index)
{
    static const char start[] = "(?:B|(?<!sr_|bt_|toa_)BAND[ _]?)0?";
    NadirProductBand *entry = nadir_product_add_band(product, &sensor->bands[index]);
    nadir_sensor_describe(sensor, index, &entry->band);
    const char *key = entry->band.name + 1;
    gboolean has_bytes = !g_str_has_prefix(sensor->name, "OLI");
    if (g_str_has_prefix(key, "6_VCID"))
        key = key[7] == '1' ? "6(?:_VCID_1|_?1|L|(?!_VCID|_2\\b))" : "6(?:_VCID_2|_?2|H)";
    entry->token = nadir_arena_printf(product->arena, "%s%s%s", start, key, has_bytes ? "0?" : "");
    entry->band.saturation = has_bytes ? G_MAXUINT8 : G_MAXUINT16;
    product->type = has_bytes ? NADIR_UINT8 : NADIR_UINT16;
    return entry;
}

NadirProductBand *nadir_landsat_add_level_2(NadirProduct *product, const NadirSensor *sensor,
                                            int index)
{
    NadirSensorBand known = sensor->bands[index];
    if (known.role == NADIR_ROLE_PAN || known.role == NADIR_ROLE_CIRRUS ||
        (known.role != NADIR_ROLE_THERMAL && known.wavelength_nm > 8000))
        return NULL;
    known.name = g_str_has_prefix(known.name, "B6_") ? "B6" : known.name;
    NadirProductBand *entry = nadir_product_add_band(product, &known);
    entry->token = nadir_arena_printf(product->arena, "(?<!toa_)%s", entry->token);
    entry->band.saturation = G_MAXUINT16;
    return entry;
}

static void add_level_1(NadirProduct *product, const NadirMtl *mtl, const NadirSensor *sensor,
                        int index)
{
    NadirProductBand *entry = nadir_landsat_add_level_1(product, sensor, index);
    const char *key = entry->band.name + 1;
    NadirCalibration *calibration = &entry->band.calibration;
    entry->file_name =
        nadir_arena_string(product->arena, nadir_mtl_text(mtl, "FILE_NAME_BAND_%s", key));
    calibration->radiance = read_radiance_scale(mtl, key);
    if (nadir_band_is_thermal(&entry->band)) {
        calibration->k1 = or_else(nadir_mtl_number(mtl, "K1_CONSTANT_BAND_%s", key), sensor->k1);
        calibration->k2 = or_else(nadir_mtl_number(mtl, "K2_CONSTANT_BAND_%s", key), sensor->k2);
    } else {
        calibration->reflectance = read_scale(mtl, "REFLECTANCE", key);
    }
}

static void add_level_2(NadirProduct *product, const NadirMtl *mtl, const NadirSensor *sensor,
                        int index)
{
    NadirProductBand *entry = nadir_landsat_add_level_2(product, sensor, index);
    if (entry == NULL)
        return;
    const char *key = entry->band.name + 1;
    const char *prefix = "LEVEL2_SURFACE_REFLECTANCE_PARAMETERS/REFLECTANCE";
    if (entry->band.role == NADIR_ROLE_THERMAL) {
        key = nadir_arena_printf(product->arena, "ST_%s", entry->band.name);
        prefix = "LEVEL2_SURFACE_TEMPERATURE_PARAMETERS/TEMPERATURE";
    }
    entry->file_name = nadir_arena_string(
        product->arena, nadir_mtl_text(mtl, "PRODUCT_CONTENTS/FILE_NAME_BAND_%s", key));
    NadirScale scale = read_scale(mtl, prefix, key);
    entry->band.calibration.product = scale;
    if (scale.gain == 0) {
        product->band_count--; /* the product lacks the band */
    } else if (scale.offset == 0) {
        nadir_product_band_set_signed(entry);
        product->type = NADIR_INT16;
    }
}

static void add_quality(NadirProduct *product, const NadirMtl *mtl)
{
    const char *file_name = nadir_mtl_text(mtl, "FILE_NAME_QUALITY_L1_PIXEL");
    const char *name = "BQA";
    if (file_name != NULL || g_strcmp0(nadir_mtl_text(mtl, "COLLECTION_NUMBER"), "02") == 0)
        name = "QA_PIXEL";
    else if (g_strcmp0(nadir_mtl_text(mtl, "DATA_SOURCE"), "ESPA") == 0)
        name = "pixel_qa";
    if (file_name == NULL)
        file_name = nadir_mtl_text(mtl, "FILE_NAME_BAND_QUALITY");
    NadirProductBand *entry = nadir_product_add_quality(product, name, name);
    entry->file_name = nadir_arena_string(product->arena, file_name);
}

static const char *read_time(NadirArena *arena, const NadirMtl *mtl, const char *date)
{
    const char *time_of_day = nadir_mtl_text(mtl, "SCENE_CENTER_TIME");
    if (date == NULL || time_of_day == NULL)
        return NULL;
    return nadir_arena_printf(arena, "%sT%s", date, time_of_day);
}

static NadirAcquisition read_acquisition(NadirArena *arena, const NadirMtl *mtl,
                                         const char *spacecraft)
{
    const char *date = nadir_mtl_text(mtl, "DATE_ACQUIRED");
    return (NadirAcquisition){
        .spacecraft = spacecraft,
        .sensor = nadir_arena_string(arena, nadir_mtl_text(mtl, "SENSOR_ID")),
        .level = nadir_arena_string(arena, nadir_mtl_text(mtl, "PROCESSING_LEVEL")),
        .date = nadir_arena_string(arena, date),
        .time = read_time(arena, mtl, date),
        .sun_elevation = nadir_mtl_number(mtl, "SUN_ELEVATION"),
        .sun_azimuth = nadir_mtl_number(mtl, "SUN_AZIMUTH"),
        .earth_sun_distance =
            or_else(nadir_mtl_number(mtl, "EARTH_SUN_DISTANCE"), nadir_sun_distance_on(date)),
        .is_simulated = g_strcmp0(nadir_mtl_text(mtl, "DATA_CATEGORY"), "SIMULATED") == 0,
    };
}

/* USGS uses northern zones everywhere. Other stations give a southern zone as a negative one. */
static int find_epsg_code(const NadirMtl *mtl)
{
    const char *projection = nadir_mtl_text(mtl, "MAP_PROJECTION");
    double zone = nadir_mtl_number(mtl, "UTM_ZONE");
    if (g_strcmp0(projection, "PS") == 0 && nadir_mtl_number(mtl, "TRUE_SCALE_LAT") == -71)
        return 3031; /* Antarctic polar stereographic */
    if (g_strcmp0(projection, "UTM") != 0 || !(fabs(zone) >= 1 && fabs(zone) <= 60))
        return 0;
    if (zone <= -48 && zone >= -58 && g_strcmp0(nadir_mtl_text(mtl, "DATUM"), "GDA94") == 0)
        return 28300 - (int)zone; /* Map Grid of Australia */
    return zone < 0 ? 32700 - (int)zone : 32600 + (int)zone;
}

/* The metadata's corners are the centres of pixels. */
static NadirGrid read_grid(NadirArena *arena, const NadirMtl *mtl)
{
    const char *kind = nadir_mtl_text(mtl, "REFLECTIVE_SAMPLES") != NULL ? "REFLECTIVE" : "THERMAL";
    double width = or_else(nadir_mtl_number(mtl, "%s_SAMPLES", kind), 0);
    double height = or_else(nadir_mtl_number(mtl, "%s_LINES", kind), 0);
    double cell = nadir_mtl_number(mtl, "GRID_CELL_SIZE_%s", kind);
    int code = find_epsg_code(mtl);
    NadirGrid grid = {
        .width = (int)CLAMP(width, 0, NADIR_MAX_SIDE),
        .height = (int)CLAMP(height, 0, NADIR_MAX_SIDE),
        .transform = {0, 1, 0, 0, 0, 1},
        .projection =
            code != 0 ? nadir_projection_from_text(arena, nadir_number_text(code).text) : NULL};
    nadir_grid_set_transform(
        &grid,
        (double[]){nadir_mtl_number(mtl, "CORNER_UL_PROJECTION_X_PRODUCT") - cell / 2, cell, 0,
                   nadir_mtl_number(mtl, "CORNER_UL_PROJECTION_Y_PRODUCT") + cell / 2, 0, -cell});
    return grid;
}

static NadirProduct *new_product(NadirArena *arena, const NadirMtl *mtl, const NadirSensor *sensor)
{
    NadirProduct *product = nadir_product_new(arena, "landsat", NADIR_MOST_SENSOR_BANDS);
    const char *level = nadir_mtl_text(mtl, "PROCESSING_LEVEL");
    for (int i = 0; sensor->bands[i].name != NULL; i++) {
        if (level != NULL && g_str_has_prefix(level, "L2"))
            add_level_2(product, mtl, sensor, i);
        else
            add_level_1(product, mtl, sensor, i);
    }
    for (int i = 0; i < product->band_count; i++)
        product->bands[i].is_listed = product->bands[i].file_name != NULL;
    add_quality(product, mtl);
    return product;
}

/* EO-1's metadata is an MTL file too. */
NadirProduct *nadir_landsat_load(NadirArena *arena, const char *path, GError **error)
{
    g_autoptr(NadirMtl) mtl = nadir_mtl_load(path, error);
    if (mtl == NULL)
        return NULL;
    const char *spacecraft = nadir_mtl_text(mtl, "SPACECRAFT_ID");
    const char *instrument = nadir_mtl_text(mtl, "SENSOR_ID");
    const NadirSensor *sensor = NULL;
    if (g_ascii_strncasecmp(spacecraft, "LANDSAT", strlen("LANDSAT")) == 0)
        sensor = nadir_sensor_of_landsat(spacecraft[strlen(spacecraft) - 1],
                                         g_strcmp0(instrument, "MSS") == 0);
    if (sensor == NULL && g_strcmp0(instrument, "HYPERION") != 0) {
        nadir_set_file_error(error, path, _("The spacecraft “%s” or its sensor is not known."),
                             spacecraft);
        return NULL;
    }

    NadirProduct *product =
        sensor != NULL ? new_product(arena, mtl, sensor) : nadir_hyperion_new(arena, mtl);
    const char *name = nadir_mtl_text(mtl, "LANDSAT_PRODUCT_ID");
    if (name == NULL)
        name = nadir_mtl_text(mtl, "LANDSAT_SCENE_ID");
    product->name = nadir_arena_string(arena, name);
    product->acquisition =
        read_acquisition(arena, mtl, sensor != NULL ? sensor->spacecraft : "EO1");
    product->grid = read_grid(arena, mtl);
    if (sensor == NULL)
        product->name =
            nadir_arena_keep(arena, nadir_family_find_id(strrchr(path, '/') + 1), g_free);
    return product;
}
