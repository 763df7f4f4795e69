#pragma once

#include "engine/sample.h"

/* Scores are multiplied by `sign`. A pixel with none from `least` on has the class 0. */
typedef struct {
    float sign, least;
} NadirRanking;

/* Takes one more score into the best so far, which starts from the number under `least`. */
NADIR_INLINE void nadir_offer_score(float score, int code, float *best, int *winner)
{
    *winner = nadir_is_missing(score) ? NADIR_NO_CLASS : score > *best ? code : *winner;
    *best = score > *best || nadir_is_missing(score) ? score : *best;
}
