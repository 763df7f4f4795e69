/* The thresholds of density slicing, and the conversion of plain values to class codes. */
#pragma once

#include "engine/sample.h"

enum {
    NADIR_MAX_SLICE_THRESHOLDS = 253
};

typedef struct {
    int count;
    float at[NADIR_MAX_SLICE_THRESHOLDS]; /* rising */
} NadirSliceThresholds;

/* A value as a class, or no class unless it is a whole number from 0 to 254. */
NADIR_INLINE uint8_t nadir_code_of(float value)
{
    return value >= 0 && value < NADIR_NO_CLASS && value == floorf(value) ? (uint8_t)value
                                                                          : (uint8_t)NADIR_NO_CLASS;
}

/* Whether a value is data, but no class code. */
NADIR_INLINE uint8_t nadir_is_invalid_code(float value)
{
    return !nadir_is_missing(value) && nadir_code_of(value) == NADIR_NO_CLASS;
}
