/* Class maps from files that do not say that they are such. */
#pragma once

#include "pipeline/build.h"

/* The image as a class map of bytes. A wide one gives its index (raster/class-map.h), and if a step
 * returns that, the plan restores the codes. Any other single band must hold whole numbers from 0
 * to 254, which become classes without names; that is checked when the pixels are computed. */
const NadirImage *nadir_build_codes(const NadirBuild *build, const NadirImage *image,
                                    GError **error);
