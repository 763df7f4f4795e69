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

#define POTENTIAL NADIR_CLOUD_LIMIT("fmask|auto", N_("Potential cloud"))
#define SURFACE NADIR_CLOUD_LIMIT("fmask|auto", N_("Snow and water for Fmask"))
#define CLEAR_SKY                                                                                  \
    .type = NADIR_PARAMETER_NUMBER, .only_with = "fmask|auto", .section = N_("Clear ground"),      \
    .digits = 1

const NadirParameter nadir_fmask_parameters[] = {
    {"threshold", N_("Threshold"),
     N_("How far a cloud's probability lies above that of clear ground; lower finds more"),
     .type = NADIR_PARAMETER_NUMBER, .default_value = "0.225", .range = {-5, 5}, .slider = {0, 1},
     .digits = 3, .only_with = "fmask|auto"},

    {"least-cloud", N_("Smallest cloud"), N_("Clouds that cover less ground are dropped"),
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
    {"fmask-haze", N_("Haze above"), N_("Pixels with a lower blue − red / 2 are clear"), POTENTIAL,
     .default_value = "0.08", .slider = {0, 0.2}, .digits = 3},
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
    {"fmask-least-clear", N_("Least share"), N_("Less clear ground gives no statistics"), CLEAR_SKY,
     .default_value = "0.1", .unit = "%", .range = {0, 100}, .slider = {0, 10}},
    {"fmask-cold", N_("Always cloud from"),
     N_("A pixel that is this much colder than clear land is cloud"), CLEAR_SKY,
     .default_value = "35", .unit = "K", .range = {0, 1000}, .slider = {10, 60}},
    {0},
};

/* In per cent. */
typedef struct {
    double percentile, least_clear;
} SurveyLimits;

static float percentile_kelvin(const guint64 *histogram, double percent)
{
    return (float)nadir_bin_kelvin(nadir_histogram_percentile(histogram, percent));
}

static GBytes *survey_scene(const NadirNode *node, NadirRun *run, GError **error)
{
    const SurveyLimits *limits = node->settings;
    g_autofree guint64 *counts = nadir_count_keys(run, node, NADIR_SURVEY_KEYS, error);
    if (counts == NULL)
        return NULL;
    double valid = nadir_histogram_count(counts, NADIR_SURVEY_UNHEATED_LAND);
    NadirFmaskSurvey survey = {.has_kelvin = valid > 0};
    guint64 *land = counts + NADIR_SURVEY_LAND, *water = counts + NADIR_SURVEY_WATER;
    counts[NADIR_SURVEY_POTENTIAL] = 0;
    if (!survey.has_kelvin) {
        valid = nadir_histogram_count(counts, NADIR_SURVEY_KEYS);
        land = counts + NADIR_SURVEY_UNHEATED_LAND;
        water[0] = counts[NADIR_SURVEY_UNHEATED_WATER];
    }

    double least = valid * limits->least_clear / 100;
    double clear_land = nadir_histogram_count(land, NADIR_BINS);
    double clear_water = nadir_histogram_count(water, NADIR_BINS);
    survey.is_overcast = clear_land + clear_water <= least;
    survey.lacks_land = clear_land < MAX(least, 1);
    survey.lacks_water = clear_water == 0;
    survey.water = percentile_kelvin(survey.lacks_water ? land : water, limits->percentile);
    if (survey.lacks_land && !survey.has_kelvin) /* the haze of typical clear land stands in */
        land[nadir_kelvin_bin(300 - 100 * 0.06F)] += water[0];
    else if (survey.lacks_land)
        nadir_histogram_add(land, water);
    survey.land_low = percentile_kelvin(land, 100 - limits->percentile);
    survey.land_high = percentile_kelvin(land, limits->percentile);
    return g_bytes_new(&survey, sizeof survey);
}

static GBytes *find_levels(const NadirNode *node, NadirRun *run, GError **error)
{
    const SurveyLimits *limits = node->settings;
    g_autofree guint64 *counts = nadir_count_keys(run, node, NADIR_FMASK_SHADOW, error);
    if (counts == NULL)
        return NULL;
    const NadirFmaskSurvey *survey = nadir_run_result_of(run, node->analysis);
    guint64 *land = counts + NADIR_FMASK_LAND, *water = counts + NADIR_FMASK_WATER;
    nadir_histogram_add(land, counts + NADIR_FMASK_SNOW);

    NadirFmaskLevels levels = {.water = nadir_histogram_percentile(
                                   survey->lacks_water ? land : water, limits->percentile)};
    if (survey->lacks_land)
        nadir_histogram_add(land, water);
    levels.land = levels.clear_land = nadir_histogram_percentile(land, limits->percentile);
    levels.has_kelvin = survey->has_kelvin;
    return g_bytes_new(&levels, sizeof levels);
}

/* The reflectance of the highest count, less a little for rounding. */
static float find_saturation(const NadirBuild *build, const NadirImage *image, NadirRole role)
{
    int index = nadir_image_find_role(image, role, NULL);
    NadirImage *alone =
        nadir_image_new_single(build->arena, image, image->bands[index], image->signals[index]);
    nadir_calibrate_band(build, alone, 0, NULL);
    return alone->bands->saturation > 0 ? (float)(alone->bands->saturation * (1 - 0.5 / G_MAXUINT8))
                                        : INFINITY;
}

/* A cube's cirrus band has no role, so it borrows one to be calibrated. */
static gboolean find_cirrus(const NadirBuild *build, const NadirImage *image, NadirSignal *signal)
{
    for (int i = 0; i < image->band_count; i++) {
        NadirBand band = image->bands[i];
        if (fabs(band.wavelength_nm - 1375) > 15 || band.is_bad)
            continue;
        band.role = NADIR_ROLE_SWIR1;
        return nadir_calibrate_roles(
            build, nadir_image_new_single(build->arena, image, band, image->signals[i]), &band.role,
            1, signal, NULL);
    }
    return FALSE;
}

static NadirFmaskLimits read_limits(const NadirBuild *build)
{
    return (NadirFmaskLimits){
        .swir2 = nadir_build_limit(build, "fmask-swir2"),
        .kelvin = nadir_build_limit(build, "fmask-temperature") + zero_celsius,
        .ndsi = nadir_build_limit(build, "fmask-ndsi"),
        .ndvi = nadir_build_limit(build, "fmask-ndvi"),
        .whiteness = nadir_build_limit(build, "fmask-whiteness"),
        .haze = nadir_build_limit(build, "fmask-haze"),
        .nir_swir = nadir_build_limit(build, "fmask-nir-swir"),
        .cirrus = nadir_build_limit(build, "fmask-cirrus"),
        .snow_ndsi = nadir_build_limit(build, "fmask-snow-ndsi"),
        .snow_kelvin = nadir_build_limit(build, "fmask-snow-temperature") + zero_celsius,
        .snow_nir = nadir_build_limit(build, "fmask-snow-nir"),
        .snow_green = nadir_build_limit(build, "fmask-snow-green"),
        .water_ndvi = nadir_build_limit(build, "fmask-water-ndvi"),
        .water_nir = nadir_build_limit(build, "fmask-water-nir"),
        .dark_water_ndvi = nadir_build_limit(build, "fmask-dark-water-ndvi"),
        .dark_water_nir = nadir_build_limit(build, "fmask-dark-water-nir"),
        .cold_margin = nadir_build_limit(build, "fmask-cold"),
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
                            NadirSignal inputs[NADIR_FMASK_BANDS], NadirFmaskLimits *limits,
                            GError **error)
{
    static const NadirRole roles[] = {NADIR_ROLE_BLUE,   NADIR_ROLE_GREEN, NADIR_ROLE_RED,
                                      NADIR_ROLE_NIR,    NADIR_ROLE_SWIR1, NADIR_ROLE_SWIR2,
                                      NADIR_ROLE_THERMAL};
    const int thermal = 6, cirrus = 7;
    if (!nadir_calibrate_roles(build, image, roles, thermal, inputs, error))
        return FALSE;
    for (int i = 0; i < 3; i++)
        limits->saturation[i] = find_saturation(build, image, roles[i]);
    static const double micrometres[] = {0.48, 0.56, 0.66, 0.85, 1.62, 2.2};
    for (int i = 0; nadir_acquisition_is_of_surface(&image->acquisition) && i < thermal; i++)
        inputs[i] = add_atmosphere(build, inputs[i], micrometres[i]);

    gboolean has_thermal =
        nadir_calibrate_roles(build, image, &roles[thermal], 1, &inputs[thermal], NULL);
    gboolean has_cirrus = find_cirrus(build, image, &inputs[cirrus]);
    if (!has_thermal)
        inputs[thermal] = inputs[0];
    if (!has_cirrus)
        inputs[cirrus] = inputs[0];
    limits->kelvin_weight = has_thermal ? 1 : 0;
    limits->cirrus_weight = has_cirrus ? 1 : 0;
    return TRUE;
}

/* The keys of a pass, and the analysis of them. `first` is the analysis of the pass before. */
static const NadirNode *build_pass(const NadirBuild *build, const NadirOperation operations[2],
                                   const NadirSignal *inputs, const NadirFmaskLimits *limits,
                                   const NadirNode *first)
{
    NadirSignal keys = nadir_build_node(build, (NadirNode){.operation = &operations[0],
                                                           .inputs = inputs,
                                                           .input_count = NADIR_FMASK_BANDS,
                                                           .analysis = first,
                                                           NADIR_SETTINGS(*limits),
                                                           .encoding = NADIR_KEYS});
    SurveyLimits shares = {nadir_build_number(build, "fmask-percentile"),
                           nadir_build_number(build, "fmask-least-clear")};
    NadirNode analysis = {.operation = &operations[1],
                          .inputs = &keys,
                          .input_count = 1,
                          .analysis = first,
                          NADIR_SETTINGS(shares)};
    return nadir_build_node(build, analysis).node;
}

static GBytes *find_small_clouds(const NadirNode *node, NadirRun *run, GError **error)
{
    const double least = *(const double *)node->settings;
    g_auto(NadirPatches) patches = {.joins_corners = TRUE};
    if (!nadir_patches_find(&patches, run, *node->inputs, error))
        return NULL;
    g_autofree guint64 *sizes = g_new0(guint64, patches.count);
    g_autofree guint8 *heirs = g_malloc(patches.count);
    for (int y = 0; y < patches.height; y++) {
        for (guint32 i = patches.rows[y]; i < patches.rows[y + 1]; i++) {
            const NadirPatchRun *own = nadir_patches_run(&patches, i);
            guint8 code = patches.codes->data[i];
            sizes[own->patch] += nadir_patches_end(&patches, i, y) - own->x;
            heirs[own->patch] =
                nadir_is_cloud_code(code) && (double)sizes[own->patch] < least ? NADIR_CLEAR : code;
        }
    }
    return nadir_list_repaints(&patches, heirs, 0);
}

/* Windows drop the clouds of under three pixels. Any other size takes a search for patches. */
static NadirSignal build_codes(const NadirBuild *build, const NadirImage *image,
                               const NadirNode *levels)
{
    static const NadirOperation cores = {"clouds-fmask-cores"}, decoding = {"clouds-fmask-codes"},
                                sieve = {"clouds-fmask-sieve", .analyse = find_small_clouds};
    double side =
        nadir_ground_pixel_metres(&image->grid, ldexp(NADIR_USUAL_PIXEL_METRES, build->level));
    double least = round(nadir_build_number(build, "least-cloud") / (side * side));
    NadirFmaskChoice choice = {nadir_build_limit(build, "threshold"), least <= 1};
    NadirSignal flags = nadir_build_node(build, (NadirNode){&cores, levels->inputs, 1, levels,
                                                            NADIR_SETTINGS(choice),
                                                            .encoding = {NADIR_UINT8}, .halo = 1});
    uint8_t needed = least >= 3 ? NADIR_FMASK_CORE : NADIR_FMASK_CANDIDATE;
    NadirSignal codes =
        nadir_build_node(build, (NadirNode){&decoding, &flags, 1, NADIR_SETTINGS(needed),
                                            .encoding = NADIR_CLASSES, .halo = 1});
    if (least <= 1 || least == 3 || nadir_build_is_non_blocking(build, image))
        return codes;
    return nadir_build_repainting(
        build, nadir_build_node(build, (NadirNode){&sieve, &codes, 1, NADIR_SETTINGS(least)}).node);
}

gboolean nadir_build_fmask(const NadirBuild *build, const NadirImage *image, NadirClouds *clouds,
                           GError **error)
{
    static const NadirOperation passes[2][4] = {
        {{"clouds-fmask-survey"},
         {"clouds-fmask-temperatures", .analyse = survey_scene},
         {"clouds-fmask-keys"},
         {"clouds-fmask-levels", .analyse = find_levels}},
        {{"clouds-fmask-survey"},
         {"clouds-fmask-temperatures-estimate", .analyse = survey_scene, .is_estimate = TRUE},
         {"clouds-fmask-keys"},
         {"clouds-fmask-levels-estimate", .analyse = find_levels, .is_estimate = TRUE}}};
    const NadirOperation *first_pass = passes[nadir_build_is_non_blocking(build, image)],
                         *second_pass = first_pass + 2;

    NadirSignal inputs[NADIR_FMASK_BANDS];
    NadirFmaskLimits limits = read_limits(build);
    if (!find_inputs(build, image, inputs, &limits, error))
        return FALSE;
    clouds->survey = build_pass(build, first_pass, inputs, &limits, NULL);
    const NadirNode *levels = build_pass(build, second_pass, inputs, &limits, clouds->survey);

    clouds->codes = build_codes(build, image, levels);
    clouds->tested = 1 << NADIR_WARM_CLOUD | 1 << NADIR_SNOW;
    return TRUE;
}
