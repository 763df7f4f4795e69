/* Wavelet shrinkage. The transform is linear and exact, so the result is the input less the
 * synthesis of what thresholding takes from the details. That noise needs no approximation, is
 * zero for a threshold of zero, and leaves the input's gaps where they are. */
#pragma once

#include "engine/task.h"
#include "filters/wavelet-maths.h"

enum {
    NADIR_MOST_LEVELS = 20,
    NADIR_DETAILS = 3,
};

/* The outputs of a split. */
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
    float thresholds[NADIR_MOST_LEVELS][NADIR_DETAILS];
} NadirBayesShrink;

/* The inputs of a merge are the noise of the coarser levels if there are any, the three details,
 * and at the finest level the band. */
typedef struct {
    NadirWavelet wavelet;
    int level; /* 0 is the finest */
    int has_coarser;
    int is_hard;
    float threshold; /* unless the node has an analysis */
} NadirMerge;

static inline float nadir_merge_threshold(const NadirTask *task, int detail)
{
    const NadirMerge *merge = (const NadirMerge *)task->settings;
    const NadirBayesShrink *automatic = (const NadirBayesShrink *)task->analysis;
    return automatic != NULL ? automatic->thresholds[merge->level][detail] : merge->threshold;
}

/* What thresholding takes away from a detail. `ceiling` is the threshold if that is soft, and 0 if
 * it is hard. */
NADIR_INLINE NadirVector nadir_detail_noise(NadirVector detail, float threshold, float ceiling)
{
    return nadir_vector_select(nadir_vector_abs(detail) < threshold, detail,
                               nadir_vector_copy_sign(nadir_vector_of(ceiling), detail));
}
