/* The minimum noise fraction of Green and others 1988: principal components after the noise has
 * been made white. The noise is half the covariance of the differences between diagonal neighbours.
 */
#include "engine/analysis.h"
#include "methods/spectra/components.h"

static const NadirParameter parameters[] = {
    {"components", N_("Components"),
     N_("How many to keep, in order of falling signal-to-noise ratio"),
     .type = NADIR_PARAMETER_INTEGER, .default_value = "3", .range = {1, NADIR_MAX_BANDS},
     .slider = {1, 30}},
    {0},
};

/* The scene's covariance along the noise's axes, each of which is scaled to a noise of 1. */
static double *whiten_covariance(const NadirAxes *scene, const NadirAxes *noise)
{
    const ptrdiff_t side = noise->rank;
    double *matrix = g_new0(double, side *side);
    g_autofree double *along = g_new(double, side);
    for (int axis = 0; axis < scene->rank; axis++) {
        for (int i = 0; i < side; i++)
            along[i] =
                nadir_dot(nadir_axes_at(scene, axis), nadir_axes_at(noise, i), scene->band_count) *
                sqrt(2 * nadir_axes_variances(scene)[axis] / nadir_axes_variances(noise)[i]);
        for (ptrdiff_t row = 0; row < side; row++)
            for (ptrdiff_t column = 0; column <= row; column++)
                matrix[row * side + column] += along[row] * along[column];
    }
    return matrix;
}

/* The sign of an eigenvector is arbitrary, so this settles it. */
static void make_largest_loading_positive(double *axis, int bands)
{
    double largest = 0;
    for (int band = 0; band < bands; band++)
        if (fabs(axis[band]) > fabs(largest))
            largest = axis[band];
    if (largest >= 0)
        return;
    for (int band = 0; band < bands; band++)
        axis[band] = -axis[band];
}

/* Gives NadirAxes whose variances are in units of the noise. Each has its largest loading positive.
 */
static GBytes *find_axes(const NadirNode *node, NadirRun *run, GError **error)
{
    const NadirAxes *scene = nadir_run_result_of(run, node->analysis);
    const NadirAxes *noise = nadir_run_analyse(run, node->inputs->node, error);
    if (noise == NULL)
        return NULL;
    if (noise->rank == 0) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                    _("Neighbouring pixels do not differ, so the noise cannot be told."));
        return NULL;
    }
    const int bands = scene->band_count;
    const size_t size = sizeof(NadirAxes) + sizeof(double) * bands * (bands + 2);
    g_autofree NadirAxes *axes = g_malloc0(size);
    memcpy(axes, scene, sizeof *axes + sizeof(double) * bands);
    axes->rank = noise->rank;
    g_autofree double *vectors = whiten_covariance(scene, noise);
    if (!nadir_decompose(vectors, axes->rank, nadir_axes_variances(axes), error))
        return NULL;
    for (int component = 0; component < axes->rank; component++) {
        double *axis = nadir_axes_at(axes, component);

        for (int i = 0; i < axes->rank; i++) {
            const double weight =
                vectors[component * axes->rank + i] * sqrt(2 / nadir_axes_variances(noise)[i]);
            for (int band = 0; band < bands; band++)
                axis[band] += weight * nadir_axes_at(noise, i)[band];
        }
        make_largest_loading_positive(axis, bands);
    }
    return g_bytes_new_take(g_steal_pointer(&axes), size);
}

static gboolean prepare(const NadirBuild *build, const NadirImage *input, NadirComponents *detail,
                        GError **error)
{
    static const NadirOperation operation = {.name = "mnf", .analyse = find_axes};
    if (MIN(input->grid.width, input->grid.height) < 2)
        return nadir_fail(error, NADIR_ERROR_SCENE,
                          _("Neighbouring pixels do not differ, so the noise cannot be told."));
    const NadirCube *cube = nadir_cube_new(build, input, NADIR_CUBE_AS_IS, NULL, error);
    if (cube == NULL)
        return FALSE;
    const NadirShiftAxes axes = nadir_shift_axes_nodes(build->arena, cube, build->position);
    const NadirSignal noise = {.node = axes.differences};
    NadirNode node = {
        .operation = &operation, .inputs = &noise, .input_count = 1, .analysis = axes.pixels};
    *detail = nadir_build_components(build, cube, nadir_build_node(build, node).node);
    return TRUE;
}

static const NadirImage *build_mnf(NadirBuild *build, const NadirImage *input, GError **error)
{
    NadirComponents *detail = nadir_arena_alloc(build->arena, NadirComponents, 1);
    if (build->exact != NULL)
        *detail = *(const NadirComponents *)build->exact->detail;
    else if (!prepare(build, input, detail, error))
        return NULL;
    build->detail = detail;
    return nadir_components_image(build, input, detail, "MNF");
}

static gboolean explain(const NadirStage *stage, NadirRun *run, NadirInsight *insight,
                        GError **error)
{
    const NadirComponents *detail = stage->detail;
    const NadirAxes *axes = nadir_run_analyse(run, detail->axes, error);
    if (axes == NULL)
        return FALSE;
    const int count = MIN(MAX((int)parameters->slider.maximum, detail->count), axes->band_count);
    double *numbers = nadir_arena_alloc(insight->arena, double, count);
    for (int i = 0; i < count; i++)
        numbers[i] = i + 1;
    const NadirCurve curve = {
        .name = NULL,
        .x = numbers,
        .y = nadir_arena_copy(insight->arena, nadir_axes_variances(axes), count * sizeof(double)),
        .count = count};
    insight->plot = (NadirPlot){.x_title = _("Components"),
                                .y_title = _("Variance, where the noise has 1"),
                                .curves = nadir_arena_copy(insight->arena, &curve, sizeof curve),
                                .curve_count = 1,
                                .marked_x = &numbers[detail->count - 1]};
    return TRUE;
}

const NadirModule nadir_module_mnf = {
    .name = "mnf",
    .title = N_("Minimum noise fraction"),
    .help = N_("Transforms the bands into uncorrelated components, ordered by signal-to-noise "
               "ratio (MNF)."),
    .parameters = (const NadirParameter *const[]){parameters, nadir_cube_parameters, NULL},
    .examples = (const char *const[]){"--components 3", NULL},
    .effect = NADIR_EFFECT_DERIVES,
    .follows_join = TRUE,
    .build = build_mnf,
    .report = nadir_components_report,
    .explain = explain,
};
