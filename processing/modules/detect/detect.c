/* Scores pixels against known spectra, or against the background. A singular covariance is inverted
 * within the directions that it has. */
#include "engine/analysis.h"
#include "methods/spectra/moments.h"
#include "methods/spectra/references.h"
#include "methods/spectra/strongest.h"

/* In the order of the choices. */
typedef enum {
    SAM,
    ACE,
    CEM,
    RX,
    MF,
    SIGNED_ACE
} Method;

typedef struct {
    NadirSpectraSource source; /* for RX it has no spectra */
    const NadirNode *weights;
} Detail;

static const NadirParameter parameters[] = {
    {"method", N_("Method"),
     N_("sam is the angle in degrees, low at a target; the others are high at one, and rx needs "
        "none"),
     .type = NADIR_PARAMETER_CHOICE, .default_value = "ace",
     .choices = (const NadirChoice[]){{"sam", N_("Spectral angle")},
                                      {"ace", N_("Adaptive coherence (ACE)")},
                                      {"cem", N_("Constrained energy (CEM)")},
                                      {"rx", N_("Anomalies (RX)")},
                                      {"mf", N_("Matched filter")},
                                      {"signed-ace", N_("Signed ACE")},
                                      {0}}},
    {"target", N_("Target spectra"), N_("The spectra to look for; each gives a band"),
     NADIR_LIBRARY_PARAMETER, .only_with = "sam|ace|cem|mf|signed-ace"},
    {"pixel", N_("Target pixel"), N_("Looks for the spectrum of this pixel instead"),
     .type = NADIR_PARAMETER_NUMBERS, .range = {0, NADIR_MAX_SIDE},
     .items = (const char *const[]){N_("Column"), N_("Row"), NULL},
     .only_with = "sam|ace|cem|mf|signed-ace"},
    {"threshold", N_("Threshold"),
     N_("Gives a map of the pixels that reach this score, or are within this angle"),
     .type = NADIR_PARAMETER_NUMBER, .range = NADIR_ANY_NUMBER, .slider = {0, 1}, .digits = 3,
     .is_threshold = TRUE},
    {0},
};

/* Writes C⁻¹(t − origin), scaled so that the target itself scores 1. */
static void design_matched_filter(const NadirAxes *axes, Method method, const float *target,
                                  float *row)
{
    int bands = axes->band_count;
    g_autofree double *centred = g_new(double, bands);
    g_autofree double *filter = g_new0(double, bands);
    for (int band = 0; band < bands; band++)
        centred[band] = target[band] - nadir_axes_origin(axes)[band];
    for (int i = 0; i < axes->rank; i++) {
        const double *axis = nadir_axes_at(axes, i);
        double amount = nadir_dot(axis, centred, bands) / nadir_axes_variances(axes)[i];
        for (int band = 0; band < bands; band++)
            filter[band] += amount * axis[band];
    }
    double response = nadir_dot(filter, centred, bands);
    if (!(response > 0))
        return;
    const double divisor = method == ACE || method == SIGNED_ACE ? sqrt(response) : response;
    for (int band = 0; band < bands; band++)
        row[band] = (float)(filter[band] / divisor);
}

static GBytes *design_detector(const NadirNode *node, NadirRun *run, GError **error)
{
    static const NadirWeighing kinds[] = {
        [SAM] = NADIR_WEIGH_ANGLES, [ACE] = NADIR_WEIGH_COHERENCE,
        [CEM] = NADIR_WEIGH_SUMS,   [RX] = NADIR_WEIGH_DISTANCE,
        [MF] = NADIR_WEIGH_SUMS,    [SIGNED_ACE] = NADIR_WEIGH_SIGNED_COHERENCE,
    };
    Method method = *(const Method *)node->settings;
    const NadirSpectra *targets = nadir_run_result_of(run, node->analysis);
    if (method == SAM)
        return nadir_weights_to_bytes(nadir_weights_of_directions(kinds[SAM], targets));

    g_autoptr(NadirArena) arena = nadir_arena_new();
    const NadirAxes *axes = nadir_run_analyse(
        run, nadir_axes_node(arena, node->source, method != CEM, node->step), error);
    if (axes == NULL)
        return NULL;

    /* Even a row of zeros carries no data through. */
    int whitening = method == CEM || method == MF ? 0 : MAX(axes->rank, 1);
    int count = method == RX ? 0 : targets->count;
    NadirWeights *weights = nadir_weights_new(kinds[method], axes->band_count, whitening + count);
    weights->whitening_count = whitening;
    for (int band = 0; band < axes->band_count; band++) {
        nadir_weights_origin(weights)[band] = (float)nadir_axes_origin(axes)[band];
        for (int row = 0; row < MIN(whitening, axes->rank); row++)
            nadir_weights_row(weights, row)[band] =
                (float)(nadir_axes_at(axes, row)[band] / sqrt(nadir_axes_variances(axes)[row]));
    }
    for (int i = 0; i < count; i++)
        design_matched_filter(axes, method, nadir_spectra_at(targets, i),
                              nadir_weights_row(weights, whitening + i));
    return nadir_weights_to_bytes(weights);
}

static gboolean choose_targets(const NadirBuild *build, const NadirImage *input, Method method,
                               NadirSpectraSource *source, GError **error)
{
    const NadirValue *position = nadir_step_get(build->step, "pixel");
    gboolean has_file = nadir_step_get(build->step, "target") != NULL;
    if (method != RX && position == NULL && has_file)
        return nadir_build_references(build, input, "target", method == SAM, source, error);
    if (method != RX && position == NULL)
        return nadir_fail(error, NADIR_ERROR_USAGE,
                          _("Name a target with --target FILE or --pixel X,Y. Only "
                            "--method rx needs none."));

    source->cube = nadir_cube_new(
        build, input, method == RX ? NADIR_CUBE_AS_IS : NADIR_CUBE_REFLECTANCE, NULL, error);
    source->count = 1;
    source->names = nadir_arena_alloc(build->arena, const char *, 1);
    source->names[0] = "rx";
    if (source->cube == NULL || method == RX)
        return source->cube != NULL;

    NadirPixel pixel = {(int)position->numbers[0], (int)position->numbers[1]};
    if (has_file)
        nadir_build_note(build, _("--pixel is the target, so --target is not used."));
    source->spectra = nadir_spectra_of_pixel(build, source->cube, pixel, error);
    source->names[0] = nadir_arena_printf(build->arena, "pixel %d %d", pixel.x, pixel.y);
    return source->spectra != NULL;
}

static const Detail *prepare(const NadirBuild *build, const NadirImage *input, GError **error)
{
    static const NadirOperation detector = {.name = "detector", .analyse = design_detector};
    Detail *detail = nadir_arena_alloc(build->arena, Detail, 1);
    Method method = nadir_build_choice(build, "method");
    if (!choose_targets(build, input, method, &detail->source, error))
        return NULL;
    const NadirCube *cube = detail->source.cube;
    NadirNode node = {.operation = &detector,
                      .inputs = cube->signals,
                      .input_count = cube->band_count + 1,
                      .analysis = detail->source.spectra,
                      NADIR_SETTINGS(method),
                      .source = (void *)cube};
    detail->weights = nadir_build_node(build, node).node;
    return detail;
}

static const NadirImage *build_detect(NadirBuild *build, const NadirImage *input, GError **error)
{
    const Detail *detail =
        build->exact != NULL ? build->exact->detail : prepare(build, input, error);
    if (detail == NULL)
        return NULL;
    build->detail = detail;
    const NadirSpectraSource *source = &detail->source;
    const NadirCube *cube = nadir_cube_for_build(build, input, source->cube);
    const NadirNode *scores =
        nadir_weigh_node(build->arena, cube->signals, cube->band_count, detail->weights,
                         source->count, NADIR_VALUES, build->position);
    NadirImage *output = nadir_outputs_image(build, input, scores, source->names, TRUE);
    for (int i = 0; nadir_build_choice(build, "method") == SAM && i < output->band_count; i++)
        output->bands[i].unit = "degree";
    if (nadir_step_get(build->step, "threshold") == NULL)
        return output;
    const float sign = nadir_build_choice(build, "method") == SAM ? -1 : 1;
    return nadir_build_strongest(
        build, output, source->count,
        (NadirScoreRanking){.sign = sign,
                            .min_score = sign * (float)nadir_build_number(build, "threshold")},
        error);
}

static gboolean explain(const NadirStage *stage, NadirRun *run, NadirInsight *insight,
                        GError **error)
{
    const NadirSpectraSource *source = &((const Detail *)stage->detail)->source;
    const Method method = nadir_step_get(stage->step, "method")->choice;
    insight->parameter = "threshold";
    insight->automatic_value = NAN;
    if (method == SAM) {
        insight->slider_maximum = 20;
        insight->summary = _("Small angles are like the target");
    } else if (method == RX) {
        insight->slider_maximum = 10 * source->cube->band_count;
        insight->summary = _("High scores are unlike the background");
    } else {
        insight->slider_maximum = 1;
        insight->summary = _("High scores are like the target");
    }
    if (source->spectra == NULL)
        return TRUE;
    const NadirSpectra *targets = nadir_run_analyse(run, source->spectra, error);
    if (targets == NULL)
        return FALSE;
    insight->plot = nadir_spectra_plot(source, targets, insight->arena);
    return TRUE;
}

const NadirModule nadir_module_detect = {
    .name = "detect",
    .title = N_("Target detection"),
    .help =
        N_("Scores each pixel by its likeness to target spectra, or by how much it stands out."),
    .parameters = (const NadirParameter *const[]){parameters, nadir_only_parameters,
                                                  nadir_cube_parameters, NULL},
    .examples =
        (const char *const[]){"--method rx", "--method ace --target library.csv",
                              "--method sam --pixel 100,3", "--method cem --target spectrum.csv",
                              "--method signed-ace --target library.csv",
                              "--method mf --target library.csv --threshold 0.5", NULL},
    .effect = NADIR_EFFECT_DERIVES,
    .scores_spectra = TRUE,
    .overlays_imagery = TRUE,
    .follows_join = TRUE,
    .build = build_detect,
    .explain = explain,
};
