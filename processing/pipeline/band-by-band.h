/* Builds the steps of modules that treat each band by itself (`is_per_band`). */
#pragma once

#include "pipeline/build.h"

/* Bands that were repeated to fit the image's grid go through the step at their own resolution, and
 * side bands go through it too. */
const NadirImage *nadir_build_band_by_band(NadirBuild *build, const NadirImage *input,
                                           GError **error);
