/* Nodes that compute weighted sums of a cube's bands: components, angles, classes and detectors. */
#pragma once

#include "methods/spectra/spectra.h"
#include "methods/spectra/weights-maths.h"

/* The origin and rows are zeros. Hand it to nadir_weights_to_bytes. */
NadirWeights *nadir_weights_new(NadirWeighing kind, int band_count, int row_count);
GBytes *nadir_weights_to_bytes(NadirWeights *weights);

/* The spectra at length 1, for the kinds that weigh angles. */
NadirWeights *nadir_weights_of_directions(NadirWeighing kind, const NadirSpectra *spectra);

/* `weights` is an analysis that gives NadirWeights. */
const NadirNode *nadir_weigh_node(NadirArena *arena, const NadirSignal *bands, int band_count,
                                  const NadirNode *weights, int output_count,
                                  NadirEncoding encoding, int step);

/* An image with a band for each output of a node. */
NadirImage *nadir_outputs_image(const NadirBuild *build, const NadirImage *like,
                                const NadirNode *node, const char *const *names,
                                gboolean stand_alone);
