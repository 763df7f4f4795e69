#include "methods/spectra/endmembers.h"

#include "engine/analysis.h"
#include "methods/spectra/moments.h"
#include "methods/spectra/search.h"

enum {
    MAX_TARGETS = NADIR_NO_CLASS - 1,
    MAX_AUTOMATIC = 50,
};

typedef struct {
    NadirSearchMethod method;
    int count; /* 0 for automatic */
    double false_alarm;
} Request;

const NadirChoice nadir_search_choices[] = {
    {"gs", N_("ATDCA-GS")}, {"osp", N_("ATDCA-OSP")}, {"nfindr", N_("N-FINDR")}, {0}};

const NadirParameter nadir_search_parameters[] = {
    {"count", N_("Targets"), N_("How many to find; auto estimates it, as a hint"),
     .type = NADIR_PARAMETER_INTEGER, .default_value = "6", .range = {1, MAX_TARGETS},
     .slider = {1, MAX_AUTOMATIC}, .may_be_automatic = TRUE},
    {"refine", N_("Refine"),
     N_("Replaces each spectrum by the mean of the pixels within this angle"),
     .type = NADIR_PARAMETER_NUMBER, .default_value = "0", .unit = "°", .range = {0, 90},
     .slider = {0, 15}, .digits = 1, .section = N_("Advanced")},
    {"false-alarm", N_("False-alarm rate"),
     N_("The probability that the automatic count takes noise for a material"),
     .type = NADIR_PARAMETER_NUMBER, .default_value = "0.0001", .range = {1e-12, 0.4},
     .slider = {1e-6, 0.1}, .logarithmic = TRUE, .digits = 6, .section = N_("Advanced")},
    {0},
};

/* The virtual dimensionality of Harsanyi, Farrand and Chang: a material makes an eigenvalue of the
 * correlation matrix larger than that of the covariance, and noise does not. Gives 0 on failure. */
static int estimate_count(const NadirNode *node, NadirRun *run, double false_alarm, GError **error)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    const NadirAxes *uncentred =
        nadir_run_analyse(run, nadir_axes_node(arena, node->source, FALSE, node->step), error);
    if (uncentred == NULL)
        return 0;
    const NadirAxes *centred =
        nadir_run_analyse(run, nadir_axes_node(arena, node->source, TRUE, node->step), error);
    if (centred == NULL)
        return 0;
    double pixels = uncentred->pixel_count;
    int count = 0;
    for (int i = 0; i < uncentred->rank; i++) {
        double correlation = nadir_axes_variances(uncentred)[i];
        double covariance = nadir_axes_variances(centred)[i] * (pixels - 1) / pixels;
        double deviation = hypot(correlation, covariance) * sqrt(2 / pixels);
        double p_value = erfc((correlation - covariance) / deviation / G_SQRT2) / 2;
        if (p_value < false_alarm)
            count++;
    }
    return CLAMP(count, 1, MAX_AUTOMATIC);
}

/* The sums over each target's neighbours are the moments of the bands with planes of 0 and 1. */
static GBytes *refine(const NadirNode *node, NadirRun *run, GError **error)
{
    const NadirSpectra *targets = nadir_run_result_of(run, node->analysis);
    double degrees = *(const double *)node->settings;
    g_autoptr(NadirArena) arena = nadir_arena_new();
    const NadirCube *cube = node->source;
    NadirWeights *weights = nadir_weights_of_directions(NADIR_WEIGH_WITHIN, targets);
    weights->min_cosine = (float)cos(degrees * G_PI / 180);
    const NadirNode *members =
        nadir_weigh_node(arena, cube->signals, cube->band_count,
                         nadir_constant_analysis(arena, nadir_weights_to_bytes(weights)),
                         targets->count, NADIR_VALUES, node->step);

    int bands = cube->band_count;
    int ones = bands + targets->count;
    const NadirSignal *signals = nadir_cube_with_outputs(cube, arena, members);
    const NadirMomentShape *moments = nadir_run_analyse(
        run, nadir_moments_node(arena, signals, ones + 1, bands, node->step), error);
    if (moments == NULL)
        return NULL;

    NadirSpectra *means = nadir_spectra_new(targets->count, bands);
    means->wanted = targets->wanted;
    for (int i = 0; i < targets->count; i++) {
        double count = nadir_moment(moments, ones, bands + i);
        nadir_spectra_pixels(means)[i] = nadir_spectra_pixels(targets)[i];
        for (int band = 0; band < bands; band++)
            nadir_spectra_at(means, i)[band] =
                count > 0 ? (float)(nadir_moment(moments, bands + i, band) / count)
                          : nadir_spectra_at(targets, i)[band];
    }
    return nadir_spectra_to_bytes(means);
}

static GBytes *search(const NadirNode *node, NadirRun *run, GError **error)
{
    const Request *request = node->settings;
    int count = request->count > 0 ? request->count
                                   : estimate_count(node, run, request->false_alarm, error);
    if (count == 0)
        return NULL;
    /* N-FINDR starts from the targets of OSP. */
    gboolean is_nfindr = request->method == NADIR_SEARCH_NFINDR;
    g_autofree NadirSpectra *targets =
        nadir_search_targets(run, node->source, is_nfindr ? NADIR_SEARCH_OSP : request->method,
                             count, node->step, error);
    if (targets == NULL)
        return NULL;
    if (is_nfindr && !nadir_enlarge_simplex(run, node->source, targets, node->step, error))
        return NULL;
    return nadir_spectra_to_bytes(g_steal_pointer(&targets));
}

void nadir_build_search(const NadirBuild *build, const NadirCube *cube, NadirSearchMethod method,
                        NadirSpectraSource *source)
{
    static const NadirOperation searching = {.name = "targets", .analyse = search};
    static const NadirOperation refining = {.name = "refine", .analyse = refine};

    double count = nadir_build_number(build, "count");
    double degrees = nadir_build_number(build, "refine");
    Request request = {.method = method};
    if (isnan(count))
        request.false_alarm = nadir_build_number(build, "false-alarm");
    else
        request.count = (int)count;
    NadirNode node = {.operation = &searching,
                      .inputs = cube->signals,
                      .input_count = cube->band_count + 1,
                      NADIR_SETTINGS(request),
                      .source = (void *)cube};
    *source = (NadirSpectraSource){
        .cube = cube,
        .spectra = nadir_build_node(build, node).node,
        .count = MIN(isnan(count) ? MAX_AUTOMATIC : (int)count, cube->band_count)};
    if (degrees > 0)
        source->spectra = nadir_build_node(build, (NadirNode){.operation = &refining,
                                                              .analysis = source->spectra,
                                                              NADIR_SETTINGS(degrees),
                                                              .source = (void *)cube})
                              .node;
}

static char *describe_shortfall(const NadirSpectra *targets)
{
    return g_strdup_printf(
        g_dngettext(GETTEXT_PACKAGE,
                    "The search stopped at %d target of %d: no independent direction is left.",
                    "The search stopped at %d targets of %d: no independent direction is left.",
                    targets->count),
        targets->count, targets->wanted);
}

const NadirSpectra *nadir_source_spectra(const NadirSpectraSource *source, NadirRun *run,
                                         GPtrArray *notes, GError **error)
{
    const NadirSpectra *spectra = nadir_run_analyse(run, source->spectra, error);
    if (spectra != NULL && spectra->count < spectra->wanted) {
        g_autofree char *note = describe_shortfall(spectra);
        nadir_notes_add(notes, "%s", note);
    }
    return spectra;
}

void nadir_explain_count(const NadirSpectraSource *source, const NadirSpectra *targets,
                         NadirInsight *insight)
{
    insight->summary =
        targets->count < targets->wanted
            ? nadir_arena_keep(insight->arena, describe_shortfall(targets), g_free)
            : nadir_arena_printf(insight->arena,
                                 g_dngettext(GETTEXT_PACKAGE, "%d target in %d bands",
                                             "%d targets in %d bands", targets->count),
                                 targets->count, targets->band_count);
    insight->parameter = "count";
    insight->slider_minimum = 1;
    insight->slider_maximum = MIN(source->cube->band_count, MAX_AUTOMATIC);
    insight->automatic_value = targets->wanted;
}
