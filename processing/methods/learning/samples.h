/* The values of labelled pixels. */
#pragma once

#include "methods/learning/labels.h"

enum {
    NADIR_MAX_TRAINING_SAMPLES = 60000
};

/* Each pixel has data in every band. The rows follow it in one block, so an analysis can yield it.
 */
typedef struct {
    int count, band_count;
    gint64 labelled, conflicting; /* labelled pixels before any were left out */
    gboolean is_thinned;
    int of_label[256];
} NadirSamples;

typedef struct {
    int label, feature; /* the place in the legend, and which feature gave it */
    NadirPixel position;
    float values[];
} NadirSample;

static inline NadirSample *nadir_samples_at(const NadirSamples *samples, ptrdiff_t index)
{
    return (NadirSample *)((const char *)(samples + 1) +
                           index * (sizeof(NadirSample) + samples->band_count * sizeof(float)));
}

/* Without rows, but with room for `capacity` of them. Free it with g_free. */
NadirSamples *nadir_samples_new(int band_count, size_t capacity);
/* Adds a pixel whose bands lie `stride` floats apart, unless one of them has no data. */
void nadir_samples_add(NadirSamples *samples, const NadirSample *header, const float *values,
                       size_t stride);

/* An analysis that yields NadirSamples. Beyond NADIR_MAX_TRAINING_SAMPLES, the largest classes are
 * thinned. */
const NadirNode *nadir_samples_node(NadirArena *arena, const NadirLabels *labels,
                                    const NadirSignal *signals, int count, int seed, int step);
