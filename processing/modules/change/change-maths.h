#pragma once

#include "engine/sample.h"
#include "methods/time/mad-maths.h"

enum {
    NADIR_CHANGE_BINS = 256,
    NADIR_MOST_CHANGING_CLASSES = 15,
};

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
