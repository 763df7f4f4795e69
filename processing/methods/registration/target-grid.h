/* The grid that a step is told to make. */
#pragma once

#include "pipeline/build.h"

/* --crs, --resolution, --like and --resample. */
extern const NadirParameter nadir_target_parameters[];

/* The grid that those parameters give, at the build's level. It covers `ground`, from which it also
 * takes whatever they leave open. */
gboolean nadir_build_target(const NadirBuild *build, const NadirGrid *ground, NadirGrid *target,
                            GError **error);
