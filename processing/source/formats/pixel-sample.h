/* Statistics of a few blocks of a file's bands, read while it is opened, without the engine. */
#pragma once

#include "engine/node.h"

/* Of the valid values that were seen. */
typedef struct {
    int count;                /* -1 if the blocks are too large or cannot be read */
    double low, median, high; /* the first and last percentile, and the middle one */
    double maximum;
    gboolean has_fractions;
} NadirPixelSample;

/* One for each signal. It goes on to further places until each has `enough` values. */
const NadirPixelSample *nadir_sample_pixels(NadirArena *arena, const NadirSignal *signals,
                                            int count, int enough);
