#include "modules/denoise/bayes-shrink.h"

#include "engine/analysis.h"
#include "filters/wavelets.h"
#include "modules/denoise/survey-maths.h"

enum {
    WIDE_BIN_SHIFT = 18, /* the bins hold every float, with 32 to an octave */
    /* With more details than this, the median is interpolated in its wide bin and a pass saved. */
    FEW_DETAILS = 1 << 20,
};

/* The median of the size of a standard normal variable. */
static const double normal_median = 0.6744897501960817;

typedef struct {
    int peak_offset, fine_count;
} Settings;

typedef struct {
    NadirSurvey survey;
    double counts[NADIR_SURVEY_LEVELS], squares[NADIR_SURVEY_LEVELS][NADIR_DETAILS];
    guint64 histogram[NADIR_SURVEY_BINS];
} Totals;

static void merge_block(void *total, const void *partial)
{
    Totals *totals = total;
    const NadirSurveyBlock *block = partial;
    for (int level = 0; level < NADIR_SURVEY_LEVELS; level++) {
        totals->counts[level] += block->counts[level];
        for (int i = 0; i < NADIR_DETAILS; i++)
            totals->squares[level][i] += block->squares[level][i];
    }
    if (totals->survey.has_histogram)
        for (int bin = 0; bin < NADIR_SURVEY_BINS; bin++)
            totals->histogram[bin] += block->histogram[bin];
}

/* How an input of a survey lies under its blocks. */
typedef struct {
    int steps; /* levels finer than the blocks */
    int is_samples, peak_offset;
} Loan;

static NadirRect lent_area(const NadirNode *node, int input, NadirRect area)
{
    const Loan *loan = node->settings;
    area = nadir_survey_area(area, loan->steps, G_MAXINT, G_MAXINT);
    if (!loan->is_samples)
        return nadir_rect_intersect(area, nadir_node_bounds(node->inputs[0].node));
    return (NadirRect){2 * area.x + loan->peak_offset, 2 * area.y + loan->peak_offset,
                       2 * area.width, 2 * area.height};
}

static NadirSignal lend(NadirArena *arena, NadirSignal signal, Loan loan, const NadirNode *grid)
{
    static const NadirOperation operation = {"survey-input", .input_area = lent_area,
                                             .lends_input = TRUE};
    NadirNode node = {
        &operation, &signal, 1, NADIR_SETTINGS(loan), .width = grid->width, .height = grid->height};
    return nadir_node_output(nadir_node_new(arena, &node), 0);
}

/* Surveys levels from `first` on, in one pass. The approximation that they leave is computed on
 * the way, so that the next survey finds it in the cache. */
static Totals *new_totals(const NadirNode *node, NadirRun *run, int first, NadirSurvey survey,
                          GError **error)
{
    const NadirLevel *levels = (const NadirLevel *)node->inputs;
    int end = first + survey.levels;
    const NadirNode *grid = levels[end - 1].details[0].node;
    survey.peak_offset = ((const Settings *)node->settings)->peak_offset;

    g_autoptr(NadirArena) arena = nadir_arena_new();
    NadirSignal inputs[1 + NADIR_SURVEY_LEVELS * NADIR_LEVEL_SIGNALS];
    int count = 0;
    inputs[count++] = end * NADIR_LEVEL_SIGNALS < node->input_count ? levels[end].samples
                                                                    : levels[end - 1].details[0];
    for (int level = end - 1; level >= first; level--) {
        int steps = end - 1 - level;
        inputs[count++] =
            lend(arena, levels[level].samples, (Loan){steps, TRUE, survey.peak_offset}, grid);
        for (int i = 0; i < NADIR_DETAILS; i++)
            inputs[count++] = lend(arena, levels[level].details[i], (Loan){steps}, grid);
    }

    NadirNode reader = {node->operation, inputs, count, .step = node->step};
    NadirReduction reduction = {"wavelet-survey", &survey, nadir_survey_partial_size(&survey),
                                NADIR_COARSE_TILE >> survey.levels, merge_block};
    g_autofree Totals *totals = g_new0(Totals, 1);
    totals->survey = survey;
    if (!nadir_reduce(run, nadir_node_new(arena, &reader), &reduction, nadir_node_bounds(grid),
                      totals, error))
        return NULL;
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
    if (count == 0 || count > FEW_DETAILS) {
        *median = count > 0 ? find_size(wide, count / 2) : 0;
        return TRUE;
    }

    guint64 lower = (count - 1) / 2, upper = count / 2;
    guint32 first = find_bin(wide, &lower), last = find_bin(wide, &upper);
    NadirSurvey survey = {1, .has_histogram = TRUE, .first_bits = first << WIDE_BIN_SHIFT};
    while ((last + 1 - first) << WIDE_BIN_SHIFT > (guint32)NADIR_SURVEY_BINS << survey.bin_shift)
        survey.bin_shift++;
    g_autofree Totals *narrow = new_totals(node, run, 0, survey, error);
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
    int count = node->input_count / NADIR_LEVEL_SIGNALS;
    NadirBayesShrink result = {0};
    NadirSurvey survey = {MIN(count, ((const Settings *)node->settings)->fine_count),
                          .has_histogram = TRUE, .bin_shift = WIDE_BIN_SHIFT};
    for (int first = 0; first < count; first += survey.levels, survey = (NadirSurvey){1}) {
        g_autofree Totals *totals = new_totals(node, run, first, survey, error);
        if (totals == NULL)
            return NULL;
        if (first == 0) {
            if (!find_median(node, run, totals, &result.noise, error))
                return NULL;
            result.noise /= normal_median;
        }
        for (int level = 0; level < survey.levels; level++)
            for (int i = 0; i < NADIR_DETAILS; i++)
                result.thresholds[first + level][i] =
                    choose_threshold(totals->counts[level] > 0 ? result.noise : 0,
                                     totals->squares[level][i] / totals->counts[level]);
    }
    return g_bytes_new(&result, sizeof result);
}

const NadirNode *nadir_bayes_shrink_new(const NadirBuild *build, NadirWavelet wavelet,
                                        const NadirLevel *levels, int count)
{
    static const NadirOperation operation = {"bayes-shrink", .analyse = analyse};
    Settings settings = {nadir_wavelet_peak(&wavelet) + 2 - wavelet.taps,
                         nadir_levels_count_fine(levels->samples.node, wavelet.taps)};
    NadirNode node = {&operation, (const NadirSignal *)levels, count * NADIR_LEVEL_SIGNALS,
                      NADIR_SETTINGS(settings)};
    return nadir_build_node(build, node).node;
}
