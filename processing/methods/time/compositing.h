/* Reduces the values that a pixel has on several dates to one. */
#pragma once

#include "methods/time/compositing-maths.h"
#include "pipeline/build.h"

/* By a method that has one input for each date, and picks no date. */
NadirSignal nadir_build_reduction(const NadirBuild *build, NadirCompositeMethod method,
                                  const NadirSignal *dates, int count);

/* For a `result` that has at each pixel the value of one of the `dates`. If those are a class map,
 * it becomes one again. Sets how `band` marks no data. */
NadirSignal nadir_build_picked_band(const NadirBuild *build, NadirBand *band, NadirSignal result,
                                    const NadirSignal *dates, int count);
