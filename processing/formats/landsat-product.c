#include "formats/landsat-product.h"

#include "core/error.h"
#include "core/number.h"
#include "formats/projection.h"
#include "formats/sensors.h"

#include <math.h>

static const NadirSensor *find_sensor(const NadirMtl *mtl)
{
    const char *spacecraft = nadir_mtl_text(mtl, "SPACECRAFT_ID");
    gboolean is_mss = g_strcmp0(nadir_mtl_text(mtl, "SENSOR_ID"), "MSS") == 0;
    for (const NadirSensor *sensor = nadir_sensors;
         g_ascii_strncasecmp(spacecraft, "LANDSAT", 7) == 0 && sensor->words != NULL; sensor++)
        if (sensor->spacecraft != NULL && g_str_has_prefix(sensor->spacecraft, "LANDSAT") &&
            spacecraft[strlen(spacecraft) - 1] == sensor->spacecraft[strlen("LANDSAT_")] &&
            g_str_equal(sensor->name, "MSS") == is_mss)
            return sensor;
    return NULL;
}

static double or_else(double value, double fallback)
{
    return isnan(value) ? fallback : value;
}

static NadirScale read_scale(const NadirMtl *mtl, const char *prefix, const char *key)
{
    NadirScale scale = {nadir_mtl_number(mtl, "%s_MULT_BAND_%s", prefix, key),
                        nadir_mtl_number(mtl, "%s_ADD_BAND_%s", prefix, key)};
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
        return (NadirScale){gain, lowest - gain * first};
    return read_scale(mtl, "RADIANCE", key);
}

static void describe_level_1(NadirArena *arena, const NadirMtl *mtl, const NadirSensor *sensor,
                             int index, NadirLandsatBand *entry)
{
    const char *key = sensor->bands[index].name + 1;
    NadirCalibration *calibration = &entry->band.calibration;
    entry->file_name = nadir_arena_string(arena, nadir_mtl_text(mtl, "FILE_NAME_BAND_%s", key));
    calibration->radiance = read_radiance_scale(mtl, key);
    if (nadir_band_is_thermal(&entry->band)) {
        calibration->k1 = or_else(nadir_mtl_number(mtl, "K1_CONSTANT_BAND_%s", key), sensor->k1);
        calibration->k2 = or_else(nadir_mtl_number(mtl, "K2_CONSTANT_BAND_%s", key), sensor->k2);
    } else {
        calibration->reflectance = read_scale(mtl, "REFLECTANCE", key);
        calibration->solar_irradiance = sensor->solar_irradiance[index];
    }

    /* Before 2012, band 1 was B10, and the two gains of ETM+ band 6 were B61 and B62. */
    if (g_str_has_prefix(key, "6_VCID"))
        entry->suffixes = key[7] == '1' ? "B0?6(_VCID_1|_?1|L)?" : "B0?6(_VCID_2|_?2|H)";
    else
        entry->suffixes = nadir_arena_printf(arena, "B0?%s%s", key,
                                             g_str_has_prefix(sensor->name, "OLI") ? "" : "0?");
}

/* Gives FALSE for a band that Level-2 products do not have. */
static gboolean describe_level_2(NadirArena *arena, const NadirMtl *mtl,
                                 const NadirSensorBand *known, NadirLandsatBand *entry)
{
    const char *key = known->name + 1;
    const char *prefix = "LEVEL2_SURFACE_REFLECTANCE_PARAMETERS/REFLECTANCE";
    if (known->role == NADIR_ROLE_THERMAL) {
        entry->band.name = key[0] == '6' ? "B6" : "B10";
        key = nadir_arena_printf(arena, "ST_%s", entry->band.name);
        prefix = "LEVEL2_SURFACE_TEMPERATURE_PARAMETERS/TEMPERATURE";
    }
    entry->file_name =
        nadir_arena_string(arena, nadir_mtl_text(mtl, "PRODUCT_CONTENTS/FILE_NAME_BAND_%s", key));
    entry->suffixes = nadir_arena_printf(arena, "B0?%s", entry->band.name + 1);
    entry->band.calibration.product = read_scale(mtl, prefix, key);
    return entry->band.calibration.product.gain != 0;
}

static NadirLandsatBand describe_quality(NadirArena *arena, const NadirMtl *mtl)
{
    const char *collection_2 = nadir_mtl_text(mtl, "FILE_NAME_QUALITY_L1_PIXEL");
    gboolean is_collection_2 =
        collection_2 != NULL || g_strcmp0(nadir_mtl_text(mtl, "COLLECTION_NUMBER"), "02") == 0;
    const char *name = is_collection_2 ? "QA_PIXEL" : "BQA";
    return (NadirLandsatBand){
        .band = {.name = name, .unit = "", .role = NADIR_ROLE_QUALITY, .nodata = NAN},
        .kind = NADIR_LANDSAT_QUALITY,
        .file_name = nadir_arena_string(arena, collection_2 != NULL
                                                   ? collection_2
                                                   : nadir_mtl_text(mtl, "FILE_NAME_BAND_QUALITY")),
        .suffixes = name};
}

static NadirAcquisition read_acquisition(NadirArena *arena, const NadirMtl *mtl,
                                         const NadirSensor *sensor)
{
    const char *date = nadir_mtl_text(mtl, "DATE_ACQUIRED");
    return (NadirAcquisition){
        .spacecraft = sensor->spacecraft,
        .sensor = nadir_arena_string(arena, nadir_mtl_text(mtl, "SENSOR_ID")),
        .level = nadir_arena_string(arena, nadir_mtl_text(mtl, "PROCESSING_LEVEL")),
        .date = nadir_arena_string(arena, date),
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
        return 3031;
    if (g_strcmp0(projection, "UTM") != 0 || !(fabs(zone) >= 1 && fabs(zone) <= 60))
        return 0;
    if (zone <= -48 && zone >= -58 && g_strcmp0(nadir_mtl_text(mtl, "DATUM"), "GDA94") == 0)
        return 28300 - (int)zone;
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

NadirLandsatProduct *nadir_landsat_product_new(NadirArena *arena, const NadirMtl *mtl,
                                               const char *path, GError **error)
{
    const NadirSensor *sensor = find_sensor(mtl);
    if (sensor == NULL) {
        nadir_set_file_error(error, path, _("The spacecraft “%s” or its sensor is not known."),
                             nadir_mtl_text(mtl, "SPACECRAFT_ID"));
        return NULL;
    }

    NadirLandsatProduct *product = nadir_arena_alloc(arena, NadirLandsatProduct, 1);
    const char *id = nadir_mtl_text(mtl, "LANDSAT_PRODUCT_ID");
    product->id =
        nadir_arena_string(arena, id != NULL ? id : nadir_mtl_text(mtl, "LANDSAT_SCENE_ID"));
    product->acquisition = read_acquisition(arena, mtl, sensor);
    product->grid = read_grid(arena, mtl);
    product->is_level_2 =
        product->acquisition.level != NULL && g_str_has_prefix(product->acquisition.level, "L2");

    for (int i = 0; sensor->bands[i].name != NULL; i++) {
        const NadirSensorBand *known = &sensor->bands[i];
        NadirLandsatBand entry = {.band = {.name = known->name,
                                           .role = known->role,
                                           .wavelength_nm = known->wavelength_nm,
                                           .fwhm_nm = known->fwhm_nm,
                                           .has_nodata = TRUE},
                                  .kind = known->role == NADIR_ROLE_PAN ? NADIR_LANDSAT_PANCHROMATIC
                                                                        : NADIR_LANDSAT_BAND};
        nadir_band_set_quantity(&entry.band, NADIR_QUANTITY_COUNTS);
        if (!product->is_level_2)
            describe_level_1(arena, mtl, sensor, i, &entry);
        else if (!describe_level_2(arena, mtl, known, &entry))
            continue;
        product->bands[product->band_count++] = entry;
    }
    product->bands[product->band_count++] = describe_quality(arena, mtl);
    return product;
}

char *nadir_landsat_id(const char *file_name)
{
    g_autoptr(GRegex) pattern =
        g_regex_new("^L[COTEM](0\\d_L\\w{3}_\\d{6}_\\d{8}|\\d{14})", G_REGEX_RAW, 0, NULL);
    g_autofree char *capitals = g_ascii_strup(file_name, -1);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(pattern, capitals, 0, &match) ? g_match_info_fetch(match, 0) : NULL;
}

/* An identifier ends in YYYYMMDD, or before the collections in the year and the day of the year. */
static void imply_date(NadirMtl *mtl, const char *id)
{
    gboolean has_months = strchr(id, '_') != NULL;
    g_autofree char *moment = g_strconcat(id + strlen(id) - (has_months ? 8 : 7), "T120000Z", NULL);
    g_autoptr(GDateTime) day = g_date_time_new_from_iso8601(moment, NULL);
    g_autofree char *date = day != NULL ? g_date_time_format(day, "%F") : g_strdup("");
    nadir_mtl_add(mtl, "", "DATE_ACQUIRED", date);
}

static void imply_landsat_5_gains(NadirMtl *mtl)
{
    static const NadirScale scales[] = {{0.765827, -2.29}, {1.448189, -4.29}, {1.043976, -2.21},
                                        {0.876024, -2.39}, {0.120354, -0.49}, {0.055376, 1.18},
                                        {0.065551, -0.22}};
    for (guint i = 0; i < G_N_ELEMENTS(scales); i++) {
        g_autofree char *gain = g_strdup_printf("RADIANCE_MULT_BAND_%u", i + 1);
        g_autofree char *offset = g_strdup_printf("RADIANCE_ADD_BAND_%u", i + 1);
        nadir_mtl_add(mtl, "", gain, nadir_number_text(scales[i].gain).text);
        nadir_mtl_add(mtl, "", offset, nadir_number_text(scales[i].offset).text);
    }
}

/* Every Level-2 product of Collection 2 has the same. */
static void imply_level_2_gains(NadirMtl *mtl, gboolean is_oli)
{
    static const char reflectance[] = "LEVEL2_SURFACE_REFLECTANCE_PARAMETERS";
    static const char temperature[] = "LEVEL2_SURFACE_TEMPERATURE_PARAMETERS";
    nadir_mtl_add(mtl, "", "PROCESSING_LEVEL", "L2");
    nadir_mtl_add(mtl, temperature,
                  is_oli ? "TEMPERATURE_MULT_BAND_ST_B10" : "TEMPERATURE_MULT_BAND_ST_B6",
                  "0.00341802");
    nadir_mtl_add(mtl, temperature,
                  is_oli ? "TEMPERATURE_ADD_BAND_ST_B10" : "TEMPERATURE_ADD_BAND_ST_B6", "149");
    for (int band = 1; band <= 7; band++) {
        g_autofree char *gain = g_strdup_printf("REFLECTANCE_MULT_BAND_%d", band);
        g_autofree char *offset = g_strdup_printf("REFLECTANCE_ADD_BAND_%d", band);
        nadir_mtl_add(mtl, reflectance, gain, "2.75e-5");
        nadir_mtl_add(mtl, reflectance, offset, "-0.2");
    }
}

NadirMtl *nadir_landsat_imply_metadata(const char *file_name)
{
    g_autofree char *name = g_ascii_strup(file_name, -1);
    if (!g_regex_match_simple("^L([COTEM]0?[1-9]|[457]\\d{6}_)", name, G_REGEX_RAW, 0))
        return NULL;
    char number = name[strcspn(name, "123456789")];
    const char *sensor = name[1] == 'M'  ? "MSS"
                         : number < '7'  ? "TM"
                         : number == '7' ? "ETM"
                                         : "OLI_TIRS";

    NadirMtl *mtl = nadir_mtl_new();
    g_autofree char *spacecraft = g_strdup_printf("LANDSAT_%c", number);
    nadir_mtl_add(mtl, "", "SPACECRAFT_ID", spacecraft);
    nadir_mtl_add(mtl, "", "SENSOR_ID", sensor);
    g_autofree char *id = nadir_landsat_id(name);
    if (id != NULL) {
        nadir_mtl_add(mtl, "", "LANDSAT_PRODUCT_ID", id);
        imply_date(mtl, id);
    }
    if (g_regex_match_simple("_\\d{8}_02_", name, G_REGEX_RAW, 0))
        nadir_mtl_add(mtl, "", "COLLECTION_NUMBER", "02");
    if (strstr(name, "_L2S") != NULL)
        imply_level_2_gains(mtl, number > '7');
    else if (number == '5' && g_str_equal(sensor, "TM"))
        imply_landsat_5_gains(mtl);
    return mtl;
}
