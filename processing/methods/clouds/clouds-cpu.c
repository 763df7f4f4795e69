#include "methods/clouds/acca-maths.h"
#include "methods/clouds/fmask-maths.h"
#include "methods/clouds/shadow-maths.h"
#include "methods/clouds/windows.h"

static void acca_2000_span(const NadirTask *task, const NadirSpan *span)
{
    const NadirAccaThresholds thresholds = *(const NadirAccaThresholds *)task->settings;
    const NadirSpan in = *span;
    uint8_t *restrict codes = in.output;
#pragma GCC ivdep
    for (int i = 0; i < in.count; i++)
        codes[i] = nadir_acca_2000(&thresholds, nadir_land_pixel(in.inputs, i));
}

static void acca_2000(const NadirTask *task)
{
    nadir_map_spans(task, acca_2000_span);
}

static void test_band(NadirBandTest test, const float *restrict values, int count,
                      uint8_t *restrict codes)
{
    for (int i = 0; i < count; i++)
        codes[i] = nadir_cloud_threshold(test, values[i], codes[i]);
}

static void threshold(const NadirTask *task)
{
    const NadirBandTest *tests = task->settings;
    NadirRect area = task->area;
    float *buffer = task->scratch(task, area.width * sizeof(float));
    for (int y = area.y; buffer != NULL && y < nadir_rect_bottom(area); y++) {
        uint8_t *codes = nadir_plane_at(task->outputs, area.x, y);
        memset(codes, NADIR_WARM_CLOUD, area.width);
        for (int band = 0; band < task->input_count; band++)
            test_band(tests[band],
                      nadir_row_values(&task->inputs[band], area.x, y, area.width, buffer),
                      area.width, codes);
    }
}

static void merge_span(const NadirTask *task, const NadirSpan *span)
{
    const bool uses_codes = *(const int *)task->settings;
    const float *found = span->inputs[0];
    const float *existing = span->inputs[1];
    uint8_t *restrict codes = span->output;
    for (int i = 0, count = span->count; i < count; i++)
        codes[i] = nadir_clouds_merge(uses_codes, found[i], existing[i]);
}

static void merge(const NadirTask *task)
{
    nadir_map_spans(task, merge_span);
}

static void quality_span(const NadirTask *task, const NadirSpan *span)
{
    const NadirQualityLayout layout = *(const NadirQualityLayout *)task->settings;
    const float *words = span->inputs[0];
    uint8_t *restrict codes = span->output;
    for (int i = 0, count = span->count; i < count; i++)
        codes[i] = nadir_quality_code(&layout, words[i]);
}

static void quality(const NadirTask *task)
{
    nadir_map_spans(task, quality_span);
}

/* Counts some rows side by side, each `step` rows below the last. */
NADIR_INLINE void count_rows(const NadirTask *task, const NadirPlane *plane, int key_count, int y,
                             int step, int rows)
{
    uint64_t *counts = task->counters;
    const uint16_t *keys = nadir_plane_at(plane, task->area.x, y);
    const ptrdiff_t distance = step * plane->pitch / (ptrdiff_t)sizeof *keys;
    for (int i = 0, width = task->area.width; i < width; i++) {
        NADIR_UNROLL
        for (int row = 0; row < rows; row++) {
            const int key = keys[row * distance + i];
            if (key < key_count)
                counts[key]++;
        }
    }
}

/* Neighbours, unlike distant rows, often have the same key and wait for each other's count. */
static void count_keys_in(const NadirTask *task, const NadirPlane *plane, int key_count)
{
    const int together = 4;
    const int step = task->area.height / together;
    for (int y = 0; y < step; y++)
        count_rows(task, plane, key_count, task->area.y + y, step, together);
    for (int y = together * step; y < task->area.height; y++)
        count_rows(task, plane, key_count, task->area.y + y, 0, 1);
}

static void count_keys(const NadirTask *task)
{
    count_keys_in(task, task->inputs, *(const int *)task->settings);
}

/* Counts keys that nothing else reads. */
static void survey(const NadirTask *task, NadirSpanFunc make_keys, int key_count)
{
    NadirPlane keys = nadir_keys_plane(task->area);
    keys.data = task->scratch(task, keys.pitch * keys.area.height);
    if (keys.data == NULL)
        return;
    NadirTask keying = *task;
    keying.outputs = &keys;
    nadir_map_unscaled_spans(&keying, make_keys);
    count_keys_in(task, &keys, key_count);
}

static void acca_keys_span(const NadirTask *task, const NadirSpan *span)
{
    const NadirAccaPassOneThresholds thresholds =
        *(const NadirAccaPassOneThresholds *)task->settings;
    const NadirSpan in = *span;
    uint16_t *restrict keys = in.output;
#pragma GCC ivdep
    for (int i = 0; i < in.count; i++)
        keys[i] = nadir_acca_key(&thresholds, nadir_land_pixel(in.inputs, i));
}

static void acca_keys(const NadirTask *task)
{
    nadir_map_spans(task, acca_keys_span);
}

static void acca_codes_span(const NadirTask *task, const NadirSpan *span)
{
    const NadirAccaDecision decision = nadir_acca_decision(task->analysis);
    const float *keys = span->inputs[0];
    uint8_t *restrict codes = span->output;
    for (int i = 0, count = span->count; i < count; i++)
        codes[i] = nadir_acca_code(decision, (int)keys[i]);
}

static void acca_codes(const NadirTask *task)
{
    nadir_map_windows(task, acca_codes_span, NADIR_CLEAR, nadir_acca_fill,
                      *(const uint8_t *)task->settings);
}

NADIR_INLINE NadirFmaskPixel fmask_pixel(const NadirSpan *span, int i)
{
    return (NadirFmaskPixel){.blue = nadir_span_value(span, 0, i),
                             .green = nadir_span_value(span, 1, i),
                             .red = nadir_span_value(span, 2, i),
                             .nir = nadir_span_value(span, 3, i),
                             .swir1 = nadir_span_value(span, 4, i),
                             .swir2 = nadir_span_value(span, 5, i),
                             .kelvin = nadir_span_value(span, 6, i),
                             .cirrus = nadir_span_value(span, 7, i)};
}

/* Written straight to 16 bits, the compiler would narrow the result of every comparison. */
NADIR_INLINE void store_keys(const int *wide_keys, int count, uint16_t *restrict keys)
{
    for (int i = 0; i < count; i++)
        keys[i] = (uint16_t)wide_keys[i];
}

static void fmask_pass_one_span(const NadirTask *task, const NadirSpan *span)
{
    const NadirFmaskThresholds thresholds = *(const NadirFmaskThresholds *)task->settings;
    const NadirSpan in = *span;
    const int count = in.count;
    _Alignas(64) int wide_keys[NADIR_SPAN];
#pragma GCC ivdep
    for (int i = 0; i < count; i++)
        wide_keys[i] = nadir_fmask_pass_one_key(&thresholds, fmask_pixel(&in, i));
    store_keys(wide_keys, count, in.output);
}

static void fmask_pass_one(const NadirTask *task)
{
    survey(task, fmask_pass_one_span, NADIR_PASS_ONE_KEYS);
}

NADIR_INLINE void make_fmask_keys(const NadirTask *task, const NadirSpan *span, bool has_kelvin,
                                  bool is_overcast)
{
    const NadirFmaskThresholds thresholds = *(const NadirFmaskThresholds *)task->settings;
    NadirFmaskStatistics statistics = *(const NadirFmaskStatistics *)task->analysis;
    statistics.has_kelvin = has_kelvin;
    statistics.is_overcast = is_overcast;
    const NadirSpan in = *span;
    const int count = in.count;
    _Alignas(64) int wide_keys[NADIR_SPAN];
#pragma GCC ivdep
    for (int i = 0; i < count; i++)
        wide_keys[i] = nadir_fmask_key(&thresholds, statistics, fmask_pixel(&in, i));
    store_keys(wide_keys, count, in.output);
}

/* With constant flags the loop's conditions fit in the mask registers. */
static void fmask_keys_span(const NadirTask *task, const NadirSpan *span)
{
    const NadirFmaskStatistics *statistics = task->analysis;
    if (statistics->is_overcast)
        make_fmask_keys(task, span, statistics->has_kelvin, true);
    else if (statistics->has_kelvin)
        make_fmask_keys(task, span, true, false);
    else
        make_fmask_keys(task, span, false, false);
}

static void fmask_keys(const NadirTask *task)
{
    nadir_map_unscaled_spans(task, fmask_keys_span);
}

static void fmask_candidates_span(const NadirTask *task, const NadirSpan *span)
{
    const NadirFmaskLevels levels =
        nadir_fmask_raise(*(const NadirFmaskLevels *)task->analysis,
                          ((const NadirFmaskSettings *)task->settings)->threshold);
    const float *keys = span->inputs[0];
    uint8_t *restrict codes = span->output;
    for (int i = 0, count = span->count; i < count; i++)
        codes[i] = nadir_fmask_candidate(levels, (int)keys[i]);
}

NADIR_INLINE uint8_t mark_core(uint8_t setting, const uint8_t window[9])
{
    return nadir_fmask_mark_core(window);
}

NADIR_INLINE uint8_t round_edges(uint8_t setting, const uint8_t window[9])
{
    return nadir_fmask_round_edges(window);
}

static void fmask_cores(const NadirTask *task)
{
    const NadirFmaskLevels *levels = task->analysis;
    const NadirFmaskSettings *choice = task->settings;
    if (!levels->has_kelvin && !choice->is_coarse)
        nadir_map_windows(task, fmask_candidates_span, NADIR_CLEAR, round_edges, 0);
    else
        nadir_map_windows(task, fmask_candidates_span, NADIR_CLEAR, mark_core, 0);
}

static void fmask_codes(const NadirTask *task)
{
    nadir_map_windows(task, NULL, NADIR_CLEAR, nadir_fmask_drop_small,
                      *(const uint8_t *)task->settings);
}

static void count_clouds(uint16_t *restrict counts, const uint8_t *restrict codes, int width,
                         uint16_t sign)
{
    for (int i = 0; i < width; i++)
        counts[i] += nadir_is_cloud_code(codes[i]) ? sign : 0;
}

/* Dilates `near` leftwards until each byte is the OR of `side` bytes. Each pass doubles the reach.
 */
static void dilate_row(uint8_t *near, int width, int side)
{
    for (int reach = 1, more; reach < side; reach += more) {
        more = nadir_min(reach, side - reach);
#pragma GCC ivdep
        for (int i = 0; i < width - more; i++)
            near[i] |= near[i + more];
    }
}

/* Each column keeps a running count of the clouds within the radius. */
static void buffer(const NadirTask *task)
{
    const int radius = *(const int *)task->settings;
    const NadirRect area = task->area;
    const NadirRect wide = nadir_rect_grow(area, radius);
    uint16_t *counts = task->scratch(task, wide.width * sizeof *counts);
    uint8_t *near = task->scratch(task, wide.width);
    uint8_t *spare = task->scratch(task, wide.width);
    if (counts == NULL || near == NULL || spare == NULL)
        return;
    memset(counts, 0, wide.width * sizeof *counts);
    for (int y = area.y - 2 * radius; y < nadir_rect_bottom(area); y++) {
        count_clouds(counts, nadir_row_classes(task->inputs, wide.x, y + radius, wide.width, spare),
                     wide.width, 1);
        if (y < area.y)
            continue;
        for (int i = 0; i < wide.width; i++)
            near[i] = counts[i] != 0;
        dilate_row(near, wide.width, 2 * radius + 1);
        const uint8_t *codes = nadir_plane_at(task->inputs, area.x, y);
        uint8_t *restrict output = nadir_plane_at(task->outputs, area.x, y);
        for (int i = 0; i < area.width; i++)
            output[i] = nadir_cloud_over(codes[i], near[i] != 0);
        /* UINT16_MAX wraps around to −1. */
        count_clouds(counts, nadir_row_classes(task->inputs, wide.x, y - radius, wide.width, spare),
                     wide.width, UINT16_MAX);
    }
}

static void ground_keys_span(const NadirTask *task, const NadirSpan *span)
{
    const NadirSpan in = *span;
    uint16_t *restrict keys = in.output;
#pragma GCC ivdep
    for (int i = 0; i < in.count; i++)
        keys[i] = nadir_ground_key(in.x + i + in.y, in.inputs[0][i], nadir_span_value(&in, 1, i),
                                   nadir_span_value(&in, 2, i));
}

static void ground_survey(const NadirTask *task)
{
    survey(task, ground_keys_span, NADIR_GROUND_KEYS);
}

static void light_span(const NadirTask *task, const NadirSpan *span)
{
    const NadirGroundLight usual = *(const NadirGroundLight *)task->analysis;
    const NadirSpan in = *span;
    _Alignas(64) int levels[NADIR_SPAN] = {0};
    for (int i = 0; i < in.count; i++)
        levels[i] = nadir_light_level(usual, in.inputs[0][i], nadir_span_value(&in, 1, i),
                                      nadir_span_value(&in, 2, i));
    uint8_t *restrict output = in.output;
    for (int i = 0; i < in.count; i++)
        output[i] = (uint8_t)levels[i];
}

static void light(const NadirTask *task)
{
    nadir_map_unscaled_spans(task, light_span);
}

/* A byte for each bit, the lowest first, which is 0 only if that is. */
NADIR_INLINE void spread_bits(uint64_t word, uint8_t bytes[64])
{
    static const uint8_t bits[8] = {1, 2, 4, 8, 16, 32, 64, 128};
    uint64_t mask;
    memcpy(&mask, bits, sizeof mask);
    for (ptrdiff_t i = 0; i < 8; i++) {
        const uint64_t eight = (word >> 8 * i & 0xff) * 0x0101010101010101 & mask;
        memcpy(bytes + 8 * i, &eight, sizeof eight);
    }
}

static void shadows(const NadirTask *task)
{
    const NadirFootprints *footprints = task->analysis;
    const uint8_t dark_threshold = (uint8_t) * (const int *)task->settings;
    const int left = task->area.x;
    const int right = nadir_rect_right(task->area);
    for (int y = task->area.y; y < nadir_rect_bottom(task->area); y++) {
        const uint64_t *words = nadir_footprints_row(footprints, y);
        const uint8_t *levels = nadir_plane_at(&task->inputs[1], left, y);
        uint8_t *restrict codes = nadir_plane_at(task->outputs, left, y);
        memcpy(codes, nadir_plane_at(task->inputs, left, y), task->area.width);
        for (int x = left / 64 * 64; x < right; x += 64) {
            if (words[x / 64] == 0)
                continue;
            uint8_t in_footprint[64];
            spread_bits(words[x / 64], in_footprint);
            const int end = nadir_min(x + 64, right);
            for (int i = nadir_max(x, left); i < end; i++)
                codes[i - left] = nadir_shade(codes[i - left], levels[i - left] < dark_threshold,
                                              in_footprint[i - x] != 0);
        }
    }
}

NADIR_KERNELS(clouds, {"clouds-ground-survey", ground_survey}, {"clouds-light", light},
              {"clouds-shadows", shadows}, {"clouds-acca-2000", acca_2000},
              {"clouds-threshold", threshold}, {"clouds-merge", merge}, {"clouds-quality", quality},
              {"clouds-count-keys", count_keys}, {"clouds-acca-keys", acca_keys},
              {"clouds-acca-codes", acca_codes}, {"clouds-fmask-survey", fmask_pass_one},
              {"clouds-fmask-keys", fmask_keys}, {"clouds-fmask-cores", fmask_cores},
              {"clouds-fmask-codes", fmask_codes}, {"clouds-buffer", buffer});
