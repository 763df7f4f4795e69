#include "methods/statistics/quantile.h"

#include "engine/analysis.h"
#include "methods/statistics/measure-maths.h"

enum {
    MEDIAN_BINS = 256,
    MIN_BINNED_VALUES = 64,
};

typedef struct {
    NadirRect area;
    double share;
} Settings;

/* The bin that holds a rank, which becomes the rank within it. */
static guint32 find_bin(const guint64 *counts, guint64 *rank)
{
    guint32 bin = 0;
    while (bin < NADIR_RANK_BINS - 1 && *rank >= counts[bin]) {
        *rank -= counts[bin];
        bin++;
    }
    return bin;
}

static GBytes *analyse(const NadirNode *node, NadirRun *run, GError **error)
{
    const Settings *settings = node->settings;
    NadirRanking ranking = {0};
    g_autofree guint64 *counts = g_new0(guint64, (size_t)2 * NADIR_RANK_BINS);
    NadirReduction reduction = {.kernel = "count-ranks",
                                .settings = &ranking,
                                .counters = counts,
                                .counter_count = NADIR_RANK_BINS};
    if (!nadir_reduce(run, node, &reduction, settings->area, NULL, error))
        return NULL;
    guint64 total = 0;
    for (int bin = 0; bin < NADIR_RANK_BINS; bin++)
        total += counts[bin];
    if (total == 0)
        return g_bytes_new(&(NadirQuantile){.value = NAN}, sizeof(NadirQuantile));

    double place = settings->share * (double)(total - 1);
    double values[2];
    guint64 ranks[2] = {(guint64)floor(place), (guint64)ceil(place)};
    ranking = (NadirRanking){TRUE, {find_bin(counts, &ranks[0]), find_bin(counts, &ranks[1])}};
    memset(counts, 0, NADIR_RANK_BINS * sizeof *counts);
    reduction.counter_count *= 2;
    if (!nadir_reduce(run, node, &reduction, settings->area, NULL, error))
        return NULL;
    for (int i = 0; i < 2; i++) {
        const guint64 *fine_counts =
            counts + (ranking.bins[i] == ranking.bins[0] ? 0 : NADIR_RANK_BINS);
        values[i] =
            nadir_float_from_order(ranking.bins[i] << 16 | find_bin(fine_counts, &ranks[i]));
    }
    NadirQuantile quantile = {.value =
                                  values[0] + (place - floor(place)) * (values[1] - values[0])};
    return g_bytes_new(&quantile, sizeof quantile);
}

const NadirNode *nadir_quantile_node(NadirArena *arena, NadirSignal values, NadirSignal inside,
                                     NadirRect area, double share)
{
    static const NadirOperation operation = {.name = "quantile", .analyse = analyse};
    Settings settings = {.area = area, .share = share};
    NadirNode node = {.operation = &operation,
                      .inputs = (NadirSignal[]){values, inside},
                      .input_count = inside.node != NULL ? 2 : 1,
                      NADIR_SETTINGS(settings)};
    return nadir_node_new(arena, &node);
}

/* Hoare's selection: afterwards none before `rank` is greater, and none after it less. */
static void select_rank(float *values, ptrdiff_t count, ptrdiff_t rank)
{
    for (ptrdiff_t low = 0, high = count - 1; low < high;) {
        float a = values[low];
        float b = values[(low + high) / 2];
        float c = values[high];
        float pivot = fmaxf(fminf(a, b), fminf(fmaxf(a, b), c));
        ptrdiff_t left = low;
        ptrdiff_t right = high;
        while (left <= right) {
            while (values[left] < pivot)
                left++;
            while (values[right] > pivot)
                right--;
            if (left <= right) {
                float moved = values[left];
                values[left++] = values[right];
                values[right--] = moved;
            }
        }
        if (rank < left)
            high = right;
        if (rank > right)
            low = left;
    }
}

/* `place` is a rank, or lies between two. */
static double find_value_at(float *values, size_t count, double place)
{
    size_t rank = (size_t)place;
    select_rank(values, (ptrdiff_t)count, (ptrdiff_t)rank);
    float next = values[MIN(rank + 1, count - 1)];
    for (size_t i = rank + 2; i < count; i++)
        next = MIN(values[i], next);
    return values[rank] + (place - floor(place)) * ((double)next - values[rank]);
}

double nadir_quantile_of(float *values, size_t count, double share)
{
    if (count == 0)
        return NAN;
    return find_value_at(values, count, share * (double)(count - 1));
}

/* Moves the values of a range of bins to the front, and counts them. */
static size_t keep_bins(float *restrict values, const guint8 *restrict bins, size_t count,
                        int first_bin, int last_bin)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        values[kept] = values[i];
        kept += (unsigned)(bins[i] - first_bin) <= (unsigned)(last_bin - first_bin);
    }
    return kept;
}

/* Selection mispredicts a branch for most values. So a histogram first finds the bins of the middle
 * ranks, and only their values are selected from. */
double nadir_median_in_range(float *values, size_t count, float minimum, float maximum)
{
    const float scale = (float)(MEDIAN_BINS - 1) / (maximum - minimum);
    if (minimum == maximum)
        return minimum + 0.0;
    if (count < MIN_BINNED_VALUES || !isnormal(scale))
        return nadir_quantile_of(values, count, 0.5);

    g_autofree guint8 *bins = g_malloc(count);
    for (size_t i = 0; i < count; i++)
        bins[i] = (guint8)(int)((values[i] - minimum) * scale);
    /* Neighbours often share a bin, and would wait for each other's increment. */
    guint32 counts[2][MEDIAN_BINS] = {{0}};
    for (size_t i = 0; i + 1 < count; i += 2) {
        counts[0][bins[i]]++;
        counts[1][bins[i + 1]]++;
    }
    counts[0][bins[count - 1]] += count % 2;

    int first_bin = 0;
    int last_bin = -1;
    size_t below = 0;
    for (size_t seen = 0; seen <= count / 2;) {
        last_bin++;
        if (seen <= (count - 1) / 2) {
            first_bin = last_bin;
            below = seen;
        }
        seen += counts[0][last_bin] + counts[1][last_bin];
    }
    size_t kept = keep_bins(values, bins, count, first_bin, last_bin);
    return find_value_at(values, kept, (double)(count - 1) / 2 - (double)below);
}
