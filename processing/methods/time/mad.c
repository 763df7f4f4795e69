#include "methods/time/mad.h"

#include "methods/spectra/moments.h"
#include "methods/statistics/quantile.h"
#include "methods/statistics/regression.h"

enum {
    MAX_SAMPLES = 160000,
    SIDE = 2 * NADIR_MAX_MAD_BANDS + 1, /* both dates' bands, and then 1 */
    CHUNK = 512,
    JOBS = 16,
};

typedef struct {
    int max_rounds, is_lenient;
} Settings;

typedef struct {
    NadirMad mad;
    int count;     /* of the valid samples */
    float *values; /* in chunks, band by band, minus the plain means */
    float damping; /* χ² is multiplied by it for the weights */
    double sums[JOBS][SIDE][SIDE];
} Fitting;

/* The first band of a sample. The others follow CHUNK floats apart. */
static float *sample_at(const Fitting *fitting, int index)
{
    const ptrdiff_t side = 2 * fitting->mad.band_count + 1;
    return fitting->values + (ptrdiff_t)(index / CHUNK) * CHUNK * side + index % CHUNK;
}

/* The p-value of a χ², by the finite series for whole degrees of freedom. */
static float chi_squared_tail(float squares, int freedom)
{
    const float half = fminf(0.5F * squares, 60);
    const float two_over_root_pi = 1.1283792F;
    float term = freedom % 2 ? two_over_root_pi * sqrtf(half) : 1;
    float sum = 0;
    for (int twice = 2 + freedom % 2; twice <= freedom; twice += 2) {
        sum += term;
        term *= 2 * half / (float)twice;
    }
    float tail = sum * expf(-half) + (freedom % 2 ? erfcf(sqrtf(half)) : 0);
    return tail > 1e-12F ? tail : 0;
}

static double dot_chunks(const float *a, const float *b)
{
    NadirVector sums[4] = {{0}};
    for (ptrdiff_t i = 0; i < CHUNK / NADIR_LANES; i += 4)
        for (ptrdiff_t j = 0; j < 4; j++)
            sums[j] += nadir_vector_load(a + (i + j) * NADIR_LANES) *
                       nadir_vector_load(b + (i + j) * NADIR_LANES);
    double sum = 0;
    for (int i = 0; i < 4 * NADIR_LANES; i++)
        sum += sums[i % 4][i / 4];
    return sum;
}

static void weigh_chunks(int job, gpointer data)
{
    Fitting *fitting = data;
    const NadirMad *mad = &fitting->mad;
    const ptrdiff_t side = 2 * mad->band_count + 1;
    memset(fitting->sums[job], 0, sizeof fitting->sums[job]);
    for (ptrdiff_t first = (ptrdiff_t)job * CHUNK; first < fitting->count;
         first += (ptrdiff_t)JOBS * CHUNK) {
        const float *values = fitting->values + first * side;
        float weights[CHUNK] = {0};
        float weighted[CHUNK];
        for (int i = 0; i < CHUNK; i += NADIR_LANES)
            nadir_vector_store(weights + i, nadir_mad_squares(mad, values + i, CHUNK));
        for (int i = 0; i < CHUNK; i++)
            weights[i] = mad->variate_count > 0
                             ? chi_squared_tail(fitting->damping * weights[i], mad->variate_count)
                             : 1;
        for (ptrdiff_t row = 0; row < side; row++) {
            for (int i = 0; i < CHUNK; i++)
                weighted[i] = weights[i] * values[row * CHUNK + i];
            for (ptrdiff_t column = 0; column <= row; column++)
                fitting->sums[job][row][column] += dot_chunks(weighted, values + column * CHUNK);
        }
    }
}

/* Left alone, the weights can gather on one even cover, such as a lake, and then all the land has
 * changed. So the median pixel's χ² counts as no more than a few times what it should be. */
static float find_damping(const Fitting *fitting)
{
    const NadirMad *mad = &fitting->mad;
    const int run = 16;
    const int stride = run * nadir_divide_up(MAX(fitting->count, 1), 8192);
    const double max_excess = 6;
    const double freedom = mad->variate_count;
    g_autofree float *squares = g_new(float, fitting->count + run);
    int count = 0;
    for (int first = 0; freedom > 0 && first + run <= fitting->count;
         first += stride, count += run) {
        const float *values = sample_at(fitting, first);
        for (int i = 0; i < run; i += NADIR_LANES)
            nadir_vector_store(squares + count + i, nadir_mad_squares(mad, values + i, CHUNK));
    }
    if (count == 0)
        return 1;
    const double expected_median =
        freedom * pow(1 - 2 / (9 * freedom), 3); /* Wilson and Hilferty */
    return (float)fmin(1, max_excess * expected_median / nadir_quantile_of(squares, count, 0.5));
}

typedef double Square[NADIR_MAX_MAD_BANDS][NADIR_MAX_MAD_BANDS];

/* Rows that make one date's bands independent and of variance 1. Gives their number, which leaves
 * out what is constant or follows from the rest. */
static int whiten(double covariance[SIDE][SIDE], int first, int count, Square rows)
{
    double matrix[sizeof(Square) / sizeof(double)] = {0};
    double values[NADIR_MAX_MAD_BANDS] = {0};
    double scales[NADIR_MAX_MAD_BANDS] = {0};
    for (int i = 0; i < count; i++)
        scales[i] =
            covariance[first + i][first + i] > 0 ? 1 / sqrt(covariance[first + i][first + i]) : 0;
    for (int i = 0; i < count * count; i++)
        matrix[i] = covariance[first + i / count][first + i % count] * scales[i / count] *
                    scales[i % count];
    int rank = 0;
    if (!nadir_decompose(matrix, count, values, NULL))
        return 0;
    for (; rank < count && values[rank] > 1e-5; rank++)
        for (int i = 0; i < count; i++)
            rows[rank][i] = matrix[rank * count + i] * scales[i] / sqrt(values[rank]);
    return rank;
}

/* Canonical correlation. It leaves `mad` as it is if the weighted pixels have none. */
static void correlate(double covariance[SIDE][SIDE], NadirMad *mad)
{
    const int count = mad->band_count;
    Square before = {{0}};
    Square after = {{0}};
    Square cross = {{0}};
    const int rows = whiten(covariance, 0, count, before);
    const int columns = whiten(covariance, count, count, after);
    double products[sizeof(Square) / sizeof(double)] = {0};
    double squares[NADIR_MAX_MAD_BANDS] = {0};
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < columns; column++)
            for (int i = 0; i < count; i++)
                for (int j = 0; j < count; j++)
                    cross[row][column] +=
                        before[row][i] * covariance[i][count + j] * after[column][j];
    for (int i = 0; i < rows * rows; i++)
        for (int j = 0; j < columns; j++)
            products[i] += cross[i / rows][j] * cross[i % rows][j];
    if (rows == 0 || columns == 0 || MIN(rows, columns) < mad->variate_count ||
        !nadir_decompose(products, rows, squares, NULL))
        return;
    mad->variate_count = MIN(rows, columns);
    for (int variate = 0; variate < mad->variate_count; variate++) {
        const double *axis = products + (ptrdiff_t)variate * rows;
        const double correlation = sqrt(CLAMP(squares[variate], 1e-12, 1 - 1e-6));
        double weights[2 * NADIR_MAX_MAD_BANDS] = {0};
        for (int band = 0; band < count; band++) {
            for (int i = 0; i < rows; i++) {
                weights[band] += axis[i] * before[i][band];
                for (int j = 0; j < columns; j++)
                    weights[count + band] -= axis[i] * cross[i][j] * after[j][band] / correlation;
            }
        }
        for (int band = 0; band < 2 * count; band++)
            mad->weights[variate][band] = (float)(weights[band] / sqrt(2 * (1 - correlation)));
        mad->correlations[variate] = correlation;
    }
}

/* Fits the variates to the weighted sums. Gives the largest change of a correlation. */
static double refit(Fitting *fitting)
{
    NadirMad *mad = &fitting->mad;
    NadirMad old = *mad;
    const int last = 2 * mad->band_count;
    double sums[SIDE][SIDE] = {{0}};
    double covariance[SIDE][SIDE] = {{0}};
    double moved = 0;
    for (int job = 0; job < JOBS; job++)
        for (int row = 0; row < SIDE; row++)
            for (int column = 0; column < SIDE; column++)
                sums[row][column] += fitting->sums[job][row][column];
    const double weight = sums[last][last];
    if (!(weight > 2 * last))
        return 0;
    for (int row = 0; row < last; row++)
        for (int column = 0; column <= row; column++)
            covariance[row][column] = covariance[column][row] =
                (sums[row][column] - sums[last][row] * sums[last][column] / weight) / weight;
    correlate(covariance, mad);
    for (int i = 0; i < mad->variate_count; i++)
        moved = fmax(moved, fabs(mad->correlations[i] - old.correlations[i]));
    for (int band = 0; moved > 0 && band < last; band++)
        mad->means[band] = (float)(sums[last][band] / weight);
    mad->rounds++;
    return moved;
}

/* Stores the valid samples in chunks, centred on the `means` that it finds. */
static void pack(Fitting *fitting, const float *values, size_t length, float *means)
{
    const int bands = 2 * fitting->mad.band_count;
    for (int band = 0; band < bands; band++)
        means[band] =
            (float)nadir_regress(values + band * length, values + band * length, length).mean_x;
    for (size_t i = 0; i < length; i++) {
        float sum = 0;
        for (int band = 0; band < bands; band++)
            sum += values[band * length + i];
        if (!isfinite(sum))
            continue;
        float *sample = sample_at(fitting, fitting->count);
        for (ptrdiff_t band = 0; band < bands; band++)
            sample[band * CHUNK] = values[band * length + i] - means[band];
        sample[(ptrdiff_t)bands * CHUNK] = 1;
        fitting->count++;
    }
}

static GBytes *fit(const NadirNode *node, NadirRun *run, GError **error)
{
    const Settings *settings = node->settings;
    size_t length;
    g_autofree float *samples = nadir_sample_evenly(
        run, node->inputs, node->input_count,
        (NadirSampling){.area = nadir_node_bounds(node), .max_pixels = MAX_SAMPLES, .side = 8},
        &length, error);
    if (samples == NULL)
        return NULL;
    g_autofree float *values = g_new0(float, (length + CHUNK) * (node->input_count + 1));
    g_autofree Fitting *fitting = g_new0(Fitting, 1);
    fitting->mad.band_count = node->input_count / 2;
    fitting->values = values;
    float means[2 * NADIR_MAX_MAD_BANDS] = {0};
    pack(fitting, samples, length, means);
    const double tolerance = 0.001;
    double moved = 1;
    while (moved >= tolerance && fitting->mad.rounds < settings->max_rounds) {
        fitting->damping = find_damping(fitting);
        if (!nadir_run_each(run, JOBS, weigh_chunks, fitting, error))
            return NULL;
        moved = refit(fitting);
    }
    if (fitting->mad.variate_count == 0 && !settings->is_lenient) {
        g_set_error(
            error, NADIR_ERROR, NADIR_ERROR_SCENE,
            _("The scenes share too few pixels with data, or one of them is the same everywhere."));
        return NULL;
    }
    for (int band = 0; band < node->input_count; band++)
        fitting->mad.means[band] += means[band];
    return g_bytes_new(&fitting->mad, sizeof fitting->mad);
}

NadirSignal nadir_build_mad(const NadirBuild *build, const NadirSignal *bands, int count,
                            int max_rounds, gboolean is_lenient)
{
    static const NadirOperation fitting = {.name = "mad", .analyse = fit};
    static const NadirOperation measuring = {.name = "change-magnitude"};
    Settings settings = {.max_rounds = max_rounds, .is_lenient = is_lenient};
    const NadirNode *mad = nadir_build_node(build, (NadirNode){.operation = &fitting,
                                                               .inputs = bands,
                                                               .input_count = 2 * count,
                                                               NADIR_SETTINGS(settings)})
                               .node;
    return nadir_build_node(build, (NadirNode){.operation = &measuring,
                                               .inputs = bands,
                                               .input_count = 2 * count,
                                               .analysis = mad,
                                               .encoding = NADIR_VALUES});
}

/* Otsu's threshold: the last bin of the lower class. Over a gap between the classes it is the
 * middle one. */
static double find_otsu(const double *counts)
{
    double all = 0;
    double moment = 0;
    double below = 0;
    double below_moment = 0;
    double best = 0;
    int first = NADIR_CHANGE_BINS - 1;
    int last = first;
    for (int bin = 0; bin < NADIR_CHANGE_BINS; bin++) {
        all += counts[bin];
        moment += bin * counts[bin];
    }
    for (int bin = 0; bin < NADIR_CHANGE_BINS - 1; bin++) {
        below += counts[bin];
        below_moment += bin * counts[bin];
        double between = pow(moment * below - below_moment * all, 2) / (below * (all - below));
        if (between > best)
            first = bin;
        if (between >= best)
            last = bin;
        best = fmax(best, between);
    }
    return (first + last) / 2.0;
}

/* The largest few values do not count, since one wild pixel would put all others in one bin. */
static GBytes *count_changes(const NadirNode *node, NadirRun *run, GError **error)
{
    size_t length;
    size_t count = 0;
    g_autofree float *sizes = nadir_sample_evenly(
        run, node->inputs, 1,
        (NadirSampling){.area = nadir_node_bounds(node), .max_pixels = MAX_SAMPLES, .side = 8},
        &length, error);
    if (sizes == NULL)
        return NULL;
    for (size_t i = 0; i < length; i++)
        if (isfinite(sizes[i]))
            sizes[count++] = fabsf(sizes[i]);
    NadirChangeHistogram histogram = {
        .top = count > 0 ? (float)nadir_quantile_of(sizes, count, 0.9999) : 0};
    for (size_t i = 0; i < count && histogram.top > 0; i++)
        histogram.counts[(int)fminf(sizes[i] / histogram.top * NADIR_CHANGE_BINS,
                                    NADIR_CHANGE_BINS - 1)]++;
    histogram.threshold =
        fmaxf((float)(find_otsu(histogram.counts) + 0.5) * histogram.top / NADIR_CHANGE_BINS,
              *(const float *)node->settings);
    return g_bytes_new(&histogram, sizeof histogram);
}

const NadirNode *nadir_build_change_histogram(const NadirBuild *build, NadirSignal changes,
                                              float min_threshold)
{
    static const NadirOperation operation = {.name = "change-histogram", .analyse = count_changes};
    return nadir_build_node(build, (NadirNode){.operation = &operation,
                                               .inputs = &changes,
                                               .input_count = 1,
                                               NADIR_SETTINGS(min_threshold)})
        .node;
}

NadirSignal nadir_build_change_codes(const NadirBuild *build, const NadirNode *histogram,
                                     NadirChangeCoding coding)
{
    static const NadirOperation operation = {.name = "change-codes"};
    return nadir_build_node(build, (NadirNode){.operation = &operation,
                                               .inputs = histogram->inputs,
                                               .input_count = 1,
                                               .analysis = histogram,
                                               NADIR_SETTINGS(coding),
                                               .encoding = NADIR_CLASSES});
}
