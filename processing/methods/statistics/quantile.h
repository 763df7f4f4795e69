/* Exact quantiles of a band, in bounded memory. */
#pragma once

#include "engine/node.h"

/* Between the two nearest values, as in NumPy. NaN if no pixel counts. */
typedef struct {
    double value;
} NadirQuantile;

/* An analysis of the finite values within `area`, and where the bytes of `inside` are not 0 if that
 * has a node. */
const NadirNode *nadir_quantile_node(NadirArena *arena, NadirSignal values, NadirSignal inside,
                                     NadirRect area, double share);

/* The same of values at hand, all finite, which it reorders. */
double nadir_quantile_of(float *values, size_t count, double share);

/* A quicker median of at least one value, if their extremes are known. It overwrites them. */
double nadir_median_in_range(float *values, size_t count, float minimum, float maximum);
