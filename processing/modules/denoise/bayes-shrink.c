#include "modules/denoise/bayes-shrink.h"

#include "engine/analysis.h"
#include "methods/filters/wavelets.h"
#include "modules/denoise/detail-sums-maths.h"

enum {
    WIDE_BIN_SHIFT = 18, /* the bins hold every float, with 32 to an octave */
    /* With more details than this, the median is interpolated in its wide bin and a pass saved. */
    MAX_EXACT_DETAILS = 1 << 20,
    SAMPLE_SIDE = 2 * NADIR_TILE,
    SAMPLES_ACROSS = 2,
    MIN_SAMPLED_PIXELS = 1 << 23,
};

/* The median of the magnitude of a standard normal variable. */
static const double normal_median = 0.6744897501960817;

typedef struct {
    NadirDetailSums sums;
    NadirDetailSettings settings;
    guint64 histogram[NADIR_DETAIL_BINS + 1];
} Totals;

static void merge_block(void *total, const void *partial)
{
    NadirDetailSums *sums = total;
    for (int level = 0; level < NADIR_DETAIL_LEVELS; level++)
        for (int i = 0; i < NADIR_SUBBANDS; i++)
            sums->squares[level][i] += ((const NadirDetailSums *)partial)->squares[level][i];
}

static NadirRect statistics_input(const NadirNode *node, int input, NadirRect block)
{
    int taps = ((const NadirWavelet *)node->settings)->taps;
    return nadir_wavelet_samples(nadir_detail_area(block, input, node->width, node->height, taps),
                                 taps);
}

/* One of the squares of an estimate. They lie well inside the scene, whose corners are empty. */
static NadirRect find_sample(const NadirNode *node, int index)
{
    int x = node->width / (SAMPLES_ACROSS + 1) * (1 + index % SAMPLES_ACROSS);
    int y = node->height / (SAMPLES_ACROSS + 1) * (1 + index / SAMPLES_ACROSS);
    return nadir_rect_intersect(nadir_node_bounds(node), (NadirRect){x / SAMPLE_SIDE * SAMPLE_SIDE,
                                                                     y / SAMPLE_SIDE * SAMPLE_SIDE,
                                                                     SAMPLE_SIDE, SAMPLE_SIDE});
}

/* Sums the details of `count` levels from `first` on, in one pass. */
static Totals *new_totals(const NadirNode *node, NadirRun *run, int first, int count,
                          NadirDetailSettings settings, GError **error)
{
    static const NadirOperation operation = {
        .name = "wavelet-survey", .input_area = statistics_input, .takes_tiled_planes = TRUE};
    settings.wavelet = *(const NadirWavelet *)node->settings;
    settings.peak = nadir_wavelet_peak(&settings.wavelet);
    g_autoptr(NadirArena) arena = nadir_arena_new();
    const NadirNode *reader = nadir_node_new(arena, &(NadirNode){.operation = &operation,
                                                                 .inputs = node->inputs + first,
                                                                 .input_count = count,
                                                                 NADIR_SETTINGS(settings.wavelet),
                                                                 .step = node->step});

    g_autofree Totals *totals = g_new0(Totals, 1);
    totals->settings = settings;
    NadirReduction reduction = {.kernel = operation.name,
                                .settings = &settings,
                                .partial_size = sizeof(NadirDetailSums),
                                .block_size = NADIR_DETAIL_BLOCK,
                                .merge = merge_block,
                                .counters = totals->histogram,
                                .counter_count =
                                    settings.has_histogram ? NADIR_DETAIL_BINS + 1 : 0};
    gboolean is_estimate = node->operation->is_estimate;
    const int area_count = is_estimate ? SAMPLES_ACROSS * SAMPLES_ACROSS : 1;
    for (int i = 0; i < area_count; i++) {
        NadirRect area = is_estimate ? find_sample(reader, i) : nadir_node_bounds(reader);
        if (!nadir_reduce(run, reader, &reduction, area, &totals->sums, error))
            return NULL;
    }
    return g_steal_pointer(&totals);
}

/* The bin of the detail that has `rank` smaller ones, which becomes its rank in the bin. */
static guint32 find_bin(const Totals *totals, guint64 *rank)
{
    guint32 bin = 0;
    for (; bin < NADIR_DETAIL_BINS - 1 && *rank >= totals->histogram[bin]; bin++)
        *rank -= totals->histogram[bin];
    return bin;
}

static double find_magnitude(const Totals *totals, guint64 rank)
{
    guint32 bin = find_bin(totals, &rank);
    double place = bin + ((double)rank + 0.5) / (double)MAX(totals->histogram[bin], 1);
    return nadir_float_from_bits(totals->settings.first_bits +
                                 (guint32)ldexp(place, totals->settings.bin_shift));
}

static gboolean find_median(const NadirNode *node, NadirRun *run, const Totals *wide,
                            double *median, GError **error)
{
    guint64 count = 0;
    for (int bin = 0; bin < NADIR_DETAIL_BINS; bin++)
        count += wide->histogram[bin];
    if (count == 0 || count > MAX_EXACT_DETAILS || node->operation->is_estimate) {
        *median = count > 0 ? find_magnitude(wide, count / 2) : 0;
        return TRUE;
    }

    guint64 lower = (count - 1) / 2;
    guint64 upper = count / 2;
    guint32 first = find_bin(wide, &lower);
    guint32 last = find_bin(wide, &upper);
    NadirDetailSettings settings = {.has_histogram = TRUE, .first_bits = first << WIDE_BIN_SHIFT};
    while ((last + 1 - first) << WIDE_BIN_SHIFT > (guint32)NADIR_DETAIL_BINS << settings.bin_shift)
        settings.bin_shift++;
    g_autofree Totals *narrow = new_totals(node, run, 0, 1, settings, error);
    if (narrow == NULL)
        return FALSE;
    *median = (find_magnitude(narrow, lower) + find_magnitude(narrow, lower + 1 - count % 2)) / 2;
    return TRUE;
}

/* Details that are no stronger than the noise are all taken away. */
static float choose_threshold(double noise, double mean_square)
{
    double signal_variance = mean_square - noise * noise;
    if (noise == 0)
        return 0;
    return signal_variance > 0 ? (float)MIN(noise * noise / sqrt(signal_variance), 1e30) : 1e30F;
}

static GBytes *analyse(const NadirNode *node, NadirRun *run, GError **error)
{
    /* The coarser levels reach over the whole scene. An estimate leaves them as they are. */
    int levels = node->operation->is_estimate ? MIN(node->input_count, NADIR_DETAIL_LEVELS)
                                              : node->input_count;
    NadirBayesShrink result = {0};
    for (int first = 0; first < levels; first += NADIR_DETAIL_LEVELS) {
        int count = MIN(levels - first, NADIR_DETAIL_LEVELS);
        NadirDetailSettings settings = {.has_histogram = first == 0, .bin_shift = WIDE_BIN_SHIFT};
        g_autofree Totals *totals = new_totals(node, run, first, count, settings, error);
        if (totals == NULL)
            return NULL;
        if (first == 0) {
            if (!find_median(node, run, totals, &result.noise, error))
                return NULL;
            result.noise /= normal_median;
        }
        for (int level = 0; level < count; level++) {
            const double *squares = totals->sums.squares[level];
            double coefficients = squares[NADIR_APPROXIMATION];
            for (int i = 0; i < NADIR_DETAILS; i++)
                result.thresholds[first + level][i] = choose_threshold(
                    coefficients > 0 ? result.noise : 0, squares[1 + i] / coefficients);
        }
    }
    return g_bytes_new(&result, sizeof result);
}

const NadirNode *nadir_bayes_shrink_new(const NadirBuild *build, const NadirLevels *levels)
{
    static const NadirOperation exact = {.name = "bayes-shrink", .analyse = analyse};
    static const NadirOperation estimate = {
        .name = "bayes-shrink-estimate", .analyse = analyse, .is_estimate = TRUE};
    const NadirNode *band = levels->samples->node;
    gboolean samples =
        build->exact != NULL && (gint64)band->width * band->height >= MIN_SAMPLED_PIXELS;
    NadirNode node = {.operation = samples ? &estimate : &exact,
                      .inputs = levels->samples,
                      .input_count = levels->count,
                      NADIR_SETTINGS(levels->wavelet)};
    return nadir_build_node(build, node).node;
}
