/* The moments and counts from which statistics come. */
#pragma once

#include "base/portable.h"

enum {
    NADIR_RANK_BINS = 1 << 16
};

/* Quantiles are found in two passes: by the upper half of each value's order, and then by the lower
 * half within the two bins that hold the wanted ranks. */
typedef struct {
    int is_fine;
    uint32_t bins[2];
} NadirRanking;

/* A number that sorts as the float does. */
NADIR_INLINE uint32_t nadir_float_order(float value)
{
    uint32_t bits = nadir_float_to_bits(value + 0.0F);
    return bits ^ ((uint32_t)((int32_t)bits >> 31) | 0x80000000U);
}

NADIR_INLINE float nadir_float_from_order(uint32_t order)
{
    return nadir_float_from_bits(order >> 31 ? order ^ 0x80000000U : ~order);
}

/* The counter of a value, or -1. */
NADIR_INLINE int nadir_rank_counter(const NadirRanking *ranking, float value)
{
    uint32_t order = nadir_float_order(value);
    uint32_t bin = order >> 16;
    int fine = (int)(order & 0xffff) + (bin == ranking->bins[0] ? 0 : NADIR_RANK_BINS);
    fine = (bin == ranking->bins[0]) | (bin == ranking->bins[1]) ? fine : -1;
    int counter = ranking->is_fine ? fine : (int)bin;
    return fabsf(value) < INFINITY ? counter : -1;
}

NADIR_INLINE bool nadir_is_measurable(float value)
{
    return fabsf(value) < INFINITY;
}

/* All zero when empty. */
typedef struct {
    double count, mean;
    double squares; /* the sum of squared distances from the mean */
    float minimum, maximum;
} NadirMoments;

/* Sums of distances from `origin`. That is one of the values, so that the squares do not cancel. */
typedef struct {
    double sum, squares;
    float origin, minimum, maximum;
    int count;
} NadirSums;

NADIR_INLINE NadirMoments nadir_sums_moments(NadirSums sums)
{
    double shift = sums.count > 0 ? sums.sum / sums.count : 0;
    NadirMoments moments = {(double)sums.count, sums.origin + shift,
                            sums.squares - sums.sum * shift, sums.minimum, sums.maximum};
    return moments;
}

/* The pairwise update of Chan, Golub and LeVeque. */
NADIR_INLINE NadirMoments nadir_moments_merge(NadirMoments a, NadirMoments b)
{
    if (a.count == 0 || b.count == 0)
        return a.count == 0 ? b : a;
    double share = b.count / (a.count + b.count);
    double distance = b.mean - a.mean;
    NadirMoments both = {a.count + b.count, a.mean + distance * share,
                         a.squares + b.squares + distance * distance * a.count * share,
                         b.minimum < a.minimum ? b.minimum : a.minimum,
                         b.maximum > a.maximum ? b.maximum : a.maximum};
    return both;
}

/* A partial of the statistics. The moments of each input follow it in memory. */
typedef struct {
    int64_t input_count;
} NadirMomentsList;

NADIR_INLINE size_t nadir_moments_list_size(int input_count)
{
    return sizeof(NadirMomentsList) + input_count * sizeof(NadirMoments);
}

NADIR_INLINE NadirMoments *nadir_moments_of(const NadirMomentsList *list)
{
    return (NadirMoments *)(list + 1);
}
