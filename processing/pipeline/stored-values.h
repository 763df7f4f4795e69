/* The choice between physical values and the numbers that a file stores, for the few steps that
 * offer it. raster/packing.h explains the two. */
#pragma once

#include "pipeline/build.h"
#include "raster/packing.h"

extern const NadirChoice nadir_stored_values_choices[];

/* The type and the default of such a parameter. */
#define NADIR_SCALED_OR_STORED                                                                     \
    .type = NADIR_PARAMETER_CHOICE, .default_value = "scaled",                                     \
    .choices = nadir_stored_values_choices

gboolean nadir_build_wants_stored(const NadirBuild *build, const char *name);

/* The image, packed or unpacked as that parameter says. */
const NadirImage *nadir_build_scaled_or_stored(const NadirBuild *build, const char *name,
                                               const NadirImage *image);
