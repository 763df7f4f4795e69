/* Wavelet shrinkage. The transform is linear and exact, so the result is the input less the
 * synthesis of what thresholding takes from the details. That noise needs no approximation, is
 * zero for a threshold of zero, and leaves the input's gaps where they are.
 *
 * Details are never stored: making them again costs less than fetching them. So there are three
 * kernels, each on the samples of a level, which are the band or the approximation before it.
 *
 * - wavelet-smooth gives their approximation.
 * - wavelet-survey sums their details, for the automatic threshold.
 * - wavelet-shrink gives their noise, with that of the coarser levels. */
#pragma once

#include "engine/task.h"
#include "methods/filters/wavelet-maths.h"

enum {
    NADIR_MAX_WAVELET_LEVELS = 20,
    NADIR_DETAILS = 3,
};

enum {
    NADIR_APPROXIMATION,
    NADIR_DETAIL_ACROSS, /* high frequencies along rows */
    NADIR_DETAIL_DOWN,
    NADIR_DETAIL_DIAGONAL,
    NADIR_SUBBANDS,
};

/* The result of a band's analysis. */
typedef struct {
    double noise;
    float thresholds[NADIR_MAX_WAVELET_LEVELS][NADIR_DETAILS];
} NadirBayesShrink;

/* The inputs of wavelet-shrink are the samples, and the noise of the coarser levels if there are
 * any. At the finest level it gives the samples less their noise. */
typedef struct {
    NadirWavelet wavelet;
    int level; /* 0 is the finest */
    int is_hard;
    float threshold; /* unless the node has an analysis */
} NadirShrinkage;

/* For each subband; those of the approximation are not used. */
typedef struct {
    float thresholds[NADIR_SUBBANDS];
    float ceilings[NADIR_SUBBANDS]; /* the threshold if that is soft, and 0 if it is hard */
} NadirThresholds;

static inline NadirThresholds nadir_thresholds_of(const NadirTask *task)
{
    const NadirShrinkage *settings = (const NadirShrinkage *)task->settings;
    const NadirBayesShrink *automatic = (const NadirBayesShrink *)task->analysis;
    NadirThresholds thresholds = {{0}, {0}};
    for (int i = 1; i < NADIR_SUBBANDS; i++) {
        thresholds.thresholds[i] =
            automatic != NULL ? automatic->thresholds[settings->level][i - 1] : settings->threshold;
        thresholds.ceilings[i] = settings->is_hard ? 0 : thresholds.thresholds[i];
    }
    return thresholds;
}

/* What thresholding takes away from a detail. */
NADIR_INLINE NadirVector nadir_detail_noise(NadirVector detail, float threshold, float ceiling)
{
    return nadir_vector_select(nadir_vector_abs(detail) < threshold, detail,
                               nadir_vector_copy_sign(nadir_vector_of(ceiling), detail));
}
