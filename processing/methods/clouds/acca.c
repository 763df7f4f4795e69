/* Automated Cloud Cover Assessment: the per-pixel filters of Irish 2000, and the two passes of
 * Irish, Barker, Goward and Arvidson 2006. Numbers in comments are that paper's decisions. */
#include "methods/clouds/acca-maths.h"
#include "methods/clouds/keys.h"
#include "methods/clouds/methods.h"

#define ACCA_2000 NADIR_CLOUD_THRESHOLD("acca-2000", N_("Cloud thresholds"))
#define PASS_ONE NADIR_CLOUD_THRESHOLD("acca", N_("First pass"))
#define PASS_TWO NADIR_CLOUD_THRESHOLD("acca", N_("Second pass"))
#define PERCENT                                                                                    \
    .type = NADIR_PARAMETER_NUMBER, .range = {0, 100}, .unit = "%", .digits = 2,                   \
    .only_with = "acca", .section = N_("Second pass")

const NadirParameter nadir_acca_parameters[] = {
    {"cloud-red", N_("Red from"), N_("Darker pixels are clear"), ACCA_2000, .default_value = "0.08",
     .slider = {0, 0.5}, .digits = 3},
    {"cloud-ndsi", N_("NDSI up to"), N_("Pixels with a higher snow index are clear"), ACCA_2000,
     .default_value = "0.7", .slider = {0, 1}, .digits = 2},
    {"cloud-temperature", N_("Temperature up to"), N_("Warmer pixels are clear"), ACCA_2000,
     .default_value = "300", .unit = "K", .slider = {260, 320}, .digits = 1},
    {"cloud-composite", N_("Composite up to"),
     N_("Pixels with a higher (1 − SWIR) × temperature are ambiguous"), ACCA_2000,
     .default_value = "225", .unit = "K", .slider = {150, 300}, .digits = 1},
    {"cloud-nir-red", N_("NIR / red up to"), N_("Pixels with a higher ratio are ambiguous"),
     ACCA_2000, .default_value = "2", .slider = {1, 4}, .digits = 2},
    {"cloud-nir-green", N_("NIR / green up to"), N_("Pixels with a higher ratio are ambiguous"),
     ACCA_2000, .default_value = "2", .slider = {1, 4}, .digits = 2},
    {"cloud-nir-swir", N_("NIR / SWIR from"), N_("Pixels with a lower ratio are ambiguous"),
     ACCA_2000, .default_value = "1", .slider = {0.5, 2}, .digits = 2},
    {"cold-composite", N_("Cold cloud up to"), N_("Clouds with a higher composite are warm"),
     ACCA_2000, .default_value = "210", .unit = "K", .slider = {150, 300}, .digits = 1},

    {"passes", N_("Passes"), N_("1 gives the classes of the first pass as they are"),
     .type = NADIR_PARAMETER_INTEGER, .default_value = "2", .range = {1, 2}, .slider = {1, 2},
     .only_with = "acca"},

    {"acca-red", N_("Red above"), N_("Cloud is brighter than this in the red"), PASS_ONE,
     .default_value = "0.08", .slider = {0, 0.5}, .digits = 3},
    {"acca-dark-red", N_("Clear below red"), N_("Darker pixels are clear, not ambiguous"), PASS_ONE,
     .default_value = "0.07", .slider = {0, 0.5}, .digits = 3},
    {"acca-lowest-ndsi", N_("NDSI above"), N_("Pixels with a lower snow index are clear"), PASS_ONE,
     .default_value = "-0.25", .slider = {-1, 0}, .digits = 2},
    {"acca-ndsi", N_("NDSI below"), N_("Pixels with a higher snow index are clear"), PASS_ONE,
     .default_value = "0.7", .slider = {0, 1}, .digits = 2},
    {"acca-snow-ndsi", N_("Snow above NDSI"), N_("Snow has a higher snow index than this"),
     PASS_ONE, .default_value = "0.8", .slider = {0, 1}, .digits = 2},
    {"acca-temperature", N_("Temperature below"), N_("Warmer pixels are clear"), PASS_ONE,
     .default_value = "300", .unit = "K", .slider = {260, 320}, .digits = 1},
    {"acca-composite", N_("Composite below"),
     N_("Pixels with a higher (1 − SWIR) × temperature are ambiguous"), PASS_ONE,
     .default_value = "225", .unit = "K", .slider = {150, 300}, .digits = 1},
    {"acca-dark-swir", N_("Clear below SWIR"),
     N_("Darker pixels with a high composite are clear, not ambiguous"), PASS_ONE,
     .default_value = "0.08", .slider = {0, 0.5}, .digits = 3},
    {"acca-nir-red", N_("NIR / red below"), N_("Pixels with a higher ratio are ambiguous"),
     PASS_ONE, .default_value = "2.35", .slider = {1, 4}, .digits = 2},
    {"acca-nir-green", N_("NIR / green below"), N_("Pixels with a higher ratio are ambiguous"),
     PASS_ONE, .default_value = "2.16248", .slider = {1, 4}, .digits = 5},
    {"acca-nir-swir", N_("NIR / SWIR above"), N_("Pixels with a lower ratio are ambiguous"),
     PASS_ONE, .default_value = "1", .slider = {0.5, 2}, .digits = 2},
    {"acca-cold-composite", N_("Cold cloud below"), N_("Clouds with a higher composite are warm"),
     PASS_ONE, .default_value = "210", .unit = "K", .slider = {150, 300}, .digits = 1},

    {"acca-desert", N_("Desert index up to"),
     N_("The scene is desert if at most this share passes the NIR / SWIR test"), PERCENT,
     .default_value = "50", .slider = {0, 100}},
    {"acca-snow", N_("Snow cover above"),
     N_("With more snow in the scene, warm clouds are ambiguous"), PERCENT, .default_value = "1",
     .slider = {0, 10}},
    {"acca-least-cold", N_("Cold cloud above"), N_("The second pass needs this much cold cloud"),
     PERCENT, .default_value = "0.4", .slider = {0, 5}},
    {"acca-mean-temperature", N_("Mean temperature below"),
     N_("Clouds that are warmer on average are rejected"), PASS_TWO, .default_value = "295",
     .unit = "K", .slider = {260, 320}, .digits = 1},
    {"acca-lower", N_("Lower percentile"), N_("Of the clouds' temperature, for new cold cloud"),
     PERCENT, .default_value = "83.5", .slider = {50, 100}},
    {"acca-upper", N_("Upper percentile"), N_("Of the clouds' temperature, for new cloud"), PERCENT,
     .default_value = "97.5", .slider = {50, 100}},
    {"acca-cap", N_("Highest percentile"), N_("Skewness raises the upper threshold no further"),
     PERCENT, .default_value = "98.75", .slider = {50, 100}},
    {"acca-most-new", N_("New cloud up to"), N_("If the pass finds more, only cold cloud is kept"),
     PERCENT, .default_value = "35", .slider = {0, 100}},
    {"acca-most-new-cold", N_("New cold cloud up to"), N_("If the pass finds more, it is rejected"),
     PERCENT, .default_value = "25", .slider = {0, 100}},
    {"acca-margin", N_("Margin"),
     N_("If the upper threshold is this near the warmest cloud, only cold cloud is kept"), PASS_TWO,
     .default_value = "2", .unit = "K", .slider = {0, 10}, .digits = 1},
    {"acca-neighbours", N_("Fill from neighbours"),
     N_("A pixel with this many cloudy neighbours becomes cloud; 9 fills nothing"),
     .type = NADIR_PARAMETER_INTEGER, .default_value = "5", .range = {1, 9}, .slider = {1, 9},
     .only_with = "acca", .section = N_("Second pass")},
    {0},
};

NadirAccaThresholds nadir_build_acca_thresholds(const NadirBuild *build)
{
    return (NadirAccaThresholds){
        .red = nadir_build_float(build, "cloud-red"),
        .ndsi = nadir_build_float(build, "cloud-ndsi"),
        .kelvin = nadir_build_float(build, "cloud-temperature"),
        .composite = nadir_build_float(build, "cloud-composite"),
        .nir_red = nadir_build_float(build, "cloud-nir-red"),
        .nir_green = nadir_build_float(build, "cloud-nir-green"),
        .nir_swir = nadir_build_float(build, "cloud-nir-swir"),
        .cold_composite = nadir_build_float(build, "cold-composite"),
    };
}

gboolean nadir_build_acca_2000(const NadirBuild *build, const NadirImage *image,
                               NadirClouds *clouds, GError **error)
{
    static const NadirOperation operation = {.name = "clouds-acca-2000"};
    NadirSignal inputs[NADIR_LAND_BANDS];
    if (!nadir_build_land_bands(build, image, TRUE, inputs, error))
        return FALSE;
    NadirAccaThresholds thresholds = nadir_build_acca_thresholds(build);
    NadirNode node = {.operation = &operation,
                      .inputs = inputs,
                      .input_count = NADIR_LAND_BANDS,
                      NADIR_SETTINGS(thresholds),
                      .encoding = NADIR_CLASSES};
    clouds->tested = 1 << NADIR_AMBIGUOUS | 1 << NADIR_WARM_CLOUD | 1 << NADIR_COLD_CLOUD;
    clouds->codes = nadir_build_node(build, node);
    return TRUE;
}

/* Shares are in per cent, and temperatures in kelvin. */
typedef struct {
    double desert, snow, min_cold, mean_kelvin;
    double lower, upper, cap;
    double max_new, max_new_cold, margin;
} SceneThresholds;

/* Decisions 15 and 16: how far skewness raises the thresholds, in bins. */
static double skewness_shift(const guint64 *signature)
{
    double count = nadir_histogram_count(signature, NADIR_BINS);
    double mean = nadir_histogram_mean(signature, NADIR_BINS);
    double variance = 0;
    double third_moment = 0;
    for (int bin = 0; bin < NADIR_BINS; bin++) {
        double distance = bin - mean;
        double term = (double)signature[bin] / count * distance * distance;
        variance += term;
        third_moment += term * distance;
    }
    return variance > 0 ? CLAMP(third_moment / variance, 0, sqrt(variance)) : 0;
}

static gboolean is_plausible_cloud(const guint64 *ambiguous, int end, double max_pixels,
                                   double kelvin)
{
    return nadir_histogram_count(ambiguous, end) <= max_pixels &&
           nadir_bin_kelvin(nadir_histogram_mean(ambiguous, end)) <= kelvin;
}

/* Decisions 17 to 25. `percent` is a hundredth of the valid pixels. */
static void pass_two(const SceneThresholds *thresholds, const guint64 *signature,
                     const guint64 *ambiguous, double percent, NadirAccaDecision *decision)
{
    double lower = nadir_histogram_percentile(signature, thresholds->lower);
    double upper = nadir_histogram_percentile(signature, thresholds->upper);
    double shift = MIN(skewness_shift(signature),
                       nadir_histogram_percentile(signature, thresholds->cap) - upper);
    int cloud_end = (int)ceil(upper + shift);
    int cold_end = (int)CLAMP(ceil(lower + shift), 0, cloud_end);
    double margin =
        (nadir_histogram_percentile(signature, 100) - (upper + shift)) / NADIR_BINS_PER_KELVIN;

    /* Here only snow can have put the warm clouds in doubt. */
    if (!decision->warm_is_ambiguous && margin > thresholds->margin &&
        is_plausible_cloud(ambiguous, cloud_end, thresholds->max_new * percent,
                           thresholds->mean_kelvin)) {
        decision->cloud_end = cloud_end;
        decision->cold_end = cold_end;
    } else if (is_plausible_cloud(ambiguous, cold_end, thresholds->max_new_cold * percent,
                                  thresholds->mean_kelvin)) {
        decision->cold_end = cold_end;
    }
}

/* Decisions 12 to 14, and 22. It changes the counts. */
static NadirAccaDecision decide_scene(const SceneThresholds *thresholds, guint64 *counts)
{
    guint64 *ambiguous = counts + NADIR_ACCA_AMBIGUOUS;
    guint64 *desert = counts + NADIR_ACCA_DESERT;
    guint64 *warm = counts + NADIR_ACCA_WARM;
    guint64 *signature = counts + NADIR_ACCA_COLD;
    double percent = nadir_histogram_count(counts, NADIR_ACCA_KEYS) / 100;
    double cold = nadir_histogram_count(signature, NADIR_BINS);
    double clouds = cold + nadir_histogram_count(warm, NADIR_BINS);
    gboolean is_desert =
        100 * clouds <= thresholds->desert * (clouds + nadir_histogram_count(desert, NADIR_BINS));

    gboolean is_snowy = (double)counts[NADIR_ACCA_SNOW] > thresholds->snow * percent;
    NadirAccaDecision decision = {.warm_is_ambiguous = is_desert || is_snowy};
    nadir_histogram_add(ambiguous, desert);
    nadir_histogram_add(decision.warm_is_ambiguous ? ambiguous : signature, warm);

    /* The mean of an empty signature is NaN, which also ends here. */
    if (!(nadir_bin_kelvin(nadir_histogram_mean(signature, NADIR_BINS)) < thresholds->mean_kelvin))
        return (NadirAccaDecision){.warm_is_ambiguous = TRUE, .cold_is_ambiguous = TRUE};
    if (!is_desert && cold > thresholds->min_cold * percent)
        pass_two(thresholds, signature, ambiguous, percent, &decision);
    return decision;
}

static GBytes *analyse(const NadirNode *node, NadirRun *run, GError **error)
{
    g_autofree guint64 *counts = nadir_count_keys(run, node, NADIR_ACCA_KEYS, error);
    if (counts == NULL)
        return NULL;
    NadirAccaDecision decision = decide_scene(node->settings, counts);
    return g_bytes_new(&decision, sizeof decision);
}

static const NadirNode *build_decision(const NadirBuild *build, NadirSignal keys)
{
    static const NadirOperation operation = {.name = "clouds-acca-verdict", .analyse = analyse};
    SceneThresholds thresholds = {
        .desert = nadir_build_number(build, "acca-desert"),
        .snow = nadir_build_number(build, "acca-snow"),
        .min_cold = nadir_build_number(build, "acca-least-cold"),
        .mean_kelvin = nadir_build_number(build, "acca-mean-temperature"),
        .lower = nadir_build_number(build, "acca-lower"),
        .upper = nadir_build_number(build, "acca-upper"),
        .cap = nadir_build_number(build, "acca-cap"),
        .max_new = nadir_build_number(build, "acca-most-new"),
        .max_new_cold = nadir_build_number(build, "acca-most-new-cold"),
        .margin = nadir_build_number(build, "acca-margin"),
    };
    NadirNode node = {
        .operation = &operation, .inputs = &keys, .input_count = 1, NADIR_SETTINGS(thresholds)};
    return nadir_build_node(build, node).node;
}

static NadirSignal build_keys(const NadirBuild *build, const NadirSignal *inputs)
{
    static const NadirOperation operation = {.name = "clouds-acca-keys"};
    NadirAccaPassOneThresholds thresholds = {
        .red = nadir_build_float(build, "acca-red"),
        .dark_red = nadir_build_float(build, "acca-dark-red"),
        .lowest_ndsi = nadir_build_float(build, "acca-lowest-ndsi"),
        .ndsi = nadir_build_float(build, "acca-ndsi"),
        .snow_ndsi = nadir_build_float(build, "acca-snow-ndsi"),
        .kelvin = nadir_build_float(build, "acca-temperature"),
        .composite = nadir_build_float(build, "acca-composite"),
        .dark_swir = nadir_build_float(build, "acca-dark-swir"),
        .nir_red = nadir_build_float(build, "acca-nir-red"),
        .nir_green = nadir_build_float(build, "acca-nir-green"),
        .nir_swir = nadir_build_float(build, "acca-nir-swir"),
        .cold_composite = nadir_build_float(build, "acca-cold-composite"),
    };
    NadirNode node = {.operation = &operation,
                      .inputs = inputs,
                      .input_count = NADIR_LAND_BANDS,
                      NADIR_SETTINGS(thresholds),
                      .encoding = NADIR_KEYS};
    return nadir_build_node(build, node);
}

gboolean nadir_build_acca(const NadirBuild *build, const NadirImage *image, NadirClouds *clouds,
                          GError **error)
{
    static const NadirOperation operation = {.name = "clouds-acca-codes"};
    NadirSignal inputs[NADIR_LAND_BANDS];
    if (!nadir_build_land_bands(build, image, TRUE, inputs, error))
        return FALSE;
    NadirSignal keys = build_keys(build, inputs);

    /* A preview's pixels are already wider than the holes. */
    gboolean both_passes = nadir_build_number(build, "passes") == 2;
    uint8_t neighbours = 9; /* which fills nothing */
    if (both_passes && build->level == 0)
        neighbours = (uint8_t)nadir_build_number(build, "acca-neighbours");
    NadirNode node = {.operation = &operation,
                      .inputs = &keys,
                      .input_count = 1,
                      .analysis = both_passes ? build_decision(build, keys) : NULL,
                      NADIR_SETTINGS(neighbours),
                      .encoding = NADIR_CLASSES,
                      .halo = 1};
    clouds->tested =
        1 << NADIR_AMBIGUOUS | 1 << NADIR_WARM_CLOUD | 1 << NADIR_COLD_CLOUD | 1 << NADIR_SNOW;
    clouds->codes = nadir_build_node(build, node);
    return TRUE;
}
