#include "methods/time/mad.h"

#include "methods/spectra/moments.h"
#include "methods/statistics/quantile.h"
#include "methods/statistics/regression.h"

enum {
    MOST_SAMPLES = 160000,
    SIDE = 2 * NADIR_MOST_MAD_BANDS + 1, /* both dates' bands, and then 1 */
    CHUNK = 512,
    JOBS = 16,
};

typedef struct {
    int most_rounds, is_lenient;
} Settings;

typedef struct {
    NadirMad mad;
    int count;     /* of the valid samples */
    float *values; /* in chunks, band by band, less the plain means */
    float easing;  /* χ² is multiplied by it for the weights */
    double sums[JOBS][SIDE][SIDE];
} Fitting;

/* The chance of a larger χ², by the finite series for whole degrees of freedom. */
static float find_tail(float squares, int freedom)
{
    const float half = fminf(0.5F * squares, 60);
    float term = freedom % 2 ? 1.1283792F * sqrtf(half) : 1, sum = 0;
    for (int twice = 2 + freedom % 2; twice <= freedom; twice += 2) {
        sum += term;
        term *= 2 * half / (float)twice;
    }
    float tail = sum * expf(-half) + (freedom % 2 ? erfcf(sqrtf(half)) : 0);
    return tail > 1e-12F ? tail : 0;
}

static double multiply(const float *a, const float *b)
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
        float weights[CHUNK] = {0}, weighted[CHUNK];
        for (int i = 0; i < CHUNK; i += NADIR_LANES)
            nadir_vector_store(weights + i, nadir_mad_squares(mad, values + i, CHUNK));
        for (int i = 0; i < CHUNK; i++)
            weights[i] = mad->variate_count > 0
                             ? find_tail(fitting->easing * weights[i], mad->variate_count)
                             : 1;
        for (ptrdiff_t row = 0; row < side; row++) {
            for (int i = 0; i < CHUNK; i++)
                weighted[i] = weights[i] * values[row * CHUNK + i];
            for (ptrdiff_t column = 0; column <= row; column++)
                fitting->sums[job][row][column] += multiply(weighted, values + column * CHUNK);
        }
    }
}

/* Left alone, the weights can gather on one even cover, such as a lake, and then all the land has
 * changed. So the median pixel's χ² counts as no more than a few times what it should be. */
static float find_easing(const Fitting *fitting)
{
    const NadirMad *mad = &fitting->mad;
    const int run = 16, stride = run * nadir_divide_up(MAX(fitting->count, 1), 8192);
    const double most_excess = 6, freedom = mad->variate_count;
    g_autofree float *squares = g_new(float, fitting->count + run);
    int count = 0;
    for (int first = 0; freedom > 0 && first + run <= fitting->count;
         first += stride, count += run) {
        const float *values = fitting->values +
                              (ptrdiff_t)(first / CHUNK) * CHUNK * (2 * mad->band_count + 1) +
                              first % CHUNK;
        for (int i = 0; i < run; i += NADIR_LANES)
            nadir_vector_store(squares + count + i, nadir_mad_squares(mad, values + i, CHUNK));
    }
    if (count == 0)
        return 1;
    const double due = freedom * pow(1 - 2 / (9 * freedom), 3); /* Wilson and Hilferty */
    return (float)fmin(1, most_excess * due / nadir_quantile_of(squares, count, 0.5));
}

typedef double Square[NADIR_MOST_MAD_BANDS][NADIR_MOST_MAD_BANDS];

/* Rows that make one date's bands independent and of variance 1. Gives their number, which leaves
 * out what is constant or follows from the rest. */
static int whiten(double covariance[SIDE][SIDE], int first, int count, Square rows)
{
    double matrix[sizeof(Square) / sizeof(double)] = {0}, values[NADIR_MOST_MAD_BANDS] = {0},
                                   scales[NADIR_MOST_MAD_BANDS] = {0};
    for (int i = 0; i < count; i++)
        scales[i] =
            covariance[first + i][first + i] > 0 ? 1 / sqrt(covariance[first + i][first + i]) : 0;
    for (int i = 0; i < count * count; i++)
        matrix[i] = covariance[first + i / count][first + i % count] * scales[i / count] *
                    scales[i % count];
    int rank = 0;
    for (gboolean works = nadir_decompose(matrix, count, values, NULL);
         works && rank < count && values[rank] > 1e-5; rank++)
        for (int i = 0; i < count; i++)
            rows[rank][i] = matrix[rank * count + i] * scales[i] / sqrt(values[rank]);
    return rank;
}

/* Canonical correlation. It leaves `mad` as it is if the weighted pixels have none. */
static void correlate(double covariance[SIDE][SIDE], NadirMad *mad)
{
    const int count = mad->band_count;
    Square before = {{0}}, after = {{0}}, cross = {{0}};
    const int rows = whiten(covariance, 0, count, before),
              columns = whiten(covariance, count, count, after);
    double products[sizeof(Square) / sizeof(double)] = {0}, squares[NADIR_MOST_MAD_BANDS] = {0};
    for (int i = 0; i < rows * columns; i++)
        for (int j = 0; j < count * count; j++)
            cross[i / columns][i % columns] += before[i / columns][j / count] *
                                               covariance[j / count][count + j % count] *
                                               after[i % columns][j % count];
    for (int i = 0; i < rows * rows; i++)
        for (int j = 0; j < columns; j++)
            products[i] += cross[i / rows][j] * cross[i % rows][j];
    if (rows == 0 || columns == 0 || MIN(rows, columns) < mad->variate_count ||
        !nadir_decompose(products, rows, squares, NULL))
        return;
    mad->variate_count = MIN(rows, columns);
    for (int variate = 0; variate < mad->variate_count; variate++) {
        const double *axis = products + (ptrdiff_t)variate * rows,
                     correlation = sqrt(CLAMP(squares[variate], 1e-12, 1 - 1e-6));
        double weights[2 * NADIR_MOST_MAD_BANDS] = {0};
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

/* Gives how far a correlation has moved. */
static double refit(Fitting *fitting)
{
    NadirMad *mad = &fitting->mad, old = *mad;
    const int last = 2 * mad->band_count;
    double sums[SIDE][SIDE] = {{0}}, covariance[SIDE][SIDE] = {{0}}, moved = 0;
    for (int job = 0; job < JOBS; job++)
        for (int i = 0; i < SIDE * SIDE; i++)
            sums[i / SIDE][i % SIDE] += fitting->sums[job][i / SIDE][i % SIDE];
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

static void pack(Fitting *fitting, const float *values, size_t length, float *means)
{
    const int bands = 2 * fitting->mad.band_count;
    for (int band = 0; band < bands; band++)
        means[band] =
            (float)nadir_regress(values + band * length, values + band * length, length).mean_x;
    for (size_t i = 0; i < length; i++) {
        float sum = 0, *own = fitting->values +
                              (size_t)(fitting->count / CHUNK) * CHUNK * (bands + 1) +
                              fitting->count % CHUNK;
        for (int band = 0; band < bands; band++)
            sum += values[band * length + i];
        for (ptrdiff_t band = 0; isfinite(sum) && band <= bands; band++)
            own[band * CHUNK] = band < bands ? values[band * length + i] - means[band] : 1;
        fitting->count += isfinite(sum) != 0;
    }
}

static GBytes *fit(const NadirNode *node, NadirRun *run, GError **error)
{
    const Settings *settings = node->settings;
    size_t length;
    g_autofree float *samples = nadir_sample_evenly(
        run, node->inputs, node->input_count,
        (NadirSampling){nadir_node_bounds(node), MOST_SAMPLES, 8}, &length, error);
    if (samples == NULL)
        return NULL;
    g_autofree float *values = g_new0(float, (length + CHUNK) * (node->input_count + 1));
    g_autofree Fitting *fitting = g_new0(Fitting, 1);
    fitting->mad.band_count = node->input_count / 2;
    fitting->values = values;
    float means[2 * NADIR_MOST_MAD_BANDS] = {0};
    pack(fitting, samples, length, means);
    for (double moved = 1; moved >= 0.001 && fitting->mad.rounds < settings->most_rounds;
         moved = refit(fitting)) {
        fitting->easing = find_easing(fitting);
        if (!nadir_run_each(run, JOBS, weigh_chunks, fitting, error))
            return NULL;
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
                            int most_rounds, gboolean is_lenient)
{
    static const NadirOperation fitting = {"mad", .analyse = fit}, measuring = {"change-magnitude"};
    Settings settings = {most_rounds, is_lenient};
    const NadirNode *mad =
        nadir_build_node(build, (NadirNode){&fitting, bands, 2 * count, NADIR_SETTINGS(settings)})
            .node;
    return nadir_build_node(
        build, (NadirNode){&measuring, bands, 2 * count, mad, .encoding = NADIR_VALUES});
}

/* The last bin of the lower class. Over a gap between the classes it is the middle one. */
static double find_otsu(const double *counts)
{
    double all = 0, moment = 0, below = 0, below_moment = 0, best = 0;
    int first = NADIR_CHANGE_BINS - 1, last = first;
    for (int bin = 0; bin < NADIR_CHANGE_BINS; bin++) {
        all += counts[bin];
        moment += bin * counts[bin];
    }
    for (int bin = 0; bin < NADIR_CHANGE_BINS - 1; bin++) {
        below += counts[bin];
        below_moment += bin * counts[bin];
        double between = pow(moment * below - below_moment * all, 2) / (below * (all - below));
        first = between > best ? bin : first;
        last = between >= best ? bin : last;
        best = fmax(best, between);
    }
    return (first + last) / 2.0;
}

/* The largest few values do not count, since one wild pixel would put all others in one bin. */
static GBytes *count_changes(const NadirNode *node, NadirRun *run, GError **error)
{
    size_t length, count = 0;
    g_autofree float *sizes = nadir_sample_evenly(
        run, node->inputs, 1, (NadirSampling){nadir_node_bounds(node), MOST_SAMPLES, 8}, &length,
        error);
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
                                              float least)
{
    static const NadirOperation operation = {"change-histogram", .analyse = count_changes};
    return nadir_build_node(build, (NadirNode){&operation, &changes, 1, NADIR_SETTINGS(least)})
        .node;
}

NadirSignal nadir_build_change_codes(const NadirBuild *build, const NadirNode *histogram,
                                     NadirChangeCoding coding)
{
    static const NadirOperation operation = {"change-codes"};
    return nadir_build_node(build, (NadirNode){&operation, histogram->inputs, 1, histogram,
                                               NADIR_SETTINGS(coding), .encoding = NADIR_CLASSES});
}
