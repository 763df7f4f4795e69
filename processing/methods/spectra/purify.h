/* Draws endmembers from single pixels, which are noisy and extreme, to the means of their
 * materials. */
#pragma once

#include "methods/spectra/spectra.h"

/* An analysis that gives the spectra of another, purified. Those without a pixel stay as they are.
 */
const NadirNode *nadir_build_purified(const NadirBuild *build, const NadirCube *cube,
                                      const NadirNode *spectra);
