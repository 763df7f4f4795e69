#include "modules/clouds/clouds.h"

#include "modules/calibrate/calibrate.h"
#include "pipeline/class-report.h"

static const NadirClass classes[] = {
    {NADIR_CLEAR, N_("clear"), 0x3d5a45, TRUE},
    {NADIR_AMBIGUOUS, N_("ambiguous"), 0x9c8f6e, FALSE},
    {NADIR_WARM_CLOUD, N_("warm cloud"), 0xffb43c, FALSE},
    {NADIR_COLD_CLOUD, N_("cold cloud"), 0xf25ad9, FALSE},
    {NADIR_SNOW, N_("snow"), 0x7fe6f2, FALSE},
    {NADIR_SHADOW, N_("shadow"), 0x27204d, FALSE},
};
static const NadirLegend legend = {classes, G_N_ELEMENTS(classes)};

static const NadirParameter method_parameter[] = {
    {"method", N_("Method"), N_("The cloud test"), .type = NADIR_PARAMETER_CHOICE,
     .fallback = "acca-2000", .choices = (const NadirChoice[]){NADIR_CLOUD_CHOICES, {0}}},
    {0},
};

#define ACCA_LIMIT                                                                                 \
    .type = NADIR_PARAMETER_NUMBER, .range = NADIR_ANY_NUMBER, .only_with = "acca-2000",           \
    .section = N_("Cloud limits")

const NadirParameter nadir_cloud_parameters[] = {
    {"cloud-red", N_("Red from"), N_("Darker pixels are clear"), ACCA_LIMIT, .fallback = "0.08",
     .slider = {0, 0.5}, .digits = 3},
    {"cloud-ndsi", N_("NDSI up to"), N_("Pixels with a higher snow index are clear"), ACCA_LIMIT,
     .fallback = "0.7", .slider = {0, 1}, .digits = 2},
    {"cloud-temperature", N_("Temperature up to"), N_("Warmer pixels are clear"), ACCA_LIMIT,
     .fallback = "300", .unit = "K", .slider = {260, 320}, .digits = 1},
    {"cloud-composite", N_("Composite up to"),
     N_("Pixels with a higher (1 − SWIR) × temperature are ambiguous"), ACCA_LIMIT,
     .fallback = "225", .unit = "K", .slider = {150, 300}, .digits = 1},
    {"cloud-nir-red", N_("NIR / red up to"), N_("Pixels with a higher ratio are ambiguous"),
     ACCA_LIMIT, .fallback = "2", .slider = {1, 4}, .digits = 2},
    {"cloud-nir-green", N_("NIR / green up to"), N_("Pixels with a higher ratio are ambiguous"),
     ACCA_LIMIT, .fallback = "2", .slider = {1, 4}, .digits = 2},
    {"cloud-nir-swir", N_("NIR / SWIR from"), N_("Pixels with a lower ratio are ambiguous"),
     ACCA_LIMIT, .fallback = "1", .slider = {0.5, 2}, .digits = 2},
    {"cold-composite", N_("Cold cloud up to"), N_("Clouds with a higher composite are warm"),
     ACCA_LIMIT, .fallback = "210", .unit = "K", .slider = {150, 300}, .digits = 1},

    {"thresholds", N_("Threshold"), N_("Cloud where value / solar reaches this in every band"),
     .type = NADIR_PARAMETER_PER_BAND, .fallback = "0.25", .range = NADIR_ANY_NUMBER,
     .slider = {0, 1}, .digits = 3, .only_with = "threshold"},
    {"solar", N_("Solar divisor"), N_("What each band is divided by first"),
     .type = NADIR_PARAMETER_PER_BAND, .fallback = "1", .range = {1e-30, 1e30},
     .slider = {0.1, 2000}, .logarithmic = TRUE, .digits = 2, .only_with = "threshold"},
    {"below", N_("At most in"), N_("Bands in which cloud is at most the threshold"),
     .type = NADIR_PARAMETER_BANDS, .only_with = "threshold"},
    {"mask", N_("Add to mask"), N_("An existing mask of the same size, to which clouds are added"),
     .type = NADIR_PARAMETER_RASTER},
    {0},
};

gboolean nadir_build_land_bands(const NadirBuild *build, const NadirImage *image,
                                NadirSignal signals[NADIR_LAND_BANDS], GError **error)
{
    static const NadirRole roles[NADIR_LAND_BANDS] = {
        NADIR_ROLE_GREEN, NADIR_ROLE_RED, NADIR_ROLE_NIR, NADIR_ROLE_SWIR1, NADIR_ROLE_THERMAL};
    return nadir_calibrate_roles(build, image, roles, NADIR_LAND_BANDS, signals, error);
}

NadirAccaLimits nadir_build_acca_limits(const NadirBuild *build)
{
    return (NadirAccaLimits){
        .red = (float)nadir_build_number(build, "cloud-red"),
        .ndsi = (float)nadir_build_number(build, "cloud-ndsi"),
        .kelvin = (float)nadir_build_number(build, "cloud-temperature"),
        .composite = (float)nadir_build_number(build, "cloud-composite"),
        .nir_red = (float)nadir_build_number(build, "cloud-nir-red"),
        .nir_green = (float)nadir_build_number(build, "cloud-nir-green"),
        .nir_swir = (float)nadir_build_number(build, "cloud-nir-swir"),
        .cold_composite = (float)nadir_build_number(build, "cold-composite"),
    };
}

static gboolean build_acca(const NadirBuild *build, const NadirImage *image, NadirSignal *codes,
                           GError **error)
{
    static const NadirOperation operation = {.name = "clouds-acca-2000"};
    NadirSignal inputs[NADIR_LAND_BANDS];
    if (!nadir_build_land_bands(build, image, inputs, error))
        return FALSE;
    NadirAccaLimits limits = nadir_build_acca_limits(build);
    *codes = nadir_build_node(build, (NadirNode){.operation = &operation,
                                                 .inputs = inputs,
                                                 .input_count = NADIR_LAND_BANDS,
                                                 NADIR_SETTINGS(limits),
                                                 .encoding = NADIR_CLASSES});
    return TRUE;
}

static gboolean build_threshold(const NadirBuild *build, const NadirImage *image,
                                NadirSignal *codes, GError **error)
{
    static const NadirOperation operation = {.name = "clouds-threshold"};
    const NadirValue *thresholds = nadir_build_per_band(build, "thresholds", image, error);
    const NadirValue *solar =
        thresholds != NULL ? nadir_build_per_band(build, "solar", image, error) : NULL;
    if (solar == NULL)
        return FALSE;

    g_autofree NadirBandTest *tests = g_new0(NadirBandTest, image->band_count);
    gboolean all_counts_pass = TRUE;
    for (int i = 0; i < image->band_count; i++) {
        tests[i].solar = (float)nadir_value_for_band(solar, i);
        tests[i].threshold = (float)nadir_value_for_band(thresholds, i);
        all_counts_pass = all_counts_pass && image->bands[i].quantity == NADIR_QUANTITY_COUNTS &&
                          tests[i].solar * tests[i].threshold <= 1;
    }
    if (all_counts_pass)
        nadir_build_note(build,
                         _("The bands hold counts, and every count reaches these thresholds. "
                           "Calibrate first, or give thresholds in counts."));

    const NadirValue *below = nadir_step_get(build->step, "below");
    for (int i = 0; below != NULL && i < below->count; i++) {
        int band = nadir_image_find_band(image, below->words[i], error);
        if (band < 0)
            return FALSE;
        tests[band].below = TRUE;
    }
    *codes = nadir_build_node(build, (NadirNode){.operation = &operation,
                                                 .inputs = image->signals,
                                                 .input_count = image->band_count,
                                                 .settings = tests,
                                                 .settings_size = image->band_count * sizeof *tests,
                                                 .encoding = NADIR_CLASSES});
    return TRUE;
}

static gboolean add_to_mask(const NadirBuild *build, const NadirImage *image, NadirSignal *codes,
                            GError **error)
{
    static const NadirOperation operation = {.name = "clouds-merge"};
    const NadirImage *mask = nadir_build_raster(build, "mask");
    if (mask->grid.width != image->grid.width || mask->grid.height != image->grid.height)
        return nadir_fail(
            error, NADIR_ERROR_SCENE, _("The mask is %d × %d pixels, but the scene is %d × %d."),
            mask->grid.width, mask->grid.height, image->grid.width, image->grid.height);
    if (mask->band_count != 1)
        return nadir_fail(error, NADIR_ERROR_SCENE, _("A mask has one band, but this one has %d."),
                          mask->band_count);

    const NadirLegend *its_legend = nadir_image_legend(mask);
    const NadirClass *one = its_legend != NULL ? nadir_legend_find(its_legend, 1) : NULL;
    int uses_codes = one != NULL && g_strcmp0(one->name, classes[NADIR_AMBIGUOUS].name) == 0;
    *codes = nadir_build_node(build, (NadirNode){.operation = &operation,
                                                 .inputs = (NadirSignal[]){*codes, *mask->signals},
                                                 .input_count = 2,
                                                 NADIR_SETTINGS(uses_codes),
                                                 .encoding = NADIR_CLASSES});
    return TRUE;
}

gboolean nadir_build_clouds(const NadirBuild *build, const NadirImage *image,
                            NadirCloudMethod method, NadirSignal *codes, GError **error)
{
    gboolean built = method == NADIR_CLOUDS_ACCA_2000 ? build_acca(build, image, codes, error)
                                                      : build_threshold(build, image, codes, error);
    return built &&
           (nadir_step_get(build->step, "mask") == NULL || add_to_mask(build, image, codes, error));
}

static const NadirImage *build_module(NadirBuild *build, const NadirImage *input, GError **error)
{
    NadirSignal codes;
    if (!nadir_build_clouds(build, input, nadir_build_choice(build, "method"), &codes, error))
        return NULL;
    return nadir_class_map_new(build, input, "clouds", &legend, codes);
}

static gboolean report_cover(const NadirStage *stage, NadirRun *run, JsonObject *result,
                             GError **error)
{
    const NadirTally *tally = nadir_stage_tally(stage, run, error);
    if (tally == NULL)
        return FALSE;
    double valid =
        (double)stage->area.width * stage->area.height - (double)tally->pixels[NADIR_NO_CLASS];
    guint64 cloudy = tally->pixels[NADIR_WARM_CLOUD] + tally->pixels[NADIR_COLD_CLOUD];
    json_object_set_double_member(result, "cover", (double)cloudy / valid);
    return TRUE;
}

const NadirModule nadir_module_clouds = {
    .name = "clouds",
    .title = N_("Clouds"),
    .help =
        N_("Makes a cloud mask: 0 clear, 1 ambiguous, 2 warm cloud or just cloud, 3 cold cloud, "
           "4 snow, 5 shadow."),
    .parameters = (const NadirParameter *const[]){method_parameter, nadir_cloud_parameters, NULL},
    .examples = (const char *const[]){"--method acca-2000",
                                      "--method threshold --thresholds 80,40,40,40,40,130,20 "
                                      "--below thermal",
                                      "--mask old-mask.tif", NULL},
    .build = build_module,
    .report = report_cover,
};
