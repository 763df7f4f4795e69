/* The per-pixel part of change detection: the χ² of IR-MAD, thresholds, and class transitions. */
#pragma once

#include "engine/sample.h"
#include "raster/operations/vector.h"

enum {
    NADIR_MAX_MAD_BANDS = 24,
    NADIR_CHANGE_BINS = 256,
    NADIR_MAX_TRANSITION_CLASSES = 15,
};

/* The differences of the canonical variates, each divided by its deviation where nothing changed.
 * Weights and means are for the bands of the first scene, and then for those of the second. */
typedef struct {
    int band_count, variate_count, rounds;
    float means[2 * NADIR_MAX_MAD_BANDS], weights[NADIR_MAX_MAD_BANDS][2 * NADIR_MAX_MAD_BANDS];
    double correlations[NADIR_MAX_MAD_BANDS];
} NadirMad;

/* χ² of pixels whose bands lie `stride` floats apart. */
NADIR_INLINE NadirVector nadir_mad_squares(const NadirMad *mad, const float *values,
                                           ptrdiff_t stride)
{
    NadirVector squares = nadir_vector_of(0);
    for (int variate = 0; variate < nadir_max(mad->variate_count, 1); variate++) {
        NadirVector sum = nadir_vector_of(0);
        for (int band = 0; band < 2 * mad->band_count; band++)
            sum += (nadir_vector_load(values + band * stride) - mad->means[band]) *
                   mad->weights[variate][band];
        squares += sum * sum;
    }
    return squares;
}

/* Of the size of the change, from 0 to `top`. */
typedef struct {
    float threshold, top;
    double counts[NADIR_CHANGE_BINS];
} NadirChangeHistogram;

/* `threshold` is NaN for that of the histogram. */
typedef struct {
    float threshold;
    uint8_t same, lower, higher, unused; /* the codes */
} NadirChangeCoding;

NADIR_INLINE NadirChangeCoding nadir_change_coding(const void *settings, const void *histogram)
{
    NadirChangeCoding coding = *(const NadirChangeCoding *)settings;
    if (nadir_is_missing(coding.threshold))
        coding.threshold = ((const NadirChangeHistogram *)histogram)->threshold;
    return coding;
}

NADIR_INLINE uint8_t nadir_change_code(NadirChangeCoding coding, float change)
{
    int code = change > coding.threshold    ? coding.higher
               : change < -coding.threshold ? coding.lower
                                            : coding.same;
    return (uint8_t)(nadir_is_missing(change) ? NADIR_NO_CLASS : code);
}

/* Each map's code leads to its class's place among both, or to NADIR_NO_CLASS. */
typedef struct {
    int count;
    uint8_t places[2][256];
} NadirTransitions;

NADIR_INLINE uint8_t nadir_transition_code(const NadirTransitions *transitions, float before,
                                           float after)
{
    int from =
        nadir_is_missing(before) ? (int)NADIR_NO_CLASS : transitions->places[0][(uint8_t)before];
    int to = nadir_is_missing(after) ? (int)NADIR_NO_CLASS : transitions->places[1][(uint8_t)after];
    return (uint8_t)(from == NADIR_NO_CLASS || to == NADIR_NO_CLASS
                         ? NADIR_NO_CLASS
                         : from * transitions->count + to);
}
