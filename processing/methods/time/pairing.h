/* Makes scenes of different dates, sensors and grids comparable, band by band. */
#pragma once

#include "pipeline/build.h"

/* The images with only the bands that all have, in the first one's order and on `grid`. Bands are
 * matched by role, else by name, and else by their place if there are as many. They are harmonised
 * (harmonise.h). It refuses other units, and a mix of Level 1 and Level 2. `names` are for
 * messages. */
const NadirImage **nadir_build_pairing(const NadirBuild *build, const NadirImage *const *images,
                                       const char *const *names, int count, const NadirGrid *grid,
                                       GError **error);
