/* The one formula behind all spectral indices. */
#pragma once

#include "base/portable.h"

/* Every index is scale × (a − b) / (a + b_weight × b + c_weight × c + constant). */
typedef struct {
    float scale, b_weight, c_weight, constant;
} NadirIndexFormula;

NADIR_INLINE float nadir_index(NadirIndexFormula formula, float a, float b, float c)
{
    float denominator = a + formula.b_weight * b + formula.c_weight * c + formula.constant;
    float index = formula.scale * (a - b) / denominator;
    return denominator != 0 ? index : NAN;
}
