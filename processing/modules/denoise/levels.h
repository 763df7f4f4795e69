/* A band's wavelet transform as nodes, one for each level, anchored to the scene's corner. */
#pragma once

#include "modules/denoise/denoise-maths.h"
#include "pipeline/build.h"

/* In a single pass to a file, the finest levels are computed anew for each tile that needs them.
 * The coarser ones reach too far for that, and are small enough to be cached. This gives 2 or 3. */
int nadir_levels_count_fine(const NadirNode *band, int taps);

/* The side of the squares of a band from which the blocks of the coarser levels are begun. */
enum {
    NADIR_COARSE_TILE = 2 * NADIR_TILE
};

/* Consecutive signals, so that levels can be the inputs of a node. */
typedef struct {
    NadirSignal samples; /* the band, or the approximation of the finer level */
    NadirSignal details[NADIR_DETAILS];
} NadirLevel;

enum {
    NADIR_LEVEL_SIGNALS = sizeof(NadirLevel) / sizeof(NadirSignal)
};

/* Fills `count` levels, the finest first. `is_surveyed` says that a pass over the whole band will
 * need its fine details anyway. */
void nadir_levels_decompose(const NadirBuild *build, NadirSignal band, NadirWavelet wavelet,
                            gboolean is_surveyed, NadirLevel *levels, int count);

/* The band with its details thresholded, as `analysis` says if it is not NULL. */
NadirSignal nadir_levels_shrink(const NadirBuild *build, const NadirLevel *levels, int count,
                                NadirMerge settings, const NadirNode *analysis);
