/* The nodes that give coarse bands the detail of a fine one. */
#pragma once

#include "methods/statistics/regression.h"
#include "modules/pansharpen/pansharpen-maths.h"
#include "pipeline/build.h"

typedef struct {
    NadirUpsampling upsampling;
    NadirSampling sampling;
    const NadirNode *psf; /* an analysis that yields the NadirPsf which fits the bands best */
    NadirSignal fine, reduced, details;
} NadirSharpener;

/* The blur of the coarse grid is estimated from some of its `bands`. */
NadirSharpener nadir_sharpener_new(const NadirBuild *build, NadirNesting nesting, NadirSignal fine,
                                   const NadirSignal *bands, int band_count);

NadirSignal nadir_sharpener_apply(const NadirSharpener *sharpener, const NadirBuild *build,
                                  NadirSignal band);
