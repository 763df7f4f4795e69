/* Abundances by the linear mixing model. */
#include "engine/analysis.h"
#include "engine/sweep.h"
#include "modules/unmix/unmix-maths.h"
#include "spectra/endmembers.h"
#include "spectra/moments.h"
#include "spectra/references.h"

typedef struct {
    NadirSpectraSource source;
    const NadirNode *mixture;
} Detail;

static const NadirParameter parameters[] = {
    {"method", N_("Method"),
     N_("ls is free, nnls is never negative, fcls also sums to 1, and scaled ignores shading"),
     .type = NADIR_PARAMETER_CHOICE, .fallback = "fcls",
     .choices = (const NadirChoice[]){{"ls", N_("Least squares")},
                                      {"nnls", N_("Non-negative")},
                                      {"fcls", N_("Fully constrained")},
                                      {"scaled", N_("Scaled")},
                                      {0}}},
    {"endmembers", N_("Endmembers"),
     N_("The spectra to mix; without them, targets are searched for"), NADIR_LIBRARY_PARAMETER},
    {"search", N_("Search"), N_("The method of the search for targets"),
     .type = NADIR_PARAMETER_CHOICE, .fallback = "gs", .choices = nadir_search_choices},
    {0},
};

static void copy_spectra(NadirMixture *mixture, const NadirSpectra *spectra)
{
    for (int i = 0; i < mixture->count; i++) {
        const float *values = nadir_spectra_at(spectra, i);
        double peak = 0;
        for (int band = 0; mixture->method == NADIR_UNMIX_SCALED && band < mixture->band_count;
             band++)
            peak = MAX(peak, values[band]);
        for (int band = 0; band < mixture->band_count; band++)
            nadir_mixture_spectrum(mixture, i)[band] = values[band] / (peak > 0 ? peak : 1);
    }
}

/* Of spectra that depend on each other, `ls` then gives the smallest abundances that fit. */
static gboolean invert_gram(NadirMixture *mixture, GError **error)
{
    int count = mixture->count;
    g_autofree double *vectors =
        g_memdup2(nadir_mixture_gram(mixture, 0), sizeof(double) * count * count);
    g_autofree double *values = g_new(double, count);
    if (!nadir_decompose(vectors, count, values, error))
        return FALSE;
    for (int i = 0; i < count && values[i] > 1e-13 * values[0]; i++) {
        const double *vector = vectors + (ptrdiff_t)i * count;
        for (int row = 0; row < count; row++)
            for (int column = 0; column < count; column++)
                nadir_mixture_inverse(mixture, row)[column] +=
                    vector[row] / values[i] * vector[column];
    }
    return TRUE;
}

static GBytes *make_mixture(const NadirNode *node, NadirRun *run, GError **error)
{
    const NadirSpectra *spectra = nadir_run_result_of(run, node->analysis);
    int count = spectra->count, bands = spectra->band_count;
    NadirMixture shape = {*(const NadirUnmixMethod *)node->settings, count, bands,
                          MIN(count, bands + 1)};
    g_autofree NadirMixture *mixture = g_malloc0(nadir_mixture_size(&shape));
    *mixture = shape;
    copy_spectra(mixture, spectra);
    for (int row = 0; row < count; row++) {
        for (int column = 0; column < count; column++)
            nadir_mixture_gram(mixture, row)[column] =
                nadir_dot(nadir_mixture_spectrum(mixture, row),
                          nadir_mixture_spectrum(mixture, column), bands);
        mixture->mean_squares += nadir_mixture_gram(mixture, row)[row] / count;
    }
    if (shape.method == NADIR_UNMIX_LS && !invert_gram(mixture, error))
        return NULL;
    return g_bytes_new_take(g_steal_pointer(&mixture), nadir_mixture_size(&shape));
}

static gboolean searches(const NadirStep *step)
{
    return nadir_step_get(step, "endmembers") == NULL;
}

static gboolean choose_spectra(const NadirBuild *build, const NadirImage *input,
                               NadirSpectraSource *source, GError **error)
{
    if (!searches(build->step))
        return nadir_build_references(build, input, "endmembers",
                                      nadir_build_choice(build, "method") == NADIR_UNMIX_SCALED,
                                      source, error);
    const NadirCube *cube = nadir_cube_new(build, input, NADIR_CUBE_REFLECTANCE, NULL, error);
    return cube != NULL &&
           nadir_build_targets(build, cube, nadir_build_choice(build, "search"), source, error);
}

static const Detail *prepare(const NadirBuild *build, const NadirImage *input, GError **error)
{
    static const NadirOperation mixture = {.name = "mixture", .analyse = make_mixture};
    Detail *detail = nadir_arena_alloc(build->arena, Detail, 1);
    if (!choose_spectra(build, input, &detail->source, error))
        return NULL;

    NadirUnmixMethod method = nadir_build_choice(build, "method");
    int count = detail->source.count, bands = detail->source.cube->band_count;
    if (count > bands + (method == NADIR_UNMIX_FCLS))
        nadir_build_note(build,
                         _("%d spectra in %d bands can give a pixel in several ways, so the "
                           "abundances are not unique."),
                         count, bands);
    detail->mixture = nadir_node_new(build->arena, &(NadirNode){.operation = &mixture,
                                                                .analysis = detail->source.spectra,
                                                                NADIR_SETTINGS(method)});
    return detail;
}

static const NadirImage *build_unmix(NadirBuild *build, const NadirImage *input, GError **error)
{
    static const NadirOperation unmix = {.name = "unmix"};
    const Detail *detail =
        build->exact != NULL ? build->exact->detail : prepare(build, input, error);
    if (detail == NULL)
        return NULL;
    build->detail = detail;

    int count = detail->source.count;
    g_autofree const char **names = g_new(const char *, count + 1);
    memcpy(names, detail->source.names, sizeof *names * count);
    names[count] = "rmse";
    const NadirCube *cube = nadir_cube_for_build(build, input, detail->source.cube);
    NadirNode node = {.operation = &unmix,
                      .inputs = cube->signals,
                      .input_count = cube->band_count,
                      .analysis = detail->mixture,
                      .encoding = NADIR_VALUES,
                      .output_count = count + 1};
    return nadir_outputs_image(build, input, nadir_build_node(build, node).node, names);
}

/* Judged on three squares along the diagonal. */
static gboolean check_fit(const NadirStage *stage, NadirRun *run, GError **error)
{
    const int side = 48;
    const double poorest = 0.2; /* of the spectra's own RMS */
    const NadirCube *cube = ((const Detail *)stage->detail)->source.cube;
    const NadirGrid *grid = &stage->output->grid;
    g_autofree NadirSignal *signals =
        g_memdup2(cube->signals, (cube->band_count + 1) * sizeof *signals);
    signals[cube->band_count] = stage->output->signals[stage->output->band_count - 1];
    double errors = 0, squares = 0;
    for (int i = 1; i <= 3; i++) {
        NadirRect area =
            nadir_rect_intersect((NadirRect){grid->width * i / 4 - side / 2,
                                             grid->height * i / 4 - side / 2, side, side},
                                 nadir_grid_bounds(grid));
        g_autofree float *values =
            nadir_read_values(run, signals, cube->band_count + 1, area, error);
        size_t pixels = (size_t)area.width * area.height;
        if (values == NULL)
            return FALSE;
        for (size_t at = 0; at < pixels * cube->band_count; at++) {
            double rmse = values[pixels * cube->band_count + at % pixels];
            errors += isfinite(rmse) ? rmse * rmse : 0;
            squares += isfinite(rmse) ? (double)values[at] * values[at] : 0;
        }
    }
    if (errors > poorest * poorest * squares)
        nadir_notes_add(stage->notes,
                        _("The fit is poor: its error is %.0f %% of the spectra. A material may be "
                          "missing, or the endmembers may be on another scale than the scene."),
                        100 * sqrt(errors / squares));
    return TRUE;
}

static gboolean report(const NadirStage *stage, NadirRun *run, JsonObject *result, GError **error)
{
    const NadirSpectraSource *source = &((const Detail *)stage->detail)->source;
    if (!searches(stage->step))
        return check_fit(stage, run, error);
    const NadirSpectra *targets = nadir_source_spectra(source, run, stage->notes, error);
    if (targets != NULL)
        json_object_set_array_member(result, "targets", nadir_targets_json(source->cube, targets));
    return targets != NULL;
}

static gboolean explain(const NadirStage *stage, NadirRun *run, NadirInsight *insight,
                        GError **error)
{
    const NadirSpectraSource *source = &((const Detail *)stage->detail)->source;
    const NadirSpectra *spectra = nadir_run_analyse(run, source->spectra, error);
    if (spectra == NULL)
        return FALSE;
    if (searches(stage->step))
        nadir_explain_count(source, spectra, insight);
    insight->plot = nadir_spectra_plot(source, spectra, insight->arena);
    return TRUE;
}

const NadirModule nadir_module_unmix = {
    .name = "unmix",
    .title = N_("Unmix"),
    .help =
        N_("Gives the abundance of each material in every pixel, and then the error of the fit."),
    .parameters = (const NadirParameter *const[]){parameters, nadir_search_parameters,
                                                  nadir_cube_parameters, NULL},
    .examples = (const char *const[]){"--count 3", "--method scaled --endmembers library.csv",
                                      "--method ls --search osp --count 2", NULL},
    .effect = NADIR_EFFECT_DERIVES,
    .build = build_unmix,
    .report = report,
    .explain = explain,
};
