/* Zhu and Woodcock's Fmask 3.3. One pass over the bands finds the temperature of clear ground, and
 * a second stores each pixel's cloud probability in a key. The threshold only rereads the keys. */
#include "methods/classes/recode.h"
#include "methods/clouds/fmask-maths.h"
#include "methods/clouds/keys.h"
#include "methods/clouds/methods.h"
#include "methods/radiometry/calibration.h"
#include "raster/ground.h"
#include "raster/operations/pointwise.h"

static const float zero_celsius = 273.15F;
static const float typical_haze = 0.06F;
static const double cirrus_nm = 1375;
static const double cirrus_tolerance_nm = 15;

#define POTENTIAL NADIR_CLOUD_THRESHOLD("fmask|auto", N_("Potential cloud"))
#define SURFACE NADIR_CLOUD_THRESHOLD("fmask|auto", N_("Snow and water for Fmask"))
#define CLEAR_SKY                                                                                  \
    .type = NADIR_PARAMETER_NUMBER, .only_with = "fmask|auto",                                     \
    .section = N_("Clear-sky statistics"), .digits = 1

const NadirParameter nadir_fmask_parameters[] = {
    {"threshold", N_("Threshold"),
     N_("How far a cloud's probability lies above that of clear ground; lower finds more"),
     .type = NADIR_PARAMETER_NUMBER, .default_value = "0.225", .range = {-5, 5}, .slider = {0, 1},
     .digits = 3, .only_with = "fmask|auto"},

    {"least-cloud", N_("Minimum cloud size"), N_("Clouds that cover less ground are dropped"),
     POTENTIAL, .default_value = "2700", .unit = "m²", .slider = {0, 100000}, .stride = 900},
    {"fmask-swir2", N_("SWIR 2 above"), N_("Darker pixels are clear"), POTENTIAL,
     .default_value = "0.03", .slider = {0, 0.2}, .digits = 3},
    {"fmask-temperature", N_("Temperature below"), N_("Warmer pixels are clear"), POTENTIAL,
     .default_value = "27", .unit = "°C", .slider = {0, 50}, .digits = 1},
    {"fmask-ndsi", N_("NDSI below"), N_("Pixels with a higher snow index are clear"), POTENTIAL,
     .default_value = "0.8", .slider = {0, 1}, .digits = 2},
    {"fmask-ndvi", N_("NDVI below"), N_("Pixels with a higher vegetation index are clear"),
     POTENTIAL, .default_value = "0.8", .slider = {0, 1}, .digits = 2},
    {"fmask-whiteness", N_("Whiteness below"), N_("Pixels with more colour are clear"), POTENTIAL,
     .default_value = "0.7", .slider = {0, 2}, .digits = 2},
    {"fmask-haze", N_("Haze (HOT) above"), N_("Pixels with a lower blue − red / 2 are clear"),
     POTENTIAL, .default_value = "0.08", .slider = {0, 0.2}, .digits = 3},
    {"fmask-nir-swir", N_("NIR / SWIR above"), N_("Pixels with a lower ratio are clear"), POTENTIAL,
     .default_value = "0.75", .slider = {0.5, 2}, .digits = 2},
    {"fmask-cirrus", N_("Or cirrus above"),
     N_("Pixels that are brighter in the cirrus band pass whatever the other tests say"), POTENTIAL,
     .default_value = "0.01", .slider = {0, 0.05}, .digits = 3},

    {"fmask-snow-ndsi", N_("Snow: NDSI above"), N_("Snow has a higher snow index than this"),
     SURFACE, .default_value = "0.15", .slider = {0, 1}, .digits = 2},
    {"fmask-snow-temperature", N_("Snow: temperature below"), N_("Snow is colder than this"),
     SURFACE, .default_value = "10", .unit = "°C", .slider = {-10, 25}, .digits = 1},
    {"fmask-snow-nir", N_("Snow: NIR above"), N_("Snow is brighter than this in the near infrared"),
     SURFACE, .default_value = "0.11", .slider = {0, 0.5}, .digits = 3},
    {"fmask-snow-green", N_("Snow: green above"), N_("Snow is brighter than this in the green"),
     SURFACE, .default_value = "0.1", .slider = {0, 0.5}, .digits = 3},
    {"fmask-water-nir", N_("Water: NIR below"),
     N_("Water is darker than this in the near infrared"), SURFACE, .default_value = "0.11",
     .slider = {0, 0.3}, .digits = 3},
    {"fmask-water-ndvi", N_("Water: NDVI below"), N_("Water has a lower NDVI than this"), SURFACE,
     .default_value = "0.01", .slider = {-0.5, 0.5}, .digits = 3},
    {"fmask-dark-water-nir", N_("Or NIR below"),
     N_("Dark water is darker than this in the near infrared"), SURFACE, .default_value = "0.05",
     .slider = {0, 0.3}, .digits = 3},
    {"fmask-dark-water-ndvi", N_("With NDVI below"), N_("Dark water has a lower NDVI than this"),
     SURFACE, .default_value = "0.1", .slider = {-0.5, 0.5}, .digits = 3},

    {"fmask-percentile", N_("Percentile"),
     N_("The high end of clear ground's temperature and probability; the low end mirrors it"),
     CLEAR_SKY, .default_value = "82.5", .unit = "%", .range = {50, 100}, .slider = {50, 100}},
    {"fmask-least-clear", N_("Minimum clear fraction"),
     N_("With fewer clear pixels, no statistics are computed"), CLEAR_SKY, .default_value = "0.1",
     .unit = "%", .range = {0, 100}, .slider = {0, 10}},
    {"fmask-cold", N_("Cold cloud margin"),
     N_("A pixel that is this much colder than clear land is cloud"), CLEAR_SKY,
     .default_value = "35", .unit = "K", .range = {0, 1000}, .slider = {10, 60}},
    {0},
};

/* In per cent. */
typedef struct {
    double percentile, min_clear;
} ClearGroundThresholds;

static float percentile_kelvin(const guint64 *histogram, double percent)
{
    return (float)nadir_bin_kelvin(nadir_histogram_percentile(histogram, percent));
}

static GBytes *survey(const NadirNode *node, NadirRun *run, GError **error)
{
    guint64 *counts =
        nadir_count_keys_with(run, node, "clouds-fmask-survey", NADIR_PASS_ONE_KEYS, error);
    if (counts == NULL)
        return NULL;
    return g_bytes_new_take(counts, NADIR_PASS_ONE_KEYS * sizeof *counts);
}

static GBytes *measure_clear_ground(const NadirNode *node, NadirRun *run, GError **error)
{
    const ClearGroundThresholds *thresholds = node->settings;
    g_autofree guint64 *counts =
        g_memdup2(nadir_run_result_of(run, node->analysis), NADIR_PASS_ONE_KEYS * sizeof *counts);
    double valid = nadir_histogram_count(counts, NADIR_NO_THERMAL_LAND);
    NadirFmaskStatistics statistics = {.has_kelvin = valid > 0};
    guint64 *land = counts + NADIR_PASS_ONE_LAND;
    guint64 *water = counts + NADIR_PASS_ONE_WATER;
    counts[NADIR_PASS_ONE_POTENTIAL] = 0;
    if (!statistics.has_kelvin) {
        valid = nadir_histogram_count(counts, NADIR_PASS_ONE_KEYS);
        land = counts + NADIR_NO_THERMAL_LAND;
        water[0] = counts[NADIR_NO_THERMAL_WATER];
    }

    double min_pixels = valid * thresholds->min_clear / 100;
    double clear_land = nadir_histogram_count(land, NADIR_BINS);
    double clear_water = nadir_histogram_count(water, NADIR_BINS);
    statistics.is_overcast = clear_land + clear_water <= min_pixels;
    statistics.lacks_land = clear_land < MAX(min_pixels, 1);
    statistics.lacks_water = clear_water == 0;
    statistics.water =
        percentile_kelvin(statistics.lacks_water ? land : water, thresholds->percentile);
    /* Without clear land or a temperature, the haze of typical clear land stands in. */
    if (statistics.lacks_land && !statistics.has_kelvin)
        land[nadir_kelvin_bin(300 - 100 * typical_haze)] += water[0];
    else if (statistics.lacks_land)
        nadir_histogram_add(land, water);
    statistics.land_low = percentile_kelvin(land, 100 - thresholds->percentile);
    statistics.land_high = percentile_kelvin(land, thresholds->percentile);
    return g_bytes_new(&statistics, sizeof statistics);
}

static GBytes *find_levels(const NadirNode *node, NadirRun *run, GError **error)
{
    const ClearGroundThresholds *thresholds = node->settings;
    g_autofree guint64 *counts = nadir_count_keys(run, node, NADIR_FMASK_SHADOW, error);
    if (counts == NULL)
        return NULL;
    const NadirFmaskStatistics *statistics = nadir_run_result_of(run, node->analysis);
    guint64 *land = counts + NADIR_FMASK_LAND;
    guint64 *water = counts + NADIR_FMASK_WATER;
    nadir_histogram_add(land, counts + NADIR_FMASK_SNOW);

    NadirFmaskLevels levels = {.has_kelvin = statistics->has_kelvin};
    levels.water =
        nadir_histogram_percentile(statistics->lacks_water ? land : water, thresholds->percentile);
    if (statistics->lacks_land)
        nadir_histogram_add(land, water);
    levels.land = nadir_histogram_percentile(land, thresholds->percentile);
    levels.clear_land = levels.land;
    return g_bytes_new(&levels, sizeof levels);
}

/* The reflectance of the highest count, minus a little for rounding. */
static float find_saturation(const NadirBuild *build, const NadirImage *image, NadirRole role)
{
    int index = nadir_image_find_role(image, role, NULL);
    NadirImage *single =
        nadir_image_new_single(build->arena, image, image->bands[index], image->signals[index]);
    nadir_calibrate_band(build, single, 0, NULL);
    if (single->bands->saturation > 0)
        return (float)(single->bands->saturation * (1 - 0.5 / G_MAXUINT8));
    return INFINITY;
}

/* A cube's cirrus band has no role, so it borrows one to be calibrated. */
static gboolean find_cirrus(const NadirBuild *build, const NadirImage *image, NadirSignal *signal)
{
    for (int i = 0; i < image->band_count; i++) {
        NadirBand band = image->bands[i];
        if (fabs(band.wavelength_nm - cirrus_nm) > cirrus_tolerance_nm || band.is_bad)
            continue;
        band.role = NADIR_ROLE_SWIR1;
        return nadir_calibrate_roles(
            build, nadir_image_new_single(build->arena, image, band, image->signals[i]), &band.role,
            1, signal, NULL);
    }
    return FALSE;
}

static NadirFmaskThresholds read_thresholds(const NadirBuild *build)
{
    return (NadirFmaskThresholds){
        .swir2 = nadir_build_float(build, "fmask-swir2"),
        .kelvin = nadir_build_float(build, "fmask-temperature") + zero_celsius,
        .ndsi = nadir_build_float(build, "fmask-ndsi"),
        .ndvi = nadir_build_float(build, "fmask-ndvi"),
        .whiteness = nadir_build_float(build, "fmask-whiteness"),
        .haze = nadir_build_float(build, "fmask-haze"),
        .nir_swir = nadir_build_float(build, "fmask-nir-swir"),
        .cirrus = nadir_build_float(build, "fmask-cirrus"),
        .snow_ndsi = nadir_build_float(build, "fmask-snow-ndsi"),
        .snow_kelvin = nadir_build_float(build, "fmask-snow-temperature") + zero_celsius,
        .snow_nir = nadir_build_float(build, "fmask-snow-nir"),
        .snow_green = nadir_build_float(build, "fmask-snow-green"),
        .water_ndvi = nadir_build_float(build, "fmask-water-ndvi"),
        .water_nir = nadir_build_float(build, "fmask-water-nir"),
        .dark_water_ndvi = nadir_build_float(build, "fmask-dark-water-ndvi"),
        .dark_water_nir = nadir_build_float(build, "fmask-dark-water-nir"),
        .cold_margin = nadir_build_float(build, "fmask-cold"),
    };
}

/* Fmask's thresholds are for the top of the atmosphere, where scattering brightens the blue most.
 * Surface reflectance is taken back there through a typical clear sky: single Rayleigh scattering
 * and thin aerosol, under a sun at 45°. */
static NadirSignal add_atmosphere(const NadirBuild *build, NadirSignal surface, double micrometres)
{
    const double rayleigh_depth = 0.0088 * pow(micrometres, -4.05);
    const double aerosol_depth = 0.1 * pow(micrometres / 0.55, -1.1);
    const NadirTransfer transfer = {.kind = NADIR_TRANSFER_LINEAR,
                                    .gain = (float)exp(-1.2 * rayleigh_depth - 0.4 * aerosol_depth),
                                    .offset = (float)(0.4 * rayleigh_depth + 0.06 * aerosol_depth)};
    return nadir_signal_transfer(build->arena, surface, transfer, build->position);
}

static gboolean find_inputs(const NadirBuild *build, const NadirImage *image,
                            NadirSignal inputs[NADIR_FMASK_BANDS], NadirFmaskThresholds *thresholds,
                            GError **error)
{
    static const NadirRole roles[] = {NADIR_ROLE_BLUE,   NADIR_ROLE_GREEN, NADIR_ROLE_RED,
                                      NADIR_ROLE_NIR,    NADIR_ROLE_SWIR1, NADIR_ROLE_SWIR2,
                                      NADIR_ROLE_THERMAL};
    const int near_infrared = 3;
    const int thermal = 6;
    const int cirrus = 7;
    if (!nadir_calibrate_roles(build, image, roles, thermal, inputs, error))
        return FALSE;
    for (int i = 0; i < 3; i++)
        thresholds->saturation[i] = find_saturation(build, image, roles[i]);
    static const double micrometres[] = {0.48, 0.56, 0.66, 0.85, 1.62, 2.2};
    for (int i = 0; nadir_acquisition_is_surface_reflectance(&image->acquisition) && i < thermal;
         i++)
        inputs[i] = add_atmosphere(build, inputs[i], micrometres[i]);

    gboolean has_thermal =
        nadir_calibrate_roles(build, image, &roles[thermal], 1, &inputs[thermal], NULL);
    gboolean has_cirrus = find_cirrus(build, image, &inputs[cirrus]);
    /* A band that is read twice stays in memory, as the shadows need the near infrared to. */
    if (!has_thermal)
        inputs[thermal] = inputs[near_infrared];
    if (!has_cirrus)
        inputs[cirrus] = inputs[near_infrared];
    thresholds->kelvin_weight = has_thermal ? 1 : 0;
    thresholds->cirrus_weight = has_cirrus ? 1 : 0;
    return TRUE;
}

static ClearGroundThresholds read_clear_ground_thresholds(const NadirBuild *build)
{
    return (ClearGroundThresholds){.percentile = nadir_build_number(build, "fmask-percentile"),
                                   .min_clear = nadir_build_number(build, "fmask-least-clear")};
}

/* The first pass, which gives NadirFmaskStatistics. If it `estimates`, it counts only a sample. */
static const NadirNode *build_statistics(const NadirBuild *build, gboolean estimates,
                                         const NadirSignal *inputs,
                                         const NadirFmaskThresholds *thresholds)
{
    static const NadirOperation exact = {.name = "clouds-fmask-survey", .analyse = survey};
    static const NadirOperation estimate = {
        .name = "clouds-fmask-survey-estimate", .analyse = survey, .is_estimate = TRUE};
    /* It reads no pixel, so even a build that must not block may wait for it. */
    static const NadirOperation measuring = {
        .name = "clouds-fmask-temperatures", .analyse = measure_clear_ground, .is_estimate = TRUE};
    const NadirNode counting = {.operation = estimates ? &estimate : &exact,
                                .inputs = inputs,
                                .input_count = NADIR_FMASK_BANDS,
                                NADIR_SETTINGS(*thresholds)};
    const ClearGroundThresholds shares = read_clear_ground_thresholds(build);
    const NadirNode statistics = {.operation = &measuring,
                                  .analysis = nadir_build_node(build, counting).node,
                                  NADIR_SETTINGS(shares)};
    return nadir_build_node(build, statistics).node;
}

/* The second pass, which gives NadirFmaskLevels. Its input holds the keys. */
static const NadirNode *build_levels(const NadirBuild *build, gboolean estimates,
                                     const NadirSignal *inputs,
                                     const NadirFmaskThresholds *thresholds,
                                     const NadirNode *statistics)
{
    static const NadirOperation keying = {.name = "clouds-fmask-keys"};
    static const NadirOperation exact = {.name = "clouds-fmask-levels", .analyse = find_levels};
    static const NadirOperation estimate = {
        .name = "clouds-fmask-levels-estimate", .analyse = find_levels, .is_estimate = TRUE};
    NadirSignal keys = nadir_build_node(build, (NadirNode){.operation = &keying,
                                                           .inputs = inputs,
                                                           .input_count = NADIR_FMASK_BANDS,
                                                           .analysis = statistics,
                                                           NADIR_SETTINGS(*thresholds),
                                                           .encoding = NADIR_KEYS});
    const ClearGroundThresholds shares = read_clear_ground_thresholds(build);
    const NadirNode levels = {.operation = estimates ? &estimate : &exact,
                              .inputs = &keys,
                              .input_count = 1,
                              .analysis = statistics,
                              NADIR_SETTINGS(shares)};
    return nadir_build_node(build, levels).node;
}

static void clear_small_clouds(const NadirPatchStrip *strip, guint8 *new_codes, gpointer data)
{
    const double min_pixels = *(const double *)data;
    for (guint32 i = 0; i < strip->count; i++) {
        const NadirPatch *patch = &strip->patches[i];
        gboolean is_small = (double)patch->size < min_pixels;
        new_codes[i] = nadir_is_cloud_code(patch->code) && is_small ? NADIR_CLEAR : patch->code;
    }
}

static GBytes *find_small_clouds(const NadirNode *node, NadirRun *run, GError **error)
{
    g_auto(NadirPatches) patches = {.joins_corners = TRUE};
    if (!nadir_patches_find(&patches, run, *node->inputs, error))
        return NULL;
    return nadir_recode_patches(&patches, run, clear_small_clouds, (gpointer)node->settings, error);
}

/* Windows drop the clouds of under three pixels. Any other size takes a search for patches. */
static NadirSignal build_codes(const NadirBuild *build, const NadirImage *image,
                               const NadirNode *levels)
{
    static const NadirOperation cores = {.name = "clouds-fmask-cores"};
    static const NadirOperation decoding = {.name = "clouds-fmask-codes"};
    static const NadirOperation sieve = {.name = "clouds-fmask-sieve",
                                         .analyse = find_small_clouds};
    double pixel_metres =
        nadir_ground_pixel_metres(&image->grid, ldexp(NADIR_DEFAULT_PIXEL_METRES, build->level));
    double min_pixels =
        round(nadir_build_number(build, "least-cloud") / (pixel_metres * pixel_metres));
    NadirFmaskSettings choice = {.threshold = nadir_build_float(build, "threshold"),
                                 .is_coarse = min_pixels <= 1};
    NadirSignal flags = nadir_build_node(build, (NadirNode){.operation = &cores,
                                                            .inputs = levels->inputs,
                                                            .input_count = 1,
                                                            .analysis = levels,
                                                            NADIR_SETTINGS(choice),
                                                            .encoding = {NADIR_UINT8},
                                                            .halo = 1});
    uint8_t needed = min_pixels >= 3 ? NADIR_FMASK_CORE : NADIR_FMASK_CANDIDATE;
    NadirSignal codes = nadir_build_node(build, (NadirNode){.operation = &decoding,
                                                            .inputs = &flags,
                                                            .input_count = 1,
                                                            NADIR_SETTINGS(needed),
                                                            .encoding = NADIR_CLASSES,
                                                            .halo = 1});
    if (min_pixels <= 1 || min_pixels == 3 || nadir_build_is_non_blocking(build, image))
        return codes;
    return nadir_build_recoding(build,
                                nadir_build_node(build, (NadirNode){.operation = &sieve,
                                                                    .inputs = &codes,
                                                                    .input_count = 1,
                                                                    NADIR_SETTINGS(min_pixels)})
                                    .node);
}

gboolean nadir_build_fmask(const NadirBuild *build, const NadirImage *image, NadirClouds *clouds,
                           GError **error)
{
    const gboolean estimates = nadir_build_is_non_blocking(build, image);

    NadirSignal inputs[NADIR_FMASK_BANDS];
    NadirFmaskThresholds thresholds = read_thresholds(build);
    if (!find_inputs(build, image, inputs, &thresholds, error))
        return FALSE;
    clouds->statistics = build_statistics(build, estimates, inputs, &thresholds);
    const NadirNode *levels =
        build_levels(build, estimates, inputs, &thresholds, clouds->statistics);

    clouds->codes = build_codes(build, image, levels);
    clouds->tested = 1 << NADIR_WARM_CLOUD | 1 << NADIR_SNOW;
    return TRUE;
}
