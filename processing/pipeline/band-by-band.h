/* Builds the steps of modules that treat each band by itself (`is_per_band`). */
#pragma once

#include "pipeline/build.h"

const NadirImage *nadir_build_band_by_band(NadirBuild *build, const NadirImage *input,
                                           GError **error);
