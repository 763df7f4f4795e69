/* How a band's values are spread, from a sample of its pixels. Stretches are made from this. */
#pragma once

#include "engine/engine.h"
#include "raster/image.h"

enum {
    NADIR_QUANTILES = 1000,
    NADIR_HISTOGRAM_BINS = 96,
};

/* All zero if there is no valid pixel. */
typedef struct {
    float quantiles[NADIR_QUANTILES + 1]; /* from the minimum to the maximum */
    float mean, deviation;
    float saturated; /* the fraction that has the largest value, if that is more than chance */
    float first_edge, last_edge; /* of the bins, which leave out far outliers */
    int bins[NADIR_HISTOGRAM_BINS];
} NadirDistribution;

/* Fills one distribution for each band. It sorts every pixel of the area, so pass a preview. */
gboolean nadir_distributions_measure(NadirRun *run, const NadirImage *image, NadirRect area,
                                     NadirDistribution *distributions, GError **error);

/* The fraction of the pixels, from 0 to 1, that lie below `value`. */
double nadir_distribution_fraction_below(const NadirDistribution *distribution, float value);
