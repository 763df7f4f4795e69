/* The formulas behind all spectral indices, of the reflectances a, b, c and d. */
#pragma once

#include "base/portable.h"

enum {
    NADIR_MAX_INDEX_BANDS = 4
};

typedef enum {
    NADIR_INDEX_RATIO, /* scale × (a − b) / (a + b_weight × b + c_weight × c + constant) */
    NADIR_INDEX_SUMS,  /* the normalised difference of a + b and c + d */
    NADIR_INDEX_MSAVI, /* of near infrared and red: the second form in Qi and others 1994 */
} NadirIndexKind;

typedef struct {
    NadirIndexKind kind;
    float scale, b_weight, c_weight, constant;
} NadirIndexFormula;

NADIR_INLINE float nadir_index_divide(float numerator, float denominator)
{
    float quotient = numerator / denominator;
    return denominator != 0 ? quotient : NAN;
}

/* `kind` is apart from the formula so that a loop can pass a constant. */
NADIR_INLINE float nadir_index(NadirIndexKind kind, NadirIndexFormula formula, float a, float b,
                               float c, float d)
{
    if (kind == NADIR_INDEX_SUMS)
        return nadir_index_divide((a + b) - (c + d), (a + b) + (c + d));
    if (kind == NADIR_INDEX_MSAVI)
        return a + 0.5F - sqrtf((a - 0.5F) * (a - 0.5F) + 2 * b);
    return nadir_index_divide(formula.scale * (a - b),
                              a + formula.b_weight * b + formula.c_weight * c + formula.constant);
}
