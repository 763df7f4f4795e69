#pragma once

#include "engine/sample.h"

enum {
    NADIR_MOST_LIMITS = 253
};

typedef struct {
    int count;
    float at[NADIR_MOST_LIMITS]; /* rising */
} NadirLimits;

/* A value as a class, or no class unless it is a whole number from 0 to 254. */
NADIR_INLINE uint8_t nadir_code_of(float value)
{
    return value >= 0 && value < NADIR_NO_CLASS && value == floorf(value) ? (uint8_t)value
                                                                          : (uint8_t)NADIR_NO_CLASS;
}

NADIR_INLINE uint8_t nadir_code_misfits(float value)
{
    return !nadir_is_missing(value) && nadir_code_of(value) == NADIR_NO_CLASS;
}
