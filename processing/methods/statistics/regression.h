/* The straight line between two bands, from a sample of their pixels. */
#pragma once

#include "engine/gather.h"
#include "methods/statistics/regression-maths.h"

/* All of the area if it has no more than the maximum of pixels, and else about as many in small
 * squares that are spread evenly over it. */
typedef struct {
    NadirRect area;
    int max_pixels;
    int side; /* of the squares; 0 means 64 */
} NadirSampling;

/* As nadir_gather, with `*length` values for each signal. */
float *nadir_sample_evenly(NadirRun *run, const NadirSignal *signals, int count,
                           NadirSampling sampling, size_t *length, GError **error);

NadirRegression nadir_regress(const float *x, const float *y, size_t length);

/* An analysis that yields a NadirRegression. */
const NadirNode *nadir_regression_node(NadirArena *arena, NadirSignal x, NadirSignal y,
                                       NadirSampling sampling, int step);
