/* The linear mixing model. */
#pragma once

#include "methods/spectra/mixture-maths.h"
#include "methods/spectra/spectra.h"

/* Its outputs are the abundances of the `count` spectra that an analysis gives at most, and then
 * the RMS error. */
const NadirNode *nadir_unmix_node(NadirArena *arena, const NadirCube *cube,
                                  const NadirNode *spectra, int count, NadirUnmixMethod method,
                                  int step);
