/* A band's wavelet transform as nodes, anchored to the scene's corner. */
#pragma once

#include "modules/denoise/denoise-maths.h"
#include "pipeline/build.h"

typedef struct {
    NadirWavelet wavelet;
    int count;
    NadirSignal samples[NADIR_MAX_WAVELET_LEVELS]; /* the band, and then each one's approximation */
} NadirLevels;

NadirLevels nadir_levels_decompose(const NadirBuild *build, NadirSignal band, NadirWavelet wavelet,
                                   int count);

/* The band with its details thresholded, as `analysis` says if it is not NULL. */
NadirSignal nadir_levels_shrink(const NadirBuild *build, const NadirLevels *levels,
                                NadirShrinkage settings, const NadirNode *analysis);
