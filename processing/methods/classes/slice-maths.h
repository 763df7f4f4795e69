/* The thresholds of density slicing. */
#pragma once

#include "engine/sample.h"

enum {
    NADIR_MAX_SLICE_THRESHOLDS = 253
};

typedef struct {
    int count;
    float at[NADIR_MAX_SLICE_THRESHOLDS]; /* rising */
} NadirSliceThresholds;
