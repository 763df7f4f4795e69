/* Builds a step that treats each band by itself. Bands that were repeated to fit the image's grid
 * go through it at their own resolution, and side bands go through it too. */
#pragma once

#include "pipeline/build.h"

const NadirImage *nadir_build_band_by_band(NadirBuild *build, const NadirImage *input,
                                           GError **error);
