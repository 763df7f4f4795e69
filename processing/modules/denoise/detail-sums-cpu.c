#include "methods/filters/analyser.h"
#include "methods/filters/patch.h"
#include "modules/denoise/detail-sums-maths.h"

/* Each is a row. The sums run down the columns. */
typedef struct {
    float *details[NADIR_DETAILS], *peaks;
    float *sums[NADIR_SUBBANDS];
} Rows;

/* Leaves the sizes in place of the details. */
static void add_row(const NadirAnalyser *analyser, int peak, int count, Rows rows)
{
    const float *upper = analyser->window[peak] + peak;
    const float *lower = analyser->window[peak + 1] + peak;
    for (ptrdiff_t x = 0; x < count; x += NADIR_LANES) {
        NadirVector left = nadir_vector_load(upper + 2 * x) + nadir_vector_load(lower + 2 * x);
        NadirVector right = nadir_vector_load(upper + 2 * x + NADIR_LANES) +
                            nadir_vector_load(lower + 2 * x + NADIR_LANES);
        NadirVectorPhases columns = nadir_vector_unzip(left, right);
        NadirVector peaks = columns.even + columns.odd;
        nadir_vector_store(rows.peaks + x, peaks);
        NadirVector taken =
            nadir_vector_select(nadir_find_gaps(peaks), nadir_vector_of(0), nadir_vector_of(1));
        nadir_vector_store(rows.sums[0] + x, nadir_vector_load(rows.sums[0] + x) + taken);
        NADIR_UNROLL
        for (int i = 0; i < NADIR_DETAILS; i++) {
            NadirVector size =
                nadir_detail_magnitude(nadir_vector_load(rows.details[i] + x), peaks);
            float *sums = rows.sums[1 + i] + x;
            nadir_vector_store(sums, nadir_vector_fma(size, size, nadir_vector_load(sums)));
            nadir_vector_store(rows.details[i] + x, size);
        }
    }
}

static void add_to_histogram(const NadirDetailSettings *settings, const float *restrict sizes,
                             const float *restrict peaks, int count, uint64_t *restrict histogram)
{
    uint32_t bins[NADIR_DETAIL_BLOCK / 2 + NADIR_MAX_TAPS];
    const uint32_t first_bits = settings->first_bits;
    const int bin_shift = settings->bin_shift;
    for (int i = 0; i < count; i++)
        bins[i] = nadir_detail_bin(first_bits, bin_shift, sizes[i], peaks[i]);
#pragma GCC unroll 4
    for (int i = 0; i < count; i++)
        histogram[bins[i]]++;
}

static void sum_level(const NadirTask *task, int level)
{
    const NadirDetailSettings *settings = task->settings;
    const NadirPlane *samples = &task->inputs[level];
    NadirRect area = nadir_detail_area(task->area, level, task->inputs->grid_width,
                                       task->inputs->grid_height, settings->wavelet.taps);
    if (nadir_area_is_empty(samples, samples->area))
        return;
    ptrdiff_t pitch = nadir_whole_vectors(area.width);
    size_t size = sizeof(float) * 2 * NADIR_SUBBANDS * pitch;
    float *memory = task->scratch(task, size);
    NadirAnalyser analyser;
    if (memory == NULL || !nadir_analyser_start(&analyser, task, samples, &settings->wavelet, area))
        return;
    memset(memory, 0, size);
    Rows rows = {.details = {memory, memory + pitch, memory + 2 * pitch},
                 .peaks = memory + 3 * pitch};
    for (int i = 0; i < NADIR_SUBBANDS; i++)
        rows.sums[i] = memory + (NADIR_SUBBANDS + i) * pitch;

    for (int y = 0; y < area.height; y++) {
        nadir_analyser_detail(&analyser, rows.details);
        add_row(&analyser, settings->peak, area.width, rows);
        if (level == 0 && settings->has_histogram)
            add_to_histogram(settings, rows.details[NADIR_DETAILS - 1], rows.peaks, area.width,
                             task->counters);
    }
    NadirDetailSums *partial = task->partials;
    for (int i = 0; i < NADIR_SUBBANDS; i++)
        for (int x = 0; x < area.width; x++)
            partial->squares[level][i] += rows.sums[i][x];
}

static void sum_details(const NadirTask *task)
{
    for (int level = 0; level < task->input_count; level++)
        sum_level(task, level);
}

NADIR_KERNELS(detail_sums, {"wavelet-survey", sum_details});
