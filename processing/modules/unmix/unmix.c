/* Abundances by the linear mixing model. */
#include "base/json.h"
#include "engine/analysis.h"
#include "methods/spectra/materials.h"
#include "methods/spectra/mixture.h"
#include "methods/spectra/strongest.h"
#include "methods/spectra/weights.h"
#include "methods/statistics/regression.h"

typedef struct {
    NadirSpectraSource source;
    NadirSignal rmse;
} Detail;

static const NadirParameter parameters[] = {
    {"method", N_("Method"),
     N_("ls is unconstrained, nnls is non-negative, fcls also sums to 1, and scaled ignores "
        "shading"),
     .type = NADIR_PARAMETER_CHOICE, .default_value = "scaled",
     .choices = (const NadirChoice[]){{"ls", N_("Least squares")},
                                      {"nnls", N_("Non-negative")},
                                      {"fcls", N_("Fully constrained")},
                                      {"scaled", N_("Scaled")},
                                      {0}}},
    {"output", N_("Output"), N_("Every abundance, or a map of the largest"),
     .type = NADIR_PARAMETER_CHOICE, .default_value = "abundances",
     .choices = (const NadirChoice[]){{"abundances", N_("Abundances")},
                                      {"largest", N_("Dominant endmember")},
                                      {0}}},
    {"endmembers", N_("Endmembers"),
     N_("The spectra to mix, from a library or a table of targets; without them, targets are "
        "searched for"),
     NADIR_LIBRARY_PARAMETER},
    {"search", N_("Endmember extraction"), N_("The algorithm that finds the endmembers"),
     .type = NADIR_PARAMETER_CHOICE, .default_value = "nfindr", .choices = nadir_search_choices,
     .unless = "endmembers"},
    {NADIR_PURIFY_PARAMETER, .default_value = "yes", .unless = "endmembers"},
    {0},
};

static gboolean searches(const NadirStep *step)
{
    return nadir_step_get(step, "endmembers") == NULL;
}

static gboolean choose_spectra(const NadirBuild *build, const NadirImage *input,
                               NadirSpectraSource *source, GError **error)
{
    const NadirUnmixMethod method = nadir_build_choice(build, "method");
    gboolean is_built;
    if (searches(build->step))
        is_built =
            nadir_build_materials(build, input, nadir_build_choice(build, "search"), source, error);
    else
        is_built = nadir_build_references(build, input, "endmembers", method == NADIR_UNMIX_SCALED,
                                          source, error);
    if (!is_built)
        return FALSE;
    if (source->count > source->cube->band_count + (method == NADIR_UNMIX_FCLS))
        nadir_build_note(build,
                         _("%d spectra in %d bands can give a pixel in several ways, so the "
                           "abundances are not unique."),
                         source->count, source->cube->band_count);
    return TRUE;
}

static const NadirImage *build_unmix(NadirBuild *build, const NadirImage *input, GError **error)
{
    Detail *detail = nadir_arena_alloc(build->arena, Detail, 1);
    if (build->exact != NULL)
        *detail = *(const Detail *)build->exact->detail;
    else if (!choose_spectra(build, input, &detail->source, error))
        return NULL;
    build->detail = detail;

    const int count = detail->source.count;
    g_autofree const char **names = g_new(const char *, count + 1);
    memcpy(names, detail->source.names, sizeof *names * count);
    names[count] = "rmse";
    const NadirNode *node = nadir_unmix_node(
        build->arena, nadir_cube_for_build(build, input, detail->source.cube),
        detail->source.spectra, count, nadir_build_choice(build, "method"), build->position);
    detail->rmse = nadir_node_output(node, count);
    const NadirImage *abundances = nadir_outputs_image(build, input, node, names, TRUE);
    return nadir_build_choice(build, "output")
               ? nadir_build_strongest(build, abundances, count,
                                       (NadirScoreRanking){.sign = 1, .min_score = -INFINITY},
                                       error)
               : abundances;
}

/* Over an even sample: the RMS error as a share of the spectra's, and the share of the pixels whose
 * own error is large. */
typedef struct {
    double error, poor_share;
} Fit;

static const double max_relative_error = 0.2, max_poor_share = 0.1;

static gboolean measure_fit(const NadirStage *stage, NadirRun *run, Fit *fit, GError **error)
{
    const Detail *detail = stage->detail;
    const NadirCube *cube = detail->source.cube;
    size_t length;
    g_autofree float *values = nadir_sample_evenly(
        run, (NadirSignal[]){detail->rmse, cube->signals[cube->band_count]}, 2,
        (NadirSampling){
            .area = nadir_grid_bounds(&stage->output->grid), .max_pixels = 1 << 14, .side = 32},
        &length, error);
    if (values == NULL)
        return FALSE;
    double errors = 0;
    double squares = 0;
    double poor_pixels = 0;
    double count = 0;
    for (size_t i = 0; i < length; i++) {
        const double own = pow(values[i], 2) * cube->band_count;
        const double energy = values[length + i];
        if (!(energy > 0 && isfinite(own)))
            continue;
        errors += own;
        squares += energy;
        poor_pixels += own > max_relative_error * max_relative_error * energy;
        count++;
    }
    *fit = (Fit){.error = sqrt(errors / squares), .poor_share = poor_pixels / count};
    if (fit->error > max_relative_error)
        nadir_stage_note(
            stage,
            _("The fit is poor: its error is %.0f %% of the spectra. A material may be "
              "missing, or the endmembers may be on another scale than the scene."),
            100 * fit->error);
    else if (fit->poor_share > max_poor_share)
        nadir_stage_note(stage,
                         _("The fit is poor in %.0f %% of the pixels. A material may be missing: "
                           "the band “rmse” shows where."),
                         100 * fit->poor_share);
    return TRUE;
}

static gboolean report(const NadirStage *stage, NadirRun *run, JsonObject *result, GError **error)
{
    Fit fit;

    if (!measure_fit(stage, run, &fit, error))
        return FALSE;
    nadir_json_set_number(result, "relative_error", fit.error);
    return !searches(stage->step) ||
           nadir_report_materials(stage, &((const Detail *)stage->detail)->source, run, result,
                                  error);
}

static gboolean explain(const NadirStage *stage, NadirRun *run, NadirInsight *insight,
                        GError **error)
{
    NadirSpectraSource source = ((const Detail *)stage->detail)->source;
    const NadirSpectra *spectra = nadir_run_analyse(run, source.spectra, error);
    Fit fit;
    if (spectra == NULL || !measure_fit(stage, run, &fit, error) ||
        (searches(stage->step) && !nadir_explain_materials(stage, &source, run, insight, error)))
        return FALSE;
    const char *sentence = nadir_arena_printf(
        insight->arena, _("The error is %.1f %% of the spectra"), 100 * fit.error);
    insight->summary = insight->summary != NULL ? nadir_arena_printf(insight->arena, "%s\n%s",
                                                                     insight->summary, sentence)
                                                : sentence;
    if (!searches(stage->step))
        insight->plot = nadir_spectra_plot(&source, spectra, insight->arena);
    return TRUE;
}

const NadirModule nadir_module_unmix = {
    .name = "unmix",
    .title = N_("Spectral unmixing"),
    .help =
        N_("Gives the abundance of each endmember in every pixel, and then the error of the fit."),
    .parameters =
        (const NadirParameter *const[]){parameters, nadir_search_parameters,
                                        nadir_material_parameters, nadir_range_parameters,
                                        nadir_only_parameters, nadir_cube_parameters, NULL},
    .examples = (const char *const[]){"--count 3 --method fcls --search gs --purify no",
                                      "--method scaled --endmembers library.csv --output largest",
                                      "--method ls --search osp --count 2", NULL},
    .effect = NADIR_EFFECT_DERIVES,
    .family = "materials",
    .scores_spectra = TRUE,
    .overlays_imagery = TRUE,
    .follows_join = TRUE,
    .build = build_unmix,
    .report = report,
    .explain = explain,
    .has_points = TRUE,
};
