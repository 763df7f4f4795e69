/* The automatic thresholds of Chang, Yu and Vetterli's BayesShrink. */
#pragma once

#include "modules/denoise/levels.h"

/* An analysis whose result is a NadirBayesShrink. For a preview, a large scene's comes from a few
 * squares of it. */
const NadirNode *nadir_bayes_shrink_new(const NadirBuild *build, const NadirLevels *levels);
