#include "source/products/families.h"

#include "base/error.h"
#include "raster/sun.h"
#include "source/products/makers.h"

typedef enum {
    LANDSAT_COUNTS, /* Level 1 */
    LANDSAT_SCALED, /* the bands of Level 2 */
    SIGNED,         /* all bands but the panchromatic one, with −9999 for no data */
    SCALED,         /* all bands, with 0 for that */
    HYPERION,
} Contents;

typedef struct {
    /* With the groups `id`, `date`, and for Landsat `kind` and `craft`, as far as names have them.
     */
    const char *pattern;
    const char *format, *sensor; /* the second is NULL if the groups tell */
    const char *level;
    Contents contents;
    NadirScale reflectance, kelvin;
    const char *quality, *quality_token;
    const char *prefix, *thermal_prefix; /* of the bands' tokens */
    gboolean needs_fine_pixels;          /* which no Landsat has */
} Family;

#define START "(?<![a-z0-9])"
#define LANDSAT "L(?<kind>[COTEM])0(?<craft>[1-9])"
#define SCENE(level) START "(?<id>" LANDSAT "_" level "_\\d{6}_(?<date>\\d{8}))"
#define OLD_SCENE START "(?<id>L(?<kind>[COTEM])(?<craft>[1-9])\\d{6}(?<date>\\d{7}))"
#define ANY_SCENE "(?:" SCENE("L\\w{3}") "|" OLD_SCENE ")"
#define TILE SCENE("(?:CU|AK|HI)") "_\\d{8}"
#define HLS(kind) "(?<id>HLS\\." kind "\\.T\\w{5}\\.(?<date>\\d{7}))"
#define COLLECTION_2 LANDSAT_SCALED, {2.75e-5, -0.2}, {0.00341802, 149}, "QA_PIXEL", "QA_PIXEL"
#define COLLECTION_1 SIGNED, {1e-4, 0}, {0.1, 0}, "pixel_qa", "pixel_?qa"
#define HARMONISED SIGNED, {1e-4, 0}, {0.01, 273.15}, "Fmask", "Fmask|QA"
#define SENTINEL SCALED, {1e-4, -0.1}, {0, 0}, "SCL", "SCL"

/* The first that fits any name counts, so surface reflectance comes before the rest of an order. */
static const Family by_file[] = {
    {HLS("L30"), "hls", "hlsl30", "L30", HARMONISED},
    {HLS("S30"), "hls", "hlss30", "S30", HARMONISED},
    {TILE "_02_S[RT]_", "landsat", NULL, "L2", COLLECTION_2, "SR_", "ST_"},
    {TILE "_02_(?:TOA|BT)_", "landsat", NULL, "TOA", COLLECTION_2, "TOA_", "BT_"},
    {TILE "_C01_V\\d\\d_SRB", "landsat", NULL, "L2", COLLECTION_1, "SR", "BT"},
    {TILE "_C01_V\\d\\d_(?:TA|BT)B", "landsat", NULL, "TOA", COLLECTION_1, "TA", "BT"},
    {ANY_SCENE ".*_sr_band\\d", "landsat", NULL, "L2SR", COLLECTION_1, "sr_", "(?:bt|toa)_"},
    {ANY_SCENE ".*_(?:toa|bt)_band\\d", "landsat", NULL, "TOA", COLLECTION_1, "toa_",
     "(?:bt|toa)_"},
    {SCENE("L2S[PR]"), "landsat", NULL, "L2", COLLECTION_2},
    {SCENE("L1\\w\\w") "_\\d{8}_02_", "landsat", .quality = "QA_PIXEL",
     .quality_token = "QA_PIXEL"},
    {ANY_SCENE, "landsat", .quality = "BQA", .quality_token = "BQA"},
    {"^L(?:(?<kind>[COTEM])0?(?<craft>[1-9])|(?<craft>[457])\\d{6}_)", "landsat", .quality = "BQA",
     .quality_token = "BQA"},
    {START "(?<id>T\\d\\d[A-Z]{3}_(?<date>\\d{8})T\\d{6})", "sentinel2", "sentinel2", NULL,
     SENTINEL},
    {START "S2[A-D]_(?:MSIL\\w\\w|\\d\\d?[A-Z]{3})_(?<date>\\d{8})", "sentinel2", "sentinel2", NULL,
     SENTINEL},
    {"Sentinel-?2", "sentinel2", "sentinel2", NULL, SCALED, .quality = "SCL",
     .quality_token = "SCL"},
    {"(?<id>M[OY]D09\\w\\w\\.A(?<date>\\d{7})\\.h\\d\\dv\\d\\d)",
     "modis",
     "modis",
     "L2",
     SIGNED,
     {1e-4, 0},
     {0, 0},
     "state",
     "state_(?:1km|500m|250m)"},
    {"(?<id>EO1H\\d{6}(?<date>\\d{7})\\w{5})", "hyperion", "hyperion", "L1", HYPERION},
};

/* As Earth Engine names them. */
static const Family by_bands[] = {
    {"\\b(?:ST_B10|SR_B6|SR_QA_AEROSOL)\\b", "landsat", "oli", "L2", COLLECTION_2},
    {"\\b(?:ST_B6|SR_CLOUD_QA|SR_ATMOS_OPACITY|SR_B1 SR_B2 SR_B3 SR_B4 SR_B5 SR_B7)\\b", "landsat",
     "tm", "L2", COLLECTION_2},
    {"\\bSR_B\\d\\b", "landsat", "landsat", "L2", COLLECTION_2},
    {"\\bB6_VCID_[12]\\b", "landsat", "etm", .quality = "QA_PIXEL", .quality_token = "QA_PIXEL"},
    {"\\bB1[01] QA_PIXEL\\b", "landsat", "oli", .quality = "QA_PIXEL", .quality_token = "QA_PIXEL"},
    {"\\b(?:B8A|SCL|B8 B11 B12)\\b(?!.*\\bQA60\\b)", "sentinel2", "sentinel2", NULL, SENTINEL},
    {"\\bSCL\\b", "sentinel2", "sentinel2", NULL, SENTINEL},
    {"\\bQA60\\b", "sentinel2", "sentinel2", NULL, SCALED, {1e-4, -0.1}, {0, 0}, "QA60", "QA60"},
    {"^(?!.*\\bB(?:1|13|\\d{3})\\b)(?=.*\\bB0?4\\b).*\\bB(?:0?8|11|12)\\b", "sentinel2",
     "sentinel2", NULL, SENTINEL, .needs_fine_pixels = TRUE},
};

/* Gains that every product of a spacecraft has, or had up to a day. The first that fits counts. */
static const struct {
    char craft;
    const char *band, *until;
    NadirCalibration calibration;
} standards[] = {
    {'5', "B1", "1992", {.radiance = {0.671339, -2.19}}},
    {'5', "B2", "1992", {.radiance = {1.322205, -4.16}}},
    {'5', "B1", NULL, {.radiance = {0.765827, -2.29}}},
    {'5', "B2", NULL, {.radiance = {1.448189, -4.29}}},
    {'5', "B3", NULL, {.radiance = {1.043976, -2.21}}},
    {'5', "B4", NULL, {.radiance = {0.876024, -2.39}}},
    {'5', "B5", NULL, {.radiance = {0.120354, -0.49}}},
    {'5', "B6", NULL, {.radiance = {0.055376, 1.18}, .k1 = 607.76, .k2 = 1260.56}},
    {'5', "B7", NULL, {.radiance = {0.065551, -0.22}}},
    {'8', "B10", NULL, {.radiance = {3.342e-4, 0.1}, .k1 = 774.8853, .k2 = 1321.0789}},
    {'8', "B11", NULL, {.radiance = {3.342e-4, 0.1}, .k1 = 480.8883, .k2 = 1201.1442}},
    {'9', "B10", NULL, {.radiance = {3.8e-4, 0.1}, .k1 = 799.0284, .k2 = 1329.2405}},
    {'9', "B11", NULL, {.radiance = {3.49e-4, 0.1}, .k1 = 475.6581, .k2 = 1198.3494}},
    {'8', NULL, NULL, {.reflectance = {2e-5, -0.1}}},
    {'9', NULL, NULL, {.reflectance = {2e-5, -0.1}}},
};

static const char first_day_of_offset[] = "2022-01-25";

static GRegex *compile(const Family *family)
{
    return g_regex_new(family->pattern, G_REGEX_CASELESS | G_REGEX_RAW | G_REGEX_DUPNAMES, 0, NULL);
}

/* NULL if it does not match. The name must outlive what it gives. */
static GMatchInfo *match_file(guint index, const char *name)
{
    static GRegex *patterns[G_N_ELEMENTS(by_file)];
    if (g_once_init_enter(&patterns[index]))
        g_once_init_leave(&patterns[index], compile(&by_file[index]));
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(patterns[index], name, 0, &match) ? g_steal_pointer(&match) : NULL;
}

/* In capitals; NULL if it is empty. `match` may be NULL. */
static char *fetch(const GMatchInfo *match, const char *group)
{
    g_autofree char *text = match != NULL ? g_match_info_fetch_named(match, group) : NULL;
    return text != NULL && *text != '\0' ? g_ascii_strup(text, -1) : NULL;
}

char *nadir_family_find_id(const char *name)
{
    char *id = NULL;
    for (guint i = 0; id == NULL && i < G_N_ELEMENTS(by_file); i++) {
        g_autoptr(GMatchInfo) match = match_file(i, name);
        id = fetch(match, "id");
    }
    /* A tile's other files do not say which of its rows they belong to. */
    g_autoptr(GRegex) tile = id == NULL ? compile(&(Family){.pattern = TILE}) : NULL;
    g_autoptr(GMatchInfo) match = NULL;
    return tile != NULL && g_regex_match(tile, name, 0, &match) ? fetch(match, "id") : id;
}

/* From YYYYMMDD, or the year and the day of the year. */
static const char *read_date(NadirArena *arena, const GMatchInfo *match)
{
    g_autofree char *digits = fetch(match, "date");
    g_autofree char *moment = g_strconcat(digits != NULL ? digits : "", "T120000Z", NULL);
    g_autoptr(GDateTime) day = g_date_time_new_from_iso8601(moment, NULL);
    return day != NULL ? nadir_arena_keep(arena, g_date_time_format(day, "%F"), g_free) : NULL;
}

static void add_standard_gains(NadirProduct *product, NadirBand *band)
{
    const char *spacecraft = product->acquisition.spacecraft, *date = product->acquisition.date;
    for (guint i = 0; spacecraft != NULL && !g_str_equal(product->acquisition.sensor, "MSS") &&
                      i < G_N_ELEMENTS(standards);
         i++) {
        if (standards[i].craft != spacecraft[strlen(spacecraft) - 1] ||
            (standards[i].band != NULL && !g_str_equal(standards[i].band, band->name)) ||
            (standards[i].until != NULL && (date == NULL || strcmp(date, standards[i].until) >= 0)))
            continue;
        double irradiance = band->calibration.solar_irradiance;
        band->calibration = standards[i].calibration;
        band->calibration.solar_irradiance = irradiance;
        product->note = _("No MTL file was found, so the sensor's standard gains are used. "
                          "Reflectance also needs the sun's elevation.");
        return;
    }
}

static void add_band(NadirProduct *product, const Family *family, const NadirSensor *sensor,
                     int index)
{
    NadirSensorBand known = sensor->bands[index];
    if (family->contents == LANDSAT_COUNTS) {
        add_standard_gains(product, &nadir_landsat_add_level_1(product, sensor, index)->band);
        return;
    }
    if (known.role == NADIR_ROLE_PAN || g_str_equal(known.name, "B6_VCID_2"))
        return;
    known.name = g_str_has_prefix(known.name, "B6_") ? "B6" : known.name;
    NadirProductBand *entry = family->contents == LANDSAT_SCALED && family->prefix == NULL
                                  ? nadir_landsat_add_level_2(product, sensor, index)
                                  : nadir_product_add_band(product, &known);
    if (entry == NULL)
        return;
    gboolean is_thermal = nadir_band_is_thermal(&entry->band);
    entry->band.calibration.product = is_thermal ? family->kelvin : family->reflectance;
    entry->band.saturation = G_MAXUINT16;
    if (family->prefix != NULL)
        entry->token =
            nadir_arena_printf(product->arena, "%s%s",
                               is_thermal ? family->thermal_prefix : family->prefix, entry->token);
    if (family->contents == SIGNED) {
        nadir_product_band_set_signed(entry);
        /* Only USGS's own products have that code, and their files name their own fill. */
        entry->gap_count = g_str_equal(family->format, "landsat") ? entry->gap_count : 0;
        product->type = NADIR_INT16;
    }
}

static const NadirSensor *find_sensor(const Family *family, const GMatchInfo *match)
{
    g_autofree char *kind = fetch(match, "kind"), *craft = fetch(match, "craft");
    return family->sensor != NULL ? nadir_sensor_find(family->sensor, NULL)
           : craft != NULL        ? nadir_sensor_of_landsat(*craft, g_strcmp0(kind, "M") == 0)
                                  : NULL;
}

/* `match` is that of a file's name, or NULL. */
static NadirProduct *new_product(NadirArena *arena, const Family *family, const GMatchInfo *match)
{
    const NadirSensor *sensor = find_sensor(family, match);
    if (sensor == NULL)
        return NULL;
    g_autoptr(NadirMtl) nothing = nadir_mtl_new();
    NadirProduct *product = family->contents == HYPERION
                                ? nadir_hyperion_new(arena, nothing)
                                : nadir_product_new(arena, family->format, NADIR_MOST_SENSOR_BANDS);
    product->evidence = NADIR_EVIDENCE_NAME;
    product->id = nadir_arena_keep(arena, fetch(match, "id"), g_free);
    product->name = product->id != NULL
                        ? nadir_arena_keep(arena, g_match_info_fetch_named(match, "id"), g_free)
                        : NULL;
    gboolean is_landsat = g_str_equal(family->format, "landsat");
    const char *date = read_date(arena, match);
    product->acquisition.date = date;
    product->acquisition.earth_sun_distance = nadir_sun_distance_on(date);
    product->acquisition.level = family->level;
    product->acquisition.sensor = sensor->name;
    /* Two spacecraft have the same bands. */
    product->acquisition.spacecraft =
        (is_landsat && match == NULL) || g_strcmp0(family->level, "L30") == 0 ? NULL
                                                                              : sensor->spacecraft;

    if (is_landsat && match != NULL && family->prefix == NULL)
        product->note =
            family->contents == LANDSAT_COUNTS
                ? _("No MTL file was found, so the counts cannot be calibrated.")
                : _("No MTL file was found, so the standard gains of Level 2 are used.");
    else if (sensor->name == NULL)
        product->note = _("The bands are of Landsat's Level 2, but their names do not tell the "
                          "sensor. Describe that, and they get their roles.");
    if (g_str_equal(family->format, "sentinel2") && family->reflectance.gain != 0)
        product->offset =
            g_strcmp0(date, first_day_of_offset) >= 0 ? NADIR_OFFSET_LIKELY : NADIR_OFFSET_OPEN;
    for (int i = 0; sensor->bands[i].name != NULL; i++)
        add_band(product, family, sensor, i);
    if (family->quality != NULL)
        nadir_product_add_quality(product, family->quality, family->quality_token);
    return product;
}

NadirProduct *nadir_family_by_file(NadirArena *arena, const char *const *names)
{
    for (guint i = 0; i < G_N_ELEMENTS(by_file); i++) {
        for (const char *const *name = names; *name != NULL; name++) {
            g_autoptr(GMatchInfo) match = match_file(i, *name);
            if (match != NULL)
                return new_product(arena, &by_file[i], match);
        }
    }
    return NULL;
}

NadirProduct *nadir_family_by_bands(NadirArena *arena, const char *names, double metres)
{
    gboolean has_fine_pixels = fabs(metres - 10) < 3 || fabs(metres - 20) < 1;
    for (guint i = 0; i < G_N_ELEMENTS(by_bands); i++) {
        g_autoptr(GRegex) pattern = compile(&by_bands[i]);
        if (g_regex_match(pattern, names, 0, NULL) &&
            (has_fine_pixels || !by_bands[i].needs_fine_pixels))
            return new_product(arena, &by_bands[i], NULL);
    }
    return NULL;
}
