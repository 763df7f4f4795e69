/* The per-pixel search for the highest of some scores. */
#pragma once

#include "engine/sample.h"

/* Scores are multiplied by `sign`. A pixel with none from the minimum on has the class 0. */
typedef struct {
    float sign, min_score;
} NadirScoreRanking;

/* Takes one more score into the best so far, which starts just under the ranking's minimum. A
 * missing score is final, since nothing is greater than NaN. The selects vectorise. */
NADIR_INLINE void nadir_update_best_score(float score, int code, float *best, int *winner)
{
    *winner = nadir_is_missing(score) ? NADIR_NO_CLASS : score > *best ? code : *winner;
    *best = score > *best || nadir_is_missing(score) ? score : *best;
}
