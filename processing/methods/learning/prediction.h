/* The nodes that apply a model to bands. */
#pragma once

#include "methods/learning/smoothing-maths.h"
#include "raster/image.h"

typedef struct {
    const NadirNode *model; /* an analysis that yields a model of this kind, for these bands */
    NadirModelKind kind;
    const NadirSignal *bands;
    int band_count;
    const NadirLegend *legend;

    NadirClassOutput output;
    double smoothing; /* the deviation of the Gaussian that blurs the probabilities, in pixels */
    double margin;    /* for NADIR_SHOW_FLAGGED */
    int block_side;   /* in which the probabilities are computed; 0 means a tile */
    int step;         /* that is charged with the time, or 0 */
} NadirPrediction;

/* The probabilities are a node of their own, which the cache keeps, so a change of the smoothing or
 * the margin does not apply the model again. Plain classes and their confidence do without it. */
NadirSignal nadir_prediction_signal(NadirArena *arena, const NadirPrediction *prediction);

/* If a class map comes from a model pixel by pixel, the same map at one pixel of every square of
 * 2^level, for which no other pixel is classified. Otherwise NULL. */
const NadirImage *nadir_prediction_sample(NadirArena *arena, const NadirImage *map, int level);
