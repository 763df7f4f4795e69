#include "filters/patch.h"
#include "modules/denoise/denoise-maths.h"
#include "operations/row.h"

/* Lengths that a row may be read or written beyond its end. */
enum {
    SLACK = 2 * NADIR_LANES + NADIR_MOST_TAPS
};

/* A copy that no store can change, and that can therefore stay in registers. */
NADIR_INLINE void copy_taps(NadirWavelet *copy, const NadirWavelet *wavelet, int taps)
{
    NADIR_UNROLL
    for (int i = 0; i < taps; i++)
        copy->low[i] = wavelet->low[i];
}

static __attribute__((noinline)) NadirSubbands
analyse_with_gaps(const NadirWavelet *wavelet, const float *const *rows, int x, int count)
{
    NadirVector window[NADIR_MOST_TAPS], sum = window[0] = nadir_vector_of(0);
    for (int i = 0; i < wavelet->taps; i++)
        sum += window[i] = nadir_vector_load_first(rows[i] + x, count);
    if (nadir_mask_any(nadir_find_gaps(sum)))
        nadir_wavelet_bridge(window, wavelet->taps);
    return nadir_wavelet_analyse(wavelet, wavelet->taps, window);
}

/* Sample i of each lane's window lies in rows[i], which has `count` samples from column `x` on.
 * Here and below, `taps` is 0 for the slower way that bridges gaps, whatever the wavelet. */
NADIR_INLINE NadirSubbands analyse(const NadirWavelet *wavelet, int taps, const float *const *rows,
                                   int x, int count)
{
    if (taps == 0)
        return analyse_with_gaps(wavelet, rows, x, count);
    NadirVector window[NADIR_MOST_TAPS];
    NADIR_UNROLL
    for (int i = 0; i < taps; i++)
        window[i] = count >= NADIR_LANES ? nadir_vector_load(rows[i] + x)
                                         : nadir_vector_load_first(rows[i] + x, count);
    return nadir_wavelet_analyse(wavelet, taps, window);
}

/* A row after the pass down the columns, with its even and odd samples apart. */
typedef struct {
    float *even, *odd;
} Phases;

NADIR_INLINE void store_phases(Phases phases, int x, NadirVector first, NadirVector second)
{
    nadir_vector_store(phases.even + x / 2, nadir_vector_shuffle(first, second, NADIR_LANE_EVEN));
    nadir_vector_store(phases.odd + x / 2, nadir_vector_shuffle(first, second, NADIR_LANE_ODD));
}

typedef struct {
    const float *rows[NADIR_MOST_TAPS];
    int samples, coefficients; /* in a row */
    Phases low, high;
    float *outputs[NADIR_SUBBANDS];
} Split;

/* Gives the sum of all that it stores in `low`. */
NADIR_INLINE NadirVector split_across(const NadirWavelet *wavelet, int taps, Phases phases,
                                      int count, float *low, float *high)
{
    const float *rows[NADIR_MOST_TAPS];
    int length = taps > 0 ? taps : wavelet->taps;
    NADIR_UNROLL
    for (int i = 0; i < length; i++)
        rows[i] = (i % 2 == 0 ? phases.even : phases.odd) + i / 2;
    NadirVector total = nadir_vector_of(0);
    for (int x = 0; x < count; x += NADIR_LANES) {
        NadirSubbands sums = analyse(wavelet, taps, rows, x, NADIR_LANES);
        nadir_vector_store(low + x, sums.low);
        nadir_vector_store(high + x, sums.high);
        total += sums.low;
    }
    return total;
}

NADIR_INLINE void split_down(const NadirWavelet *wavelet, int taps, const Split *split, int x,
                             int count)
{
    NadirSubbands first = analyse(wavelet, taps, split->rows, x, count);
    NadirSubbands second =
        analyse(wavelet, taps, split->rows, x + NADIR_LANES, count - NADIR_LANES);
    store_phases(split->low, x, first.low, second.low);
    store_phases(split->high, x, first.high, second.high);
}

/* Tells whether the row is free of gaps. */
NADIR_INLINE bool split_row(const NadirWavelet *wavelet, int taps, const Split *split)
{
    int x = 0;
    for (; x + 2 * NADIR_LANES <= split->samples; x += 2 * NADIR_LANES)
        split_down(wavelet, taps, split, x, 2 * NADIR_LANES);
    if (x < split->samples)
        split_down(wavelet, taps, split, x, split->samples - x);

    NadirVector total = nadir_vector_of(0);
    for (ptrdiff_t half = 0; half < 2; half++)
        total +=
            split_across(wavelet, taps, half == 0 ? split->low : split->high, split->coefficients,
                         split->outputs[2 * half], split->outputs[2 * half + 1]);
    return !nadir_mask_any(nadir_find_gaps(total));
}

static __attribute__((noinline)) bool try_split_row(const NadirWavelet *wavelet, const Split *split)
{
    NadirWavelet copy;
#define SPLIT_ROW(taps)                                                                            \
    case taps:                                                                                     \
        copy_taps(&copy, wavelet, taps);                                                           \
        return split_row(&copy, taps, split);
    switch (wavelet->taps) {
        NADIR_EACH_TAP_COUNT(SPLIT_ROW)
    }
    return false;
}

typedef struct {
    NadirVector first, second;
} Pair;

/* The low-pass filter alone, over two vectors of which `count` samples exist. It rounds as
 * nadir_wavelet_analyse does. */
NADIR_INLINE Pair smooth(const NadirWavelet *wavelet, const float *const *rows, int x, int count)
{
    Pair sums = {nadir_vector_load_first(rows[0] + x, count) * wavelet->low[0],
                 nadir_vector_load_first(rows[0] + x + NADIR_LANES, count - NADIR_LANES) *
                     wavelet->low[0]};
    for (int i = 1; i < wavelet->taps; i++) {
        NadirVector tap = nadir_vector_of(wavelet->low[i]);
        sums.first = nadir_vector_fma(nadir_vector_load_first(rows[i] + x, count), tap, sums.first);
        sums.second = nadir_vector_fma(
            nadir_vector_load_first(rows[i] + x + NADIR_LANES, count - NADIR_LANES), tap,
            sums.second);
    }
    return sums;
}

/* As try_split_row, for the approximation alone. */
static bool try_approximate_row(const NadirWavelet *wavelet, const Split *split)
{
    int x = 0;
    for (; x + 2 * NADIR_LANES <= split->samples; x += 2 * NADIR_LANES) {
        Pair sums = smooth(wavelet, split->rows, x, 2 * NADIR_LANES);
        store_phases(split->low, x, sums.first, sums.second);
    }
    Pair rest = smooth(wavelet, split->rows, x, split->samples - x);
    store_phases(split->low, x, rest.first, rest.second);

    const float *rows[NADIR_MOST_TAPS] = {split->low.even};
    for (int i = 1; i < wavelet->taps; i++)
        rows[i] = (i % 2 == 0 ? split->low.even : split->low.odd) + i / 2;
    NadirVector total = nadir_vector_of(0);
    float *output = split->outputs[NADIR_APPROXIMATION];
    for (x = 0; x < split->coefficients; x += 2 * NADIR_LANES) {
        Pair sums = smooth(wavelet, rows, x, 2 * NADIR_LANES);
        nadir_vector_store(output + x, sums.first);
        if (x + NADIR_LANES < split->coefficients)
            nadir_vector_store(output + x + NADIR_LANES, sums.second);
        total += sums.first + sums.second;
    }
    return !nadir_mask_any(nadir_find_gaps(total));
}

/* With one output, it gives only the approximation. Both axes in one pass: each row of coefficients
 * is finished before the next is begun. */
static void split(const NadirTask *task)
{
    const NadirWavelet *wavelet = task->settings;
    int taps = wavelet->taps;
    NadirRect area = task->area, samples = nadir_wavelet_samples(area, taps);
    if (nadir_pass_on_if_empty(task, task->inputs, samples))
        return;
    ptrdiff_t pitch = nadir_whole_vectors(samples.width);
    ptrdiff_t half = nadir_whole_vectors(area.width + SLACK);
    float *phases = task->scratch(task, sizeof(float) * (5 * half + taps * pitch));
    if (phases == NULL)
        return;
    memset(phases, 0, sizeof(float) * 4 * half);
    float *unwanted = phases + 4 * half, *ring = unwanted + half;

    Split state = {.samples = samples.width,
                   .coefficients = area.width,
                   .low = {phases, phases + half},
                   .high = {phases + 2 * half, phases + 3 * half}};
    const float *loaded[NADIR_MOST_TAPS];
    for (int row = 0, slot = 0; row < samples.height; row++) {
        loaded[slot] = nadir_row_values(task->inputs, samples.x, samples.y + row, samples.width,
                                        ring + slot * pitch);
        slot = slot + 1 < taps ? slot + 1 : 0;
        if (row % 2 == 0 || row + 1 < taps)
            continue;
        for (int i = 0; i < taps; i++)
            state.rows[i] = loaded[slot + i < taps ? slot + i : slot + i - taps];
        for (int i = 0; i < NADIR_SUBBANDS; i++)
            state.outputs[i] =
                i < task->output_count
                    ? nadir_plane_at(&task->outputs[i], area.x, area.y + (row + 1 - taps) / 2)
                    : unwanted;
        if (!(task->output_count == 1 ? try_approximate_row : try_split_row)(wavelet, &state))
            split_row(wavelet, 0, &state);
    }
}

/* Interleaves the pairs into `samples`. */
NADIR_INLINE void merge_across(const NadirWavelet *wavelet, int taps, const float *low,
                               const float *high, int pairs, float *samples)
{
    for (ptrdiff_t x = 0; x < pairs; x += NADIR_LANES) {
        NadirSamplePair sums = {0};
        NADIR_UNROLL
        for (int i = 0; i < taps / 2; i++)
            nadir_wavelet_synthesise(wavelet, taps, i, nadir_vector_load(low + x + i),
                                     nadir_vector_load(high + x + i), &sums);
        nadir_vector_store(samples + 2 * x,
                           nadir_vector_shuffle(sums.even, sums.odd, NADIR_LANE_ZIP_LOW));
        nadir_vector_store(samples + 2 * x + NADIR_LANES,
                           nadir_vector_shuffle(sums.even, sums.odd, NADIR_LANE_ZIP_HIGH));
    }
}

typedef struct {
    float *noise[NADIR_SUBBANDS]; /* of one row of coefficients */
    /* The last taps / 2 such rows after the pass across, the oldest first. */
    float *low[NADIR_MOST_TAPS / 2], *high[NADIR_MOST_TAPS / 2];
    int pairs, skipped, width; /* of samples in a row, before the area, and in it */

    /* Of the even and the odd row. With no band, the noise itself is the output. */
    float *outputs[2];
    const float *band[2];
} Merge;

NADIR_INLINE void merge_row(const NadirWavelet *wavelet, int taps, const Merge *merge)
{
    merge_across(wavelet, taps, merge->noise[NADIR_APPROXIMATION],
                 merge->noise[NADIR_DETAIL_ACROSS], merge->pairs, merge->low[taps / 2 - 1]);
    merge_across(wavelet, taps, merge->noise[NADIR_DETAIL_DOWN],
                 merge->noise[NADIR_DETAIL_DIAGONAL], merge->pairs, merge->high[taps / 2 - 1]);
    for (int x = 0; merge->outputs[0] != NULL && x < merge->width; x += NADIR_LANES) {
        NadirSamplePair sums = {0};
        NADIR_UNROLL
        for (int i = 0; i < taps / 2; i++)
            nadir_wavelet_synthesise(wavelet, taps, i,
                                     nadir_vector_load(merge->low[i] + merge->skipped + x),
                                     nadir_vector_load(merge->high[i] + merge->skipped + x), &sums);
        if (merge->band[0] != NULL) {
            sums.even = nadir_vector_load_first(merge->band[0] + x, merge->width - x) - sums.even;
            sums.odd = nadir_vector_load_first(merge->band[1] + x, merge->width - x) - sums.odd;
        }
        nadir_vector_store(merge->outputs[0] + x, sums.even);
        nadir_vector_store(merge->outputs[1] + x, sums.odd);
    }
}

static __attribute__((noinline)) void merge_any_row(const NadirWavelet *wavelet, const Merge *merge)
{
    NadirWavelet copy;
#define MERGE_ROW(taps)                                                                            \
    case taps:                                                                                     \
        copy_taps(&copy, wavelet, taps);                                                           \
        merge_row(&copy, taps, merge);                                                             \
        break;
    switch (wavelet->taps) {
        NADIR_EACH_TAP_COUNT(MERGE_ROW)
    }
}

static void load_noise(const NadirTask *task, NadirRect coefficients, int y, const Merge *merge)
{
    const NadirMerge *settings = task->settings;
    int count = coefficients.width;
    if (settings->has_coarser)
        memcpy(merge->noise[NADIR_APPROXIMATION], nadir_plane_at(task->inputs, coefficients.x, y),
               sizeof(float) * count);
    for (int i = 0; i < NADIR_DETAILS; i++) {
        const float *details =
            nadir_plane_at(&task->inputs[settings->has_coarser + i], coefficients.x, y);
        float threshold = nadir_merge_threshold(task, i);
        float ceiling = settings->is_hard ? 0 : threshold, *noise = merge->noise[1 + i];
        int x = 0;
        for (; x + NADIR_LANES <= count; x += NADIR_LANES)
            nadir_vector_store(
                noise + x, nadir_detail_noise(nadir_vector_load(details + x), threshold, ceiling));
        nadir_vector_store(noise + x,
                           nadir_detail_noise(nadir_vector_load_first(details + x, count - x),
                                              threshold, ceiling));
    }
}

/* Aims at rows `y` and `y` + 1. One that lies outside the area is written to `spare`, which has
 * room for three. */
static void aim(const NadirTask *task, int y, float *spare, ptrdiff_t pitch, Merge *merge)
{
    NadirRect area = task->area;
    for (int i = 0; i < 2; i++) {
        bool is_inside = y + i >= area.y && y + i < nadir_rect_bottom(area);
        merge->outputs[i] = is_inside ? nadir_plane_at(task->outputs, area.x, y + i) : spare;
        if (((const NadirMerge *)task->settings)->level == 0)
            merge->band[i] = is_inside
                                 ? nadir_row_values(&task->inputs[task->input_count - 1], area.x,
                                                    y + i, area.width, spare + (1 + i) * pitch)
                                 : spare;
    }
}

static void rotate(float **rows, int count)
{
    float *oldest = rows[0];
    for (int i = 1; i < count; i++)
        rows[i - 1] = rows[i];
    rows[count - 1] = oldest;
}

static void merge(const NadirTask *task)
{
    const NadirMerge *settings = task->settings;
    NadirRect area = task->area;
    if (settings->level == 0 &&
        nadir_pass_on_if_empty(task, &task->inputs[task->input_count - 1], area))
        return;
    int taps = settings->wavelet.taps, kept = taps / 2;
    NadirRect coefficients = nadir_wavelet_coefficients(area, taps);
    ptrdiff_t pitch = nadir_whole_vectors(area.width + SLACK);
    size_t size = sizeof(float) * (NADIR_SUBBANDS + taps + 3) * pitch;
    float *rows = task->scratch(task, size);
    if (rows == NULL)
        return;
    memset(rows, 0, size);

    Merge state = {
        .pairs = coefficients.width - kept + 1, .skipped = area.x % 2, .width = area.width};
    for (int i = 0; i < NADIR_SUBBANDS; i++, rows += pitch)
        state.noise[i] = rows;
    for (int i = 0; i < kept; i++, rows += 2 * pitch) {
        state.low[i] = rows;
        state.high[i] = rows + pitch;
    }
    for (int y = coefficients.y; y < nadir_rect_bottom(coefficients); y++) {
        load_noise(task, coefficients, y, &state);
        if (y - kept + 1 >= coefficients.y)
            aim(task, 2 * (y - kept + 1), rows, pitch, &state);
        merge_any_row(&settings->wavelet, &state);
        rotate(state.low, kept);
        rotate(state.high, kept);
    }
}

NADIR_KERNELS(denoise, {"wavelet-split", split}, {"wavelet-merge", merge});
