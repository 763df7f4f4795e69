/* The automatic thresholds of Chang, Yu and Vetterli's BayesShrink. */
#pragma once

#include "modules/denoise/levels.h"

/* An analysis whose result is a NadirBayesShrink. */
const NadirNode *nadir_bayes_shrink_new(const NadirBuild *build, NadirWavelet wavelet,
                                        const NadirLevel *levels, int count);
