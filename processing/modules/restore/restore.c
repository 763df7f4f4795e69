/* The iterative form of a two-dimensional IIR filter, after Popov, Soifer, Tarakanov and Fursov. */
#include "methods/filters/filter.h"
#include "modules/restore/restore-maths.h"

enum {
    FREQUENCY_STEPS = 32 /* up to half a cycle per pixel, in the search for extreme gains */
};

static const char *const stencil_items[] = {N_("Centre"), N_("Edge"), N_("Corner"), NULL};

static const NadirParameter parameters[] = {
    {"a", N_("Numerator A"), N_("The centre, edge and corner of the 3 × 3 stencil of the input"),
     .type = NADIR_PARAMETER_NUMBERS, .items = stencil_items, .default_value = "35.2857,-1.2,0.27",
     .range = {-1e9, 1e9}, .slider = {-10, 50}, .digits = 4, .section = N_("Stencils")},
    {"b", N_("Denominator B"), N_("The centre, edge and corner of the 3 × 3 stencil of the output"),
     .type = NADIR_PARAMETER_NUMBERS, .items = stencil_items, .default_value = "1,1.2,0.27",
     .range = {-1e9, 1e9}, .slider = {-5, 10}, .digits = 4, .section = N_("Stencils")},
    {"lambda", N_("Step size λ"), N_("How far each iteration moves"),
     .type = NADIR_PARAMETER_NUMBER, .default_value = "0.01", .range = {1e-12, 1e6},
     .slider = {0.001, 0.25}, .logarithmic = TRUE, .digits = 4},
    {"iterations", N_("Iterations"), N_("How often the step is repeated"),
     .type = NADIR_PARAMETER_INTEGER, .default_value = "10", .range = {1, 1000}, .slider = {1, 50}},
    {"normalize", N_("Normalise"),
     N_("Divides by the gain at zero frequency, so that flat areas keep their value"),
     .type = NADIR_PARAMETER_CHOICE, .default_value = "yes",
     .choices = (const NadirChoice[]){{"yes", N_("Yes")}, {"no", N_("No")}, {0}}},
    {0},
};

typedef struct {
    double a[3], b[3]; /* centre, edge, corner */
    double lambda;
    int iterations;
    double scale; /* of the result */

    /* Over all frequencies, before scaling: */
    double min_gain, max_gain;
    gboolean converges;
} Filter;

static double stencil_response(const double stencil[3], double across, double down)
{
    double x = 2 * cos(2 * G_PI * across);
    double y = 2 * cos(2 * G_PI * down);
    return stencil[0] + stencil[1] * (x + y) + stencil[2] * x * y;
}

/* λA (1 + r + … + r^(N-1)) with r = 1 - λB. */
static double gain(const Filter *filter, double across, double down)
{
    double step = filter->lambda * stencil_response(filter->b, across, down);
    double series =
        fabs(step) < 1e-9 ? filter->iterations : (1 - pow(1 - step, filter->iterations)) / step;
    return filter->lambda * stencil_response(filter->a, across, down) * series;
}

static void find_gain_range(Filter *filter)
{
    filter->min_gain = INFINITY;
    filter->converges = TRUE;
    for (int u = 0; u <= FREQUENCY_STEPS; u++) {
        for (int v = 0; v <= u; v++) {
            double across = 0.5 * u / FREQUENCY_STEPS;
            double down = 0.5 * v / FREQUENCY_STEPS;
            double step = filter->lambda * stencil_response(filter->b, across, down);
            double size = fabs(gain(filter, across, down));
            filter->min_gain = fmin(filter->min_gain, size);
            filter->max_gain = fmax(filter->max_gain, size);
            filter->converges = filter->converges && step > 0 && step < 2;
        }
    }
}

static gboolean design_filter(const NadirBuild *build, Filter *filter, GError **error)
{
    *filter = (Filter){.lambda = nadir_build_number(build, "lambda"),
                       .iterations = (int)nadir_build_number(build, "iterations"),
                       .scale = 1};
    memcpy(filter->a, nadir_step_get(build->step, "a")->numbers, sizeof filter->a);
    memcpy(filter->b, nadir_step_get(build->step, "b")->numbers, sizeof filter->b);
    find_gain_range(filter);
    if (filter->max_gain > 1e30)
        return nadir_fail(error, NADIR_ERROR_USAGE,
                          _("The iteration diverges, to a gain beyond 1e30. Lower --lambda or "
                            "--iterations."));

    if (nadir_build_choice(build, "normalize") == 0) {
        double flat = gain(filter, 0, 0);
        if (fabs(flat) <= 1e-12 * filter->max_gain)
            return nadir_fail(error, NADIR_ERROR_USAGE,
                              _("The gain at zero frequency vanishes beside the highest, %.4g, so "
                                "the result cannot be normalized. Use --normalize no, or fewer "
                                "--iterations."),
                              filter->max_gain);
        filter->scale = 1 / flat;
    }

    if (filter->max_gain > 10 * filter->min_gain)
        nadir_build_note(build,
                         filter->converges
                             ? _("The highest gain of restore, %.4g, is more than ten times the "
                                 "lowest, %.4g.")
                             : _("The highest gain of restore, %.4g, is more than ten times the "
                                 "lowest, %.4g. The iteration diverges, and amplifies noise: lower "
                                 "--iterations or --lambda."),
                         filter->max_gain, filter->min_gain);
    return TRUE;
}

/* On a coarser grid the neighbours weigh less, which keeps the response at low frequencies. */
static NadirStencil scale_stencil(const double stencil[3], double factor, double identity,
                                  int level)
{
    double edge = ldexp(stencil[1], -2 * level);
    double corner = ldexp(stencil[2], -2 * level);
    double centre = stencil[0] + 4 * (stencil[1] - edge + stencil[2] - corner);
    return (NadirStencil){.centre = (float)(identity + factor * centre),
                          .edge = (float)(factor * edge),
                          .corner = (float)(factor * corner)};
}

static const NadirImage *build_restore(NadirBuild *build, const NadirImage *input, GError **error)
{
    static const NadirOperation operation = {.name = "restore", .takes_tiled_planes = TRUE};
    Filter *filter = nadir_arena_alloc(build->arena, Filter, 1);
    if (!design_filter(build, filter, error))
        return NULL;
    build->detail = filter;

    /* The Nth power of a stencil is a polynomial of degree 6√N in it, to within 3e-8 of its highest
     * gain. So what lies deeper in a gap does not count. */
    int iterations = filter->iterations;
    NadirRestoration settings = {
        .drive = scale_stencil(filter->a, filter->lambda * filter->scale, 0, build->level),
        .feedback = scale_stencil(filter->b, -filter->lambda, 1, build->level),
        .reach = {iterations, MIN(iterations, (int)ceil(6 * sqrt(iterations)))}};
    return nadir_filter_bands(build, input,
                              (NadirNode){.operation = &operation, NADIR_SETTINGS(settings)},
                              settings.reach, error);
}

static gboolean report(const NadirStage *stage, NadirRun *run, JsonObject *result, GError **error)
{
    const Filter *filter = stage->detail;
    json_object_set_double_member(result, "zero_frequency_gain", gain(filter, 0, 0));
    json_object_set_double_member(result, "highest_frequency_gain", gain(filter, 0.5, 0.5));
    json_object_set_boolean_member(result, "converges", filter->converges);
    return TRUE;
}

static double response(const void *data, double across, double down)
{
    const Filter *filter = data;
    return gain(filter, across, down) * filter->scale;
}

static gboolean explain(const NadirStage *stage, NadirRun *run, NadirInsight *insight,
                        GError **error)
{
    const Filter *filter = stage->detail;
    insight->summary =
        nadir_arena_printf(insight->arena, _("Gain %.3g on flat areas, %.3g on the finest detail"),
                           response(filter, 0, 0), response(filter, 0.5, 0.5));
    nadir_insight_plot_response(insight, response, filter);
    return TRUE;
}

const NadirModule nadir_module_restore = {
    .name = "restore",
    .title = N_("Iterative restoration"),
    .help = N_("Sharpens with the filter A/B, by repeating y ← y + λ (A∗x − B∗y) from y = 0."),
    .parameters = (const NadirParameter *const[]){parameters, NULL},
    .examples =
        (const char *const[]){"--iterations 2",
                              "--a 1,0,0 --b 0.6,0.1,0 --lambda 1 --iterations 6 --normalize no",
                              NULL},
    .is_per_band = TRUE,
    .build = build_restore,
    .report = report,
    .explain = explain,
};
