/* Weighted sums of a pixel's bands, and what is made of them. */
#pragma once

#include "engine/sample.h"

typedef enum {
    NADIR_WEIGH_SUMS,      /* each row's dot product */
    NADIR_WEIGH_ANGLES,    /* the angle to each row, in degrees */
    NADIR_WEIGH_WITHIN,    /* 1 for each row whose cosine is at least `min_cosine`, and else 0 */
    NADIR_WEIGH_NEAREST,   /* the number of the nearest row by angle, or 0 below that cosine */
    NADIR_WEIGH_DISTANCE,  /* the squared length after whitening */
    NADIR_WEIGH_COHERENCE, /* each further row's squared dot product over that */
    NADIR_WEIGH_SIGNED_COHERENCE,
} NadirWeighing;

/* In memory it is followed by an origin, which is taken from each pixel first, then the rows, and
 * then a number for each row. The rows that whiten come first. Those for angles have length 1. */
typedef struct {
    NadirWeighing kind;
    int band_count, row_count, whitening_count;
    float min_cosine;
} NadirWeights;

NADIR_INLINE float *nadir_weights_origin(const NadirWeights *weights)
{
    return (float *)(weights + 1);
}

NADIR_INLINE float *nadir_weights_row(const NadirWeights *weights, int row)
{
    return nadir_weights_origin(weights) + (ptrdiff_t)(row + 1) * weights->band_count;
}

/* From 1 on, unless they have been changed. */
NADIR_INLINE float *nadir_weights_numbers(const NadirWeights *weights)
{
    return nadir_weights_row(weights, weights->row_count);
}

NADIR_INLINE bool nadir_weighs_angles(NadirWeighing kind)
{
    return kind >= NADIR_WEIGH_ANGLES && kind <= NADIR_WEIGH_NEAREST;
}

/* `squares` is the pixel's squared length, after whitening if there is any. */
NADIR_INLINE float nadir_weigh(NadirWeighing kind, float dot, float squares, float min_cosine)
{
    const float degrees_per_radian = 57.29577951F;
    if (kind == NADIR_WEIGH_ANGLES)
        return acosf(nadir_clamp(dot / sqrtf(squares), -1, 1)) * degrees_per_radian;
    if (kind == NADIR_WEIGH_WITHIN)
        return dot >= min_cosine * sqrtf(squares) ? 1.0F : 0.0F;
    if (kind >= NADIR_WEIGH_COHERENCE)
        return squares == 0
                   ? 0
                   : nadir_clamp(dot * (kind == NADIR_WEIGH_COHERENCE ? dot : fabsf(dot)) / squares,
                                 -1, 1);
    return dot;
}

/* A pixel of zeros has no direction. */
NADIR_INLINE float nadir_nearest_row(float number, float dot, float squares, float min_cosine)
{
    number = dot >= min_cosine * sqrtf(squares) ? number : 0;
    return squares > 0 && squares < INFINITY ? number : NAN;
}

NADIR_INLINE uint8_t nadir_nearest_class(float row)
{
    return nadir_is_missing(row) ? (uint8_t)NADIR_NO_CLASS : (uint8_t)row;
}
