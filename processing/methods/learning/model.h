/* Trains models. Models are freed with g_free. */
#pragma once

#include "methods/learning/model-maths.h"
#include "methods/learning/samples.h"
#include "pipeline/build.h"

typedef struct {
    int kind, trees, seed;
} NadirTraining;

/* In the order of NadirModelKind. */
extern const NadirChoice nadir_model_choices[];

/* A copy of the header, with room for the rest. */
NadirClassifier *nadir_model_new(const NadirClassifier *header);

/* Trains on the labels that have samples, and needs two of them. The legend is for messages. A
 * forest adds each band's Gini importance to `importances`, unless that is NULL. */
NadirClassifier *nadir_model_train(NadirRun *run, const NadirSamples *samples,
                                   const NadirLegend *legend, NadirTraining training,
                                   double *importances, GError **error);
NadirClassifier *nadir_forest_grow(NadirRun *run, const NadirSamples *samples,
                                   NadirClassifier header, int seed, double *importances,
                                   GError **error);

NadirClassifier *nadir_network_train(NadirRun *run, const NadirSamples *samples,
                                     NadirClassifier header, int seed, GError **error);

/* Lloyd's k-means from the best of several k-means++ starts, with each band multiplied by its
 * weight. The clusters go from dark to bright. There are fewer if fewer samples differ. */
NadirClassifier *nadir_k_means(NadirRun *run, const NadirSamples *samples, const float *weights,
                               int count, int seed, GError **error);

/* The label of one pixel. */
int nadir_model_predict(const NadirClassifier *model, const float *values);

/* Sets a binning's table from the levels at which its bins after the first begin, which rise. */
void nadir_binning_set_cuts(NadirBinning *binning, const int *cuts, int count);
