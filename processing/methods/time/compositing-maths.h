/* The per-pixel part of compositing dates. Each function has a pixel's values `stride` floats
 * apart. */
#pragma once

#include "base/portable.h"

/* In the order of the choices of --method, and then those that only other code uses. */
typedef enum {
    NADIR_COMPOSITE_MEDIAN,
    NADIR_COMPOSITE_MEAN,
    NADIR_COMPOSITE_MINIMUM,
    NADIR_COMPOSITE_MAXIMUM,
    NADIR_COMPOSITE_MEDOID,
    NADIR_COMPOSITE_GREENEST,
    NADIR_COMPOSITE_LATEST,
    NADIR_COMPOSITE_COUNT,
    NADIR_COMPOSITE_MODE, /* the commonest value, and of equally common ones the latest */
    NADIR_COMPOSITE_PERCENTILE,
    NADIR_COMPOSITE_FIRST, /* the first valid value */
    NADIR_COMPOSITE_TAKE,  /* the value of the date whose index follows the dates' values */
    NADIR_COMPOSITE_DAY,   /* that date itself, from the floats after the settings */
} NadirCompositeMethod;

/* The methods that pick have `band_count` inputs for each date, and give the index of one. */
typedef struct {
    int method, date_count, band_count;
    int red, nir;
    int distance_band_count; /* the first bands, in which a medoid is near the others */
    float percentile;
} NadirCompositing;

/* Where a percentile lies among sorted values: between two ranks, as in NumPy. */
typedef struct {
    int low, high;
    float weight; /* of the higher */
} NadirPercentilePlace;

NADIR_INLINE NadirPercentilePlace nadir_percentile_place(float percentile, int count)
{
    const float place = percentile * (float)(count - 1) / 100;
    const NadirPercentilePlace between = {(int)place, (int)ceilf(place), place - floorf(place)};
    return between;
}

NADIR_INLINE float nadir_percentile_value(NadirPercentilePlace place, float low, float high)
{
    return low == high ? low : low + place.weight * (high - low);
}

/* Takes one more value into a mean's sum, a minimum, a maximum or the first. */
NADIR_INLINE float nadir_composite_add(int method, float so_far, float value)
{
    float next = so_far + value;
    if (method == NADIR_COMPOSITE_MINIMUM)
        next = value < so_far ? value : so_far;
    else if (method == NADIR_COMPOSITE_MAXIMUM)
        next = value > so_far ? value : so_far;
    else if (method == NADIR_COMPOSITE_FIRST)
        next = so_far;
    const float with_value = nadir_is_missing(so_far) ? value : next;
    return nadir_is_missing(value) ? so_far : with_value;
}

/* 0 if a date has every band, and else NaN. */
NADIR_INLINE float nadir_date_gap(const NadirCompositing *job, const float *bands, ptrdiff_t stride)
{
    float gap = 0;
    for (int band = 0; band < job->band_count; band++)
        gap += 0 * bands[band * stride];
    return gap;
}

/* The cost of a date: the lowest wins, and of equals the last. A medoid's is the sum of its
 * distances to the other dates (Flood 2013), which is added later. */
NADIR_INLINE float nadir_date_cost(const NadirCompositing *job, const float *bands,
                                   ptrdiff_t stride)
{
    float red = bands[job->red * stride];
    float nir = bands[job->nir * stride];
    return job->method == NADIR_COMPOSITE_GREENEST ? (red - nir) / (red + nir) : 0;
}
