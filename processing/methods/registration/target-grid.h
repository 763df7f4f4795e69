/* The grid that a step is told to make. */
#pragma once

#include "pipeline/build.h"

/* --crs, --resolution, --like and --resample. */
extern const NadirParameter nadir_target_parameters[];

/* By those, at the build's level. Where they are silent it follows `ground`, which it covers. */
gboolean nadir_build_target(const NadirBuild *build, const NadirGrid *ground, NadirGrid *target,
                            GError **error);
