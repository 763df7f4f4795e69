/* Twelve classes of terrain, after Monescillo Álvarez 2009. */
#include "methods/clouds/clouds.h"
#include "modules/terrain/terrain-maths.h"

static const NadirClass classes[] = {
    {1, N_("cloud"), 0xf4f4f4, FALSE},
    {2, N_("very sparse vegetation"), 0xd3e288, FALSE},
    {3, N_("sparse vegetation"), 0x93c95c, FALSE},
    {4, N_("moderate vegetation"), 0x469c45, FALSE},
    {5, N_("dense vegetation"), 0x14602e, FALSE},
    {6, N_("water"), 0x2361c4, FALSE},
    {7, N_("snow"), 0x7fe6f2, FALSE},
    {8, N_("very dry soil"), 0xf5dcae, FALSE},
    {9, N_("quite dry soil"), 0xe3b877, FALSE},
    {10, N_("dry soil"), 0xc4904f, FALSE},
    {11, N_("slightly dry soil"), 0x9a683c, FALSE},
    {12, N_("slightly moist soil"), 0x664630, FALSE},
    {NADIR_TERRAIN_SHADOW, N_("shadow"), 0x27204d, FALSE},
};
/* Without the shadow, and with it. */
static const NadirLegend legends[] = {{classes, G_N_ELEMENTS(classes) - 1},
                                      {classes, G_N_ELEMENTS(classes)}};

#define THRESHOLD .type = NADIR_PARAMETER_NUMBER, .range = NADIR_ANY_NUMBER
#define VEGETATION THRESHOLD, .slider = {0, 1}, .digits = 2, .section = N_("Vegetation, NDVI from")
#define SOIL THRESHOLD, .slider = {-0.6, 0.6}, .digits = 2, .section = N_("Soil, NDWI below")
#define WATER THRESHOLD, .digits = 3, .section = N_("Water")
#define SNOW THRESHOLD, .section = N_("Snow")

static const NadirParameter parameters[] = {
    {"smooth", N_("Smoothing"), N_("A 3 × 3 filter of the classes"), .type = NADIR_PARAMETER_CHOICE,
     .default_value = "majority",
     .choices =
         (const NadirChoice[]){
             {"none", N_("None")}, {"median", N_("Median")}, {"majority", N_("Majority")}, {0}}},
    {"clouds", N_("Cloud detection"), N_("The method that finds clouds"),
     .type = NADIR_PARAMETER_CHOICE, .default_value = "auto", .choices = nadir_cloud_choices},
    {"shadows", N_("Cloud shadows"),
     N_("Shadows look like water, unless they are a class of their own"),
     .type = NADIR_PARAMETER_CHOICE, .default_value = "class",
     .choices = (const NadirChoice[]){{"ignore", N_("Ignored")}, {"class", N_("A class")}, {0}}},

    {"very-sparse-ndvi", N_("Very sparse"), N_("Very sparse vegetation begins at this NDVI"),
     VEGETATION, .default_value = "0.2"},
    {"sparse-ndvi", N_("Sparse"), N_("Sparse vegetation begins at this NDVI"), VEGETATION,
     .default_value = "0.35"},
    {"moderate-ndvi", N_("Moderate"), N_("Moderate vegetation begins at this NDVI"), VEGETATION,
     .default_value = "0.5"},
    {"dense-ndvi", N_("Dense"), N_("Dense vegetation begins at this NDVI"), VEGETATION,
     .default_value = "0.65"},

    {"very-dry-ndwi", N_("Very dry"), N_("Soil is very dry below this NDWI"), SOIL,
     .default_value = "-0.2"},
    {"quite-dry-ndwi", N_("Quite dry"), N_("Soil is quite dry below this NDWI"), SOIL,
     .default_value = "-0.1"},
    {"dry-ndwi", N_("Dry"), N_("Soil is dry below this NDWI"), SOIL, .default_value = "0"},
    {"slightly-dry-ndwi", N_("Slightly dry"),
     N_("Soil is slightly dry below this NDWI, and slightly moist from it on"), SOIL,
     .default_value = "0.1"},

    {"water-nir", N_("NIR below"), N_("Water is darker than this in the near infrared"), WATER,
     .default_value = "0.11", .slider = {0, 0.3}},
    {"water-ndvi", N_("NDVI below"), N_("Water has a lower NDVI than this"), WATER,
     .default_value = "0.01", .slider = {-0.5, 0.5}},
    {"dark-water-nir", N_("Or NIR below"),
     N_("Dark water is darker than this in the near infrared"), WATER, .default_value = "0.05",
     .slider = {0, 0.3}},
    {"dark-water-ndvi", N_("With NDVI below"), N_("Dark water has a lower NDVI than this"), WATER,
     .default_value = "0.1", .slider = {-0.5, 0.5}},

    {"snow-ndsi", N_("NDSI above"), N_("Snow has a higher snow index than this"), SNOW,
     .default_value = "0.4", .slider = {0, 1}, .digits = 2},
    {"snow-nir", N_("NIR above"), N_("Snow is brighter than this in the near infrared"), SNOW,
     .default_value = "0.11", .slider = {0, 0.5}, .digits = 3},
    {"snow-green", N_("Green above"), N_("Snow is brighter than this in the green"), SNOW,
     .default_value = "0.1", .slider = {0, 0.5}, .digits = 3},
    {"snow-temperature", N_("Temperature below"), N_("Snow is colder than this"), SNOW,
     .default_value = "283", .unit = "K", .slider = {260, 300}, .digits = 1},
    {0},
};

static NadirTerrainThresholds read_thresholds(const NadirBuild *build)
{
    NadirTerrainThresholds thresholds = {
        .acca = nadir_build_acca_thresholds(build),
        .shadow_code = nadir_build_choice(build, "shadows") ? NADIR_SHADOW : -1,
        .snow_ndsi = nadir_build_float(build, "snow-ndsi"),
        .snow_nir = nadir_build_float(build, "snow-nir"),
        .snow_green = nadir_build_float(build, "snow-green"),
        .snow_kelvin = nadir_build_float(build, "snow-temperature"),
        .water_nir = nadir_build_float(build, "water-nir"),
        .water_ndvi = nadir_build_float(build, "water-ndvi"),
        .dark_water_nir = nadir_build_float(build, "dark-water-nir"),
        .dark_water_ndvi = nadir_build_float(build, "dark-water-ndvi"),
        .vegetation_ndvi = {nadir_build_float(build, "very-sparse-ndvi"),
                            nadir_build_float(build, "sparse-ndvi"),
                            nadir_build_float(build, "moderate-ndvi"),
                            nadir_build_float(build, "dense-ndvi")},
        .soil_ndwi = {nadir_build_float(build, "very-dry-ndwi"),
                      nadir_build_float(build, "quite-dry-ndwi"),
                      nadir_build_float(build, "dry-ndwi"),
                      nadir_build_float(build, "slightly-dry-ndwi")},
    };

    /* A class whose threshold has crossed its neighbour's is empty. */
    for (int i = 1; i < 4; i++) {
        float *vegetation = &thresholds.vegetation_ndvi[3 - i];
        vegetation[0] = MIN(vegetation[0], vegetation[1]);
        thresholds.soil_ndwi[i] = MAX(thresholds.soil_ndwi[i], thresholds.soil_ndwi[i - 1]);
    }
    return thresholds;
}

/* A GPU classifies and smooths in one kernel. The CPU keeps the classes in between, so that a tile
 * takes its halo from one plane and not from every band. */
static NadirSignal build_classes(const NadirBuild *build, const NadirSignal *inputs, int count)
{
    static const NadirOperation operation = {.name = "terrain"};
    NadirTerrainThresholds thresholds = read_thresholds(build);
    NadirNode node = {.operation = &operation,
                      .inputs = inputs,
                      .input_count = count,
                      NADIR_SETTINGS(thresholds),
                      .encoding = NADIR_CLASSES};

    /* A preview's pixels are already wider than the filter. */
    int smoothing = nadir_build_choice(build, "smooth");
    if (smoothing == NADIR_SMOOTH_NONE || build->level > 0)
        return nadir_build_node(build, node);

    NadirSignal unsmoothed = nadir_build_node(build, node);
    thresholds.smoothing = smoothing;
    node.halo = 1;
    NadirNode second = node;
    second.inputs = &unsmoothed;
    second.input_count = 1;
    node.on_cpu = nadir_build_node(build, second).node;
    return nadir_build_node(build, node);
}

static const NadirImage *build_terrain(NadirBuild *build, const NadirImage *input, GError **error)
{
    /* ACCA reads the same five bands, so one kernel does both. */
    NadirCloudMethod method = nadir_build_cloud_method(build, input, "clouds");
    gboolean has_shadows = nadir_build_choice(build, "shadows");
    gboolean fused =
        method == NADIR_CLOUDS_ACCA_2000 && !has_shadows && !nadir_build_alters_clouds(build);
    NadirSignal inputs[NADIR_LAND_BANDS + 1];
    if (!nadir_build_land_bands(build, input, method <= NADIR_CLOUDS_ACCA, inputs, error))
        return NULL;
    if (!fused) {
        const NadirImage *clouds = nadir_build_clouds(
            build, input, method, has_shadows ? NADIR_SHADOWS_SEARCH : NADIR_SHADOWS_NONE, error);
        if (clouds == NULL)
            return NULL;
        inputs[NADIR_LAND_BANDS] = clouds->signals[0];
    }

    NadirSignal codes = build_classes(build, inputs, NADIR_LAND_BANDS + !fused);
    return nadir_class_map_new(build, input, "terrain", &legends[has_shadows], codes);
}

static gboolean report_terrain(const NadirStage *stage, NadirRun *run, JsonObject *result,
                               GError **error)
{
    return nadir_tally_land(stage, run, error) != NULL &&
           nadir_report_classes(stage, run, result, error) &&
           nadir_note_dropped_tests(stage, run, stage->notes, error);
}

const NadirModule nadir_module_terrain = {
    .name = "terrain",
    .title = N_("Terrain classes"),
    .help =
        N_("Sorts pixels into cloud, snow, water, four classes of vegetation and five of soil."),
    .parameters = (const NadirParameter *const[]){parameters, NADIR_CLOUD_PARAMETERS, NULL},
    .examples =
        (const char *const[]){"--clouds acca-2000 --shadows ignore --dense-ndvi 0.7",
                              "--smooth median --clouds threshold --thresholds 45 --shadows ignore",
                              "--smooth none --clouds fmask --shadows ignore",
                              "--clouds auto --shadows class", NULL},
    .effect = NADIR_EFFECT_CLASSIFIES,
    .family = "clouds",
    .build = build_terrain,
    .report = report_terrain,
    .explain = nadir_explain_cover,
};
