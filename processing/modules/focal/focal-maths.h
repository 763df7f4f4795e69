/* Statistics of square windows.
 *
 * A window along a row or a column is merged from two of half its length, and one more pixel if its
 * length is odd. So a side of N takes log2(N) passes. Unlike a running sum this subtracts nothing,
 * and a pixel's result does not depend on where its tile begins. */
#pragma once

#include "base/portable.h"

enum {
    NADIR_MAX_FOCAL_SIZE = 255, /* so that a count fits 16 bits */
    NADIR_MAX_MEDIAN_SIZE = 51,
};

typedef struct {
    int size;
    int fills_nodata;
} NadirFocalSettings;

typedef enum {
    NADIR_FOCAL_SUM, /* of values without gaps */
    NADIR_FOCAL_MINIMUM,
    NADIR_FOCAL_MAXIMUM,
    NADIR_FOCAL_MEAN,
    NADIR_FOCAL_DEVIATION,
} NadirFocalStatistic;

/* Of some pixels. `value` is their sum, their extreme or, for a deviation, their mean. */
typedef struct {
    float value;
    float count;   /* of those with data */
    float squares; /* of their differences from the mean */
} NadirFocalSummary;

/* How many members of a summary it needs. In memory each has a plane, `plane` floats apart. */
NADIR_INLINE int nadir_focal_plane_count(NadirFocalStatistic statistic)
{
    if (statistic == NADIR_FOCAL_DEVIATION)
        return 3;
    return statistic == NADIR_FOCAL_MEAN ? 2 : 1;
}

NADIR_INLINE NadirFocalSummary nadir_focal_load(NadirFocalStatistic statistic, const float *at,
                                                ptrdiff_t plane)
{
    NadirFocalSummary summary = {at[0], 0, 0};
    if (nadir_focal_plane_count(statistic) > 1)
        summary.count = at[plane];
    if (nadir_focal_plane_count(statistic) > 2)
        summary.squares = at[2 * plane];
    return summary;
}

NADIR_INLINE void nadir_focal_store(NadirFocalStatistic statistic, float *at, ptrdiff_t plane,
                                    NadirFocalSummary summary)
{
    at[0] = summary.value;
    if (nadir_focal_plane_count(statistic) > 1)
        at[plane] = summary.count;
    if (nadir_focal_plane_count(statistic) > 2)
        at[2 * plane] = summary.squares;
}

/* What stands for no data, since it changes no result. */
NADIR_INLINE float nadir_focal_neutral(NadirFocalStatistic statistic)
{
    if (statistic == NADIR_FOCAL_MINIMUM)
        return INFINITY;
    return statistic == NADIR_FOCAL_MAXIMUM ? -INFINITY : 0;
}

NADIR_INLINE NadirFocalSummary nadir_focal_of_pixel(NadirFocalStatistic statistic, float value)
{
    const bool is_missing = nadir_is_missing(value);
    NadirFocalSummary summary = {is_missing ? nadir_focal_neutral(statistic) : value,
                                 is_missing ? 0.0F : 1.0F, 0};
    return summary;
}

/* Deviations merge as in Chan, Golub and LeVeque 1979, which stays exact under a large mean. */
NADIR_INLINE NadirFocalSummary nadir_focal_merge(NadirFocalStatistic statistic, NadirFocalSummary a,
                                                 NadirFocalSummary b)
{
    NadirFocalSummary both = {a.value + b.value, a.count + b.count, 0};
    if (statistic == NADIR_FOCAL_MINIMUM)
        both.value = b.value < a.value ? b.value : a.value;
    if (statistic == NADIR_FOCAL_MAXIMUM)
        both.value = b.value > a.value ? b.value : a.value;
    if (statistic == NADIR_FOCAL_DEVIATION) {
        const float difference = b.value - a.value;
        const float shift = difference * (b.count / (both.count > 1 ? both.count : 1));
        both.value = a.value + shift;
        both.squares = a.squares + b.squares + difference * a.count * shift;
    }
    return both;
}

/* A window without data gives NaN. */
NADIR_INLINE float nadir_focal_result(NadirFocalStatistic statistic, NadirFocalSummary summary,
                                      int size)
{
    if (statistic == NADIR_FOCAL_SUM)
        return summary.value / (float)(size * size);
    if (statistic == NADIR_FOCAL_MEAN)
        return summary.value / summary.count;
    if (statistic == NADIR_FOCAL_DEVIATION)
        return sqrtf(summary.squares / summary.count);
    return summary.value == nadir_focal_neutral(statistic) ? NAN : summary.value;
}

NADIR_INLINE float nadir_focal_output(NadirFocalSettings settings, float centre, float result)
{
    return nadir_is_missing(centre) & (settings.fills_nodata == 0) ? NAN : result;
}

/* The length of the windows that follow those of `length` on the way to `size`. */
NADIR_INLINE int nadir_focal_next_length(int length, int size)
{
    int next = size;
    while (next / 2 > length)
        next /= 2;
    return next;
}

/* The window from `index` on, of two `halves` that are `shift` apart, and maybe one more pixel. */
NADIR_INLINE NadirFocalSummary nadir_focal_widen(NadirFocalStatistic statistic, bool is_odd,
                                                 const float *halves, const float *pixels,
                                                 ptrdiff_t plane, ptrdiff_t index, ptrdiff_t shift)
{
    const NadirFocalSummary even =
        nadir_focal_merge(statistic, nadir_focal_load(statistic, halves + index, plane),
                          nadir_focal_load(statistic, halves + index + shift, plane));
    if (!is_odd)
        return even;
    return nadir_focal_merge(statistic, even,
                             nadir_focal_load(statistic, pixels + index + 2 * shift, plane));
}

/* Unsigned integers that sort as the values do, with no data last. */
#define NADIR_MISSING_KEY UINT32_MAX

NADIR_INLINE uint32_t nadir_sort_key(float value)
{
    const uint32_t bits = nadir_float_to_bits(value);
    const uint32_t key = bits >> 31 ? ~bits : bits | 0x80000000U;
    return nadir_is_missing(value) ? NADIR_MISSING_KEY : key;
}

NADIR_INLINE float nadir_sort_key_value(uint32_t key)
{
    return nadir_float_from_bits(key >> 31 ? key & 0x7fffffffU : ~key);
}
