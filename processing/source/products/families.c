#include "source/products/families.h"

#include "base/error.h"
#include "raster/sun.h"
#include "source/products/family-table.h"
#include "source/products/makers.h"

/* Gains that every product of a Landsat satellite has, or had before a year. */
typedef struct {
    char satellite;
    const char *band;   /* NULL for all */
    const char *before; /* NULL for always */
    NadirCalibration calibration;
} StandardGains;

#define RADIANCE(factor, addend) .radiance = {.gain = (factor), .offset = (addend)}

/* The first that fits counts. */
static const StandardGains standard_gains[] = {
    {.satellite = '5', .band = "B1", .before = "1992", .calibration = {RADIANCE(0.671339, -2.19)}},
    {.satellite = '5', .band = "B2", .before = "1992", .calibration = {RADIANCE(1.322205, -4.16)}},
    {.satellite = '5', .band = "B1", .calibration = {RADIANCE(0.765827, -2.29)}},
    {.satellite = '5', .band = "B2", .calibration = {RADIANCE(1.448189, -4.29)}},
    {.satellite = '5', .band = "B3", .calibration = {RADIANCE(1.043976, -2.21)}},
    {.satellite = '5', .band = "B4", .calibration = {RADIANCE(0.876024, -2.39)}},
    {.satellite = '5', .band = "B5", .calibration = {RADIANCE(0.120354, -0.49)}},
    {.satellite = '5',
     .band = "B6",
     .calibration = {RADIANCE(0.055376, 1.18), .k1 = 607.76, .k2 = 1260.56}},
    {.satellite = '5', .band = "B7", .calibration = {RADIANCE(0.065551, -0.22)}},
    {.satellite = '8',
     .band = "B10",
     .calibration = {RADIANCE(3.342e-4, 0.1), .k1 = 774.8853, .k2 = 1321.0789}},
    {.satellite = '8',
     .band = "B11",
     .calibration = {RADIANCE(3.342e-4, 0.1), .k1 = 480.8883, .k2 = 1201.1442}},
    {.satellite = '9',
     .band = "B10",
     .calibration = {RADIANCE(3.8e-4, 0.1), .k1 = 799.0284, .k2 = 1329.2405}},
    {.satellite = '9',
     .band = "B11",
     .calibration = {RADIANCE(3.49e-4, 0.1), .k1 = 475.6581, .k2 = 1198.3494}},
    {.satellite = '8', .calibration = {.reflectance = {.gain = 2e-5, .offset = -0.1}}},
    {.satellite = '9', .calibration = {.reflectance = {.gain = 2e-5, .offset = -0.1}}},
};

/* Earth Search's names for the bands of Sentinel-2, in their order. */
static const char *const asset_names[] = {"coastal",  "blue",     "green", "red",   "rededge1",
                                          "rededge2", "rededge3", "nir",   "nir08", "nir09",
                                          "cirrus",   "swir16",   "swir22"};

static GRegex *compile(const char *pattern)
{
    return g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW | G_REGEX_DUPNAMES, 0, NULL);
}

/* NULL if it does not match. The name must outlive the result. */
static GMatchInfo *match_name(const GRegex *pattern, const char *name)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(pattern, name, 0, &match))
        return NULL;
    return g_steal_pointer(&match);
}

static GMatchInfo *match_family(int index, const char *name)
{
    static GRegex *patterns[NADIR_MAX_FAMILIES];
    if (g_once_init_enter(&patterns[index]))
        g_once_init_leave(&patterns[index], compile(nadir_families_by_file[index].pattern));
    return match_name(patterns[index], name);
}

/* In capitals, or NULL if the group is empty. `match` may be NULL. */
static char *fetch_group(const GMatchInfo *match, const char *group)
{
    if (match == NULL)
        return NULL;
    g_autofree char *text = g_match_info_fetch_named(match, group);
    if (text == NULL || *text == '\0')
        return NULL;
    return g_ascii_strup(text, -1);
}

static GMatchInfo *match_other_ids(const char *name)
{
    static GRegex *pattern;
    if (g_once_init_enter(&pattern)) {
        g_autofree char *any = g_strjoinv("|", (char **)nadir_other_id_patterns);
        g_once_init_leave(&pattern, compile(any));
    }
    return match_name(pattern, name);
}

char *nadir_family_find_id(const char *name)
{
    for (int i = 0; nadir_families_by_file[i].pattern != NULL; i++) {
        g_autoptr(GMatchInfo) match = match_family(i, name);
        char *id = fetch_group(match, "id");
        if (id != NULL)
            return id;
    }
    g_autoptr(GMatchInfo) match = match_other_ids(name);
    return fetch_group(match, "id");
}

/* From YYYYMMDD with or without dashes, or the year and the day of the year. */
static const char *read_date(NadirArena *arena, const GMatchInfo *match)
{
    g_autofree char *digits = fetch_group(match, "date");
    if (digits == NULL)
        return NULL;
    g_autofree char *noon = g_strconcat(digits, "T120000Z", NULL);
    g_autoptr(GDateTime) day = g_date_time_new_from_iso8601(noon, NULL);
    if (day == NULL)
        return NULL;
    return nadir_arena_keep(arena, g_date_time_format(day, "%F"), g_free);
}

static gboolean gains_apply(const StandardGains *gains, const NadirAcquisition *acquisition,
                            const NadirBand *band)
{
    const char *spacecraft = acquisition->spacecraft;
    if (gains->satellite != spacecraft[strlen(spacecraft) - 1])
        return FALSE;
    if (gains->band != NULL && !g_str_equal(gains->band, band->name))
        return FALSE;
    return gains->before == NULL ||
           (acquisition->date != NULL && strcmp(acquisition->date, gains->before) < 0);
}

static void add_standard_gains(NadirProduct *product, NadirBand *band)
{
    const NadirAcquisition *acquisition = &product->acquisition;
    if (acquisition->spacecraft == NULL || g_str_equal(acquisition->sensor, "MSS"))
        return;
    for (guint i = 0; i < G_N_ELEMENTS(standard_gains); i++) {
        if (!gains_apply(&standard_gains[i], acquisition, band))
            continue;
        double irradiance = band->calibration.solar_irradiance;
        band->calibration = standard_gains[i].calibration;
        band->calibration.solar_irradiance = irradiance;
        product->note = _("No MTL file was found, so the sensor's standard gains are used. "
                          "Reflectance also needs the sun's elevation.");
        return;
    }
}

/* NULL if the family lacks the band. */
static NadirProductBand *add_scaled_band(NadirProduct *product, const NadirFamily *family,
                                         const NadirSensor *sensor, int index)
{
    NadirSensorBand known = sensor->bands[index];
    if (known.role == NADIR_ROLE_PAN || g_str_equal(known.name, "B6_VCID_2"))
        return NULL;
    if (family->layout == NADIR_LAYOUT_LANDSAT_LEVEL_2 && family->prefix == NULL)
        return nadir_landsat_add_level_2(product, sensor, index);
    if (g_str_has_prefix(known.name, "B6_"))
        known.name = "B6";
    return nadir_product_add_band(product, &known);
}

static const char *make_token(NadirArena *arena, const NadirFamily *family,
                              const NadirProductBand *entry, int index)
{
    if (family->layout == NADIR_LAYOUT_ONE_FILE)
        return index == 0 ? family->prefix : NULL;
    if (family->has_asset_names)
        return nadir_arena_printf(arena, "%s|%s", entry->token, asset_names[index]);
    const char *prefix =
        nadir_band_is_thermal(&entry->band) ? family->thermal_prefix : family->prefix;
    if (prefix == NULL)
        return entry->token;
    return nadir_arena_printf(arena, "%s%s", prefix, entry->token);
}

static void add_band(NadirProduct *product, const NadirFamily *family, const NadirSensor *sensor,
                     int index)
{
    if (family->layout == NADIR_LAYOUT_LANDSAT_LEVEL_1) {
        add_standard_gains(product, &nadir_landsat_add_level_1(product, sensor, index)->band);
        return;
    }
    NadirProductBand *entry = add_scaled_band(product, family, sensor, index);
    if (entry == NULL)
        return;
    gboolean is_thermal = nadir_band_is_thermal(&entry->band);
    entry->band.calibration.product = is_thermal ? family->kelvin : family->reflectance;
    entry->band.calibration.radiance = family->radiance;
    entry->band.saturation = G_MAXUINT16;
    entry->token = make_token(product->arena, family, entry, index);
    if (family->layout == NADIR_LAYOUT_SIGNED) {
        product->type = NADIR_INT16;
        nadir_product_band_set_signed(entry);
        /* Only USGS's own products have those codes. The others' files name their own fill. */
        if (!g_str_equal(family->format, "landsat"))
            entry->gap_count = 0;
    }
}

static const NadirSensor *find_sensor(const NadirFamily *family, const GMatchInfo *match)
{
    if (family->sensor != NULL)
        return nadir_sensor_find(family->sensor, NULL);
    g_autofree char *instrument = fetch_group(match, "instrument");
    g_autofree char *satellite = fetch_group(match, "satellite");
    if (satellite == NULL)
        return NULL;
    return nadir_sensor_of_landsat(*satellite, g_strcmp0(instrument, "M") == 0);
}

static void describe_acquisition(NadirProduct *product, const NadirFamily *family,
                                 const NadirSensor *sensor, const GMatchInfo *match)
{
    NadirAcquisition *acquisition = &product->acquisition;
    acquisition->date = read_date(product->arena, match);
    acquisition->earth_sun_distance = nadir_sun_distance_on(acquisition->date);
    acquisition->level = family->level;
    if (acquisition->level == NULL)
        acquisition->level = nadir_arena_keep(product->arena, fetch_group(match, "level"), g_free);
    acquisition->sensor = sensor->name;

    /* Two satellites of Landsat have the same bands, and only a scene's name tells them apart. */
    gboolean is_either_of_two = g_strcmp0(family->level, "L30") == 0 ||
                                (g_str_equal(family->format, "landsat") && family->sensor != NULL);
    if (!is_either_of_two)
        acquisition->spacecraft = sensor->spacecraft;
}

/* What users should know of a product without its metadata, or NULL. */
static const char *choose_note(const NadirFamily *family, const NadirSensor *sensor)
{
    if (family->note != NULL)
        return _(family->note);
    if (sensor->name == NULL)
        return _("The bands are of Landsat's Level 2, but their names do not tell the "
                 "sensor. Describe that, and they get their roles.");
    gboolean comes_with_mtl =
        g_str_equal(family->format, "landsat") && family->sensor == NULL && family->prefix == NULL;
    if (!comes_with_mtl)
        return NULL;
    if (family->layout == NADIR_LAYOUT_LANDSAT_LEVEL_1)
        return _("No MTL file was found, so the counts cannot be calibrated.");
    return _("No MTL file was found, so the standard gains of Level 2 are used.");
}

/* One without bands, unless it is a spectrometer's. */
static NadirProduct *begin_product(NadirArena *arena, const NadirFamily *family)
{
    if (family->layout != NADIR_LAYOUT_HYPERION)
        return nadir_product_new(arena, family->format, NADIR_MOST_SENSOR_BANDS);
    g_autoptr(NadirMtl) no_metadata = nadir_mtl_new();
    return nadir_hyperion_new(arena, no_metadata);
}

/* `match` is that of a file's name, or NULL. */
static NadirProduct *new_product(NadirArena *arena, const NadirFamily *family,
                                 const GMatchInfo *match)
{
    const NadirSensor *sensor = find_sensor(family, match);
    if (sensor == NULL)
        return NULL;
    NadirProduct *product = begin_product(arena, family);
    product->evidence = NADIR_EVIDENCE_NAME;
    product->id = nadir_arena_keep(arena, fetch_group(match, "id"), g_free);
    if (product->id != NULL)
        product->name = nadir_arena_keep(arena, g_match_info_fetch_named(match, "id"), g_free);
    describe_acquisition(product, family, sensor, match);
    product->note = choose_note(family, sensor);
    product->is_cube = family->layout == NADIR_LAYOUT_ONE_FILE;
    product->is_full_range = family->layout == NADIR_LAYOUT_FULL_RANGE;

    for (int i = 0; sensor->bands[i].name != NULL; i++)
        add_band(product, family, sensor, i);
    if (g_str_equal(family->format, "sentinel2") && family->reflectance.gain != 0)
        nadir_sentinel_set_offset(product, family->offset);
    if (family->quality != NULL)
        nadir_product_add_quality(product, family->quality, family->quality_token);
    return product;
}

NadirProduct *nadir_family_by_file(NadirArena *arena, const char *const *names)
{
    for (int i = 0; nadir_families_by_file[i].pattern != NULL; i++) {
        for (const char *const *name = names; *name != NULL; name++) {
            g_autoptr(GMatchInfo) match = match_family(i, *name);
            if (match != NULL)
                return new_product(arena, &nadir_families_by_file[i], match);
        }
    }
    return NULL;
}

NadirProduct *nadir_family_by_bands(NadirArena *arena, const char *names, double metres)
{
    gboolean has_fine_pixels = fabs(metres - 10) < 3 || fabs(metres - 20) < 1;
    for (const NadirFamily *family = nadir_families_by_bands; family->pattern != NULL; family++) {
        if (family->needs_fine_pixels && !has_fine_pixels)
            continue;
        g_autoptr(GRegex) pattern = compile(family->pattern);
        if (g_regex_match(pattern, names, 0, NULL))
            return new_product(arena, family, NULL);
    }
    return NULL;
}
