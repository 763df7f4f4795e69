#include "methods/spectra/moments.h"

#include "base/lapack.h"
#include "engine/analysis.h"

enum {
    MAX_BANDS = 1024
};

/* Variances below this share of the mean x·x are lost in the rounding of floats. */
static const double min_variance = 1e-13;

typedef struct {
    double *sums;
    size_t count;
} Total;

static void merge(void *data, const void *partial)
{
    const Total *total = data;
    const double *more = partial;
    for (size_t i = 0; i < total->count; i++)
        total->sums[i] += more[i];
}

static GBytes *sum_moments(const NadirNode *node, NadirRun *run, GError **error)
{
    const NadirMomentSettings *settings = node->settings;
    if (settings->shape.first_row == 0 && settings->shape.side - 1 > MAX_BANDS) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                    _("A covariance takes at most %d bands. Leave some out with --exclude."),
                    MAX_BANDS);
        return NULL;
    }
    const size_t count = nadir_moment_partial_count(*settings);
    NadirReduction reduction = {.kernel = "moments",
                                .settings = settings,
                                .partial_size = sizeof(double) * count,
                                .merge = merge};
    const size_t size = sizeof(NadirMomentShape) + reduction.partial_size;
    g_autofree NadirMomentShape *result = g_malloc0(size);
    *result = settings->shape;
    Total total = {.sums = (double *)(result + 1), .count = count};
    if (!nadir_reduce(run, node, &reduction, nadir_node_bounds(node), &total, error))
        return NULL;
    return g_bytes_new_take(g_steal_pointer(&result), size);
}

const NadirNode *nadir_moments_node(NadirArena *arena, const NadirSignal *signals, int count,
                                    int first_row, int step)
{
    static const NadirOperation operation = {.name = "moments", .analyse = sum_moments};
    NadirMomentSettings settings = {.shape = {.side = count, .first_row = first_row}};
    return nadir_node_new(arena, &(NadirNode){.operation = &operation,
                                              .inputs = signals,
                                              .input_count = count,
                                              NADIR_SETTINGS(settings),
                                              .step = step});
}

gboolean nadir_decompose(double *matrix, int side, double *values, GError **error)
{
    /* LAPACK gives rising values, and reads our rows as its columns. */
    for (size_t i = 0; i < (size_t)side * side; i++)
        matrix[i] = -matrix[i];
    if (nadir_lapack()->dsyevd(LAPACK_COL_MAJOR, 'V', 'U', side, matrix, side, values) != 0)
        return nadir_fail(error, NADIR_ERROR_SCENE,
                          _("The spectra hold numbers too large to work with."));
    for (int row = 0; row < side; row++, matrix += side) {
        values[row] = -values[row];
        double largest = 0;
        for (int i = 0; i < side; i++)
            if (fabs(matrix[i]) > fabs(largest))
                largest = matrix[i];
        for (int i = 0; largest < 0 && i < side; i++)
            matrix[i] = -matrix[i];
    }
    return TRUE;
}

typedef struct {
    gboolean is_centred;
    gboolean uses_differences;
} AxesSettings;

static GBytes *find_axes(const NadirNode *node, NadirRun *run, GError **error)
{
    const NadirMomentShape *moments = nadir_run_result_of(run, node->analysis);
    const AxesSettings *settings = node->settings;
    gboolean is_centred = settings->is_centred;
    int top = settings->uses_differences ? moments->side : 0;
    int bands = moments->side - 1;
    double count = nadir_moment(moments, top + bands, bands);
    double mean_squares = 0;
    if (count == 0) {
        nadir_cube_fail_empty(node->source, run, error);
        return NULL;
    }

    size_t size = sizeof(NadirAxes) + sizeof(double) * bands * (bands + 2);
    g_autofree NadirAxes *axes = g_malloc0(size);
    *axes = (NadirAxes){.band_count = bands, .pixel_count = count};
    double *origin = nadir_axes_origin(axes);
    double *variances = nadir_axes_variances(axes);
    for (int row = 0; row < bands; row++) {
        origin[row] = is_centred ? nadir_moment(moments, top + bands, row) / count : 0;
        mean_squares += nadir_moment(moments, top + row, row) / count;
        for (int column = 0; column <= row; column++)
            nadir_axes_at(axes, row)[column] =
                (nadir_moment(moments, top + row, column) - count * origin[row] * origin[column]) /
                MAX(count - is_centred, 1);
    }
    if (!nadir_decompose(nadir_axes_at(axes, 0), bands, variances, error))
        return NULL;
    for (int i = 0; i < bands; i++) {
        if (variances[i] > min_variance * mean_squares)
            axes->rank++;
        else
            variances[i] = 0;
    }
    return g_bytes_new_take(g_steal_pointer(&axes), size);
}

static const NadirNode *make_axes_node(NadirArena *arena, const NadirCube *cube,
                                       const NadirNode *moments, AxesSettings settings)
{
    static const NadirOperation operation = {.name = "axes", .analyse = find_axes};
    return nadir_node_new(arena, &(NadirNode){.operation = &operation,
                                              .analysis = moments,
                                              NADIR_SETTINGS(settings),
                                              .source = (void *)cube});
}

const NadirNode *nadir_axes_node(NadirArena *arena, const NadirCube *cube, gboolean is_centred,
                                 int step)
{
    const NadirNode *moments =
        nadir_moments_node(arena, cube->signals, cube->band_count + 1, 0, step);
    return make_axes_node(arena, cube, moments, (AxesSettings){.is_centred = is_centred});
}

static NadirRect add_neighbours(const NadirNode *node, int input, NadirRect area)
{
    return (NadirRect){area.x, area.y, area.width + 1, area.height + 1};
}

NadirShiftAxes nadir_shift_axes_nodes(NadirArena *arena, const NadirCube *cube, int step)
{
    static const NadirOperation operation = {.name = "shift-moments",
                                             .input_area = add_neighbours,
                                             .analyse = sum_moments,
                                             .takes_tiled_planes = TRUE};
    NadirMomentSettings settings = {.shape.side = cube->band_count + 1, .has_differences = TRUE};
    const NadirNode *moments =
        nadir_node_new(arena, &(NadirNode){.operation = &operation,
                                           .inputs = cube->signals,
                                           .input_count = cube->band_count + 1,
                                           NADIR_SETTINGS(settings),
                                           .step = step});
    const AxesSettings of_pixels = {.is_centred = TRUE};
    const AxesSettings of_differences = {.is_centred = TRUE, .uses_differences = TRUE};
    return (NadirShiftAxes){.pixels = make_axes_node(arena, cube, moments, of_pixels),
                            .differences = make_axes_node(arena, cube, moments, of_differences)};
}

NadirWeights *nadir_axes_components(const NadirAxes *axes, int count)
{
    NadirWeights *weights = nadir_weights_new(NADIR_WEIGH_SUMS, axes->band_count, count);
    for (int band = 0; band < axes->band_count; band++) {
        nadir_weights_origin(weights)[band] = (float)nadir_axes_origin(axes)[band];
        for (int row = 0; row < count; row++)
            nadir_weights_row(weights, row)[band] = (float)nadir_axes_at(axes, row)[band];
    }
    return weights;
}
