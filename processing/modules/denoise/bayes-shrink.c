#include "modules/denoise/bayes-shrink.h"

#include "engine/analysis.h"
#include "methods/filters/wavelets.h"
#include "modules/denoise/survey-maths.h"

enum {
    WIDE_BIN_SHIFT = 18, /* the bins hold every float, with 32 to an octave */
    /* With more details than this, the median is interpolated in its wide bin and a pass saved. */
    FEW_DETAILS = 1 << 20,
    SAMPLE_SIDE = 2 * NADIR_TILE,
    SAMPLES_ACROSS = 2,
    FEWEST_SAMPLED_PIXELS = 1 << 23,
};

/* The median of the size of a standard normal variable. */
static const double normal_median = 0.6744897501960817;

typedef struct {
    NadirSurveyBlock sums;
    NadirDetailSums survey;
    guint64 histogram[NADIR_SURVEY_BINS + 1];
} Totals;

static void merge_block(void *total, const void *partial)
{
    NadirSurveyBlock *sums = total;
    for (int level = 0; level < NADIR_SURVEY_LEVELS; level++)
        for (int i = 0; i < NADIR_SUBBANDS; i++)
            sums->squares[level][i] += ((const NadirSurveyBlock *)partial)->squares[level][i];
}

static NadirRect surveyed_samples(const NadirNode *node, int input, NadirRect block)
{
    int taps = ((const NadirWavelet *)node->settings)->taps;
    return nadir_wavelet_samples(nadir_survey_area(block, input, node->width, node->height, taps),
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

/* Surveys `count` levels from `first` on, in one pass. */
static Totals *new_totals(const NadirNode *node, NadirRun *run, int first, int count,
                          NadirDetailSums survey, GError **error)
{
    static const NadirOperation operation = {"wavelet-survey", surveyed_samples,
                                             .takes_tiled_planes = TRUE};
    survey.wavelet = *(const NadirWavelet *)node->settings;
    survey.peak = nadir_wavelet_peak(&survey.wavelet);
    g_autoptr(NadirArena) arena = nadir_arena_new();
    const NadirNode *reader =
        nadir_node_new(arena, &(NadirNode){&operation, node->inputs + first, count,
                                           NADIR_SETTINGS(survey.wavelet), .step = node->step});

    g_autofree Totals *totals = g_new0(Totals, 1);
    totals->survey = survey;
    NadirReduction reduction = {.kernel = operation.name,
                                .settings = &survey,
                                .partial_size = sizeof(NadirSurveyBlock),
                                .block_size = NADIR_SURVEY_BLOCK,
                                .merge = merge_block,
                                .counters = totals->histogram,
                                .counter_count = survey.has_histogram ? NADIR_SURVEY_BINS + 1 : 0};
    gboolean is_estimate = node->operation->is_estimate;
    for (int i = 0; i < (is_estimate ? SAMPLES_ACROSS * SAMPLES_ACROSS : 1); i++) {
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
    for (; bin < NADIR_SURVEY_BINS - 1 && *rank >= totals->histogram[bin]; bin++)
        *rank -= totals->histogram[bin];
    return bin;
}

static double find_size(const Totals *totals, guint64 rank)
{
    guint32 bin = find_bin(totals, &rank);
    double place = bin + ((double)rank + 0.5) / (double)MAX(totals->histogram[bin], 1);
    return nadir_float_from_bits(totals->survey.first_bits +
                                 (guint32)ldexp(place, totals->survey.bin_shift));
}

static gboolean find_median(const NadirNode *node, NadirRun *run, const Totals *wide,
                            double *median, GError **error)
{
    guint64 count = 0;
    for (int bin = 0; bin < NADIR_SURVEY_BINS; bin++)
        count += wide->histogram[bin];
    if (count == 0 || count > FEW_DETAILS || node->operation->is_estimate) {
        *median = count > 0 ? find_size(wide, count / 2) : 0;
        return TRUE;
    }

    guint64 lower = (count - 1) / 2, upper = count / 2;
    guint32 first = find_bin(wide, &lower), last = find_bin(wide, &upper);
    NadirDetailSums survey = {.has_histogram = TRUE, .first_bits = first << WIDE_BIN_SHIFT};
    while ((last + 1 - first) << WIDE_BIN_SHIFT > (guint32)NADIR_SURVEY_BINS << survey.bin_shift)
        survey.bin_shift++;
    g_autofree Totals *narrow = new_totals(node, run, 0, 1, survey, error);
    if (narrow == NULL)
        return FALSE;
    *median = (find_size(narrow, lower) + find_size(narrow, lower + 1 - count % 2)) / 2;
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
    int levels = node->operation->is_estimate ? MIN(node->input_count, NADIR_SURVEY_LEVELS)
                                              : node->input_count;
    NadirBayesShrink result = {0};
    for (int first = 0; first < levels; first += NADIR_SURVEY_LEVELS) {
        int count = MIN(levels - first, NADIR_SURVEY_LEVELS);
        NadirDetailSums survey = {.has_histogram = first == 0, .bin_shift = WIDE_BIN_SHIFT};
        g_autofree Totals *totals = new_totals(node, run, first, count, survey, error);
        if (totals == NULL)
            return NULL;
        if (first == 0) {
            if (!find_median(node, run, totals, &result.noise, error))
                return NULL;
            result.noise /= normal_median;
        }
        for (int level = 0; level < count; level++) {
            const double *squares = totals->sums.squares[level];
            double taken = squares[NADIR_APPROXIMATION];
            for (int i = 0; i < NADIR_DETAILS; i++)
                result.thresholds[first + level][i] =
                    choose_threshold(taken > 0 ? result.noise : 0, squares[1 + i] / taken);
        }
    }
    return g_bytes_new(&result, sizeof result);
}

const NadirNode *nadir_bayes_shrink_new(const NadirBuild *build, const NadirLevels *levels)
{
    static const NadirOperation exact = {"bayes-shrink", .analyse = analyse};
    static const NadirOperation estimate = {"bayes-shrink-estimate", .analyse = analyse,
                                            .is_estimate = TRUE};
    const NadirNode *band = levels->samples->node;
    gboolean samples =
        build->exact != NULL && (gint64)band->width * band->height >= FEWEST_SAMPLED_PIXELS;
    NadirNode node = {samples ? &estimate : &exact, levels->samples, levels->count,
                      NADIR_SETTINGS(levels->wavelet)};
    return nadir_build_node(build, node).node;
}
