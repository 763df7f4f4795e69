/* The table of spectral indices, and the band that each makes of a scene. */
#pragma once

#include "pipeline/build.h"

/* One for each index. */
extern const NadirChoice nadir_index_choices[];

/* `word` is that of one of the choices. Counts are calibrated first. */
const NadirImage *nadir_build_index(const NadirBuild *build, const NadirImage *image,
                                    const char *word, GError **error);
