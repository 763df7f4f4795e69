/* Harmonic regression for pixels that each have their own gaps. A NadirVector holds several pixels
 * on the CPU and one on a GPU. Nothing is fused, so all back ends give the same bits. */
#pragma once

#include "raster/operations/vector.h"

enum {
    NADIR_DAYS_PER_YEAR = 365, /* 29 February counts as 1 March */
    NADIR_MAX_HARMONICS = 4,
};

/* The regressors of a date. */
enum {
    NADIR_TERM_CONSTANT,
    NADIR_TERM_YEARS,     /* since an origin near the dates, which keeps them precise */
    NADIR_TERM_HARMONICS, /* from here on: cos 2πt, sin 2πt, cos 4πt and so on */
    NADIR_MAX_TERMS = NADIR_TERM_HARMONICS + 2 * NADIR_MAX_HARMONICS
};

typedef struct {
    float terms[NADIR_MAX_TERMS];
    float decimal_year;
    int day_of_year; /* from 0 */

    /* The dates before and after it when all are ordered by their day of the year, in a ring. */
    int earlier_in_season, later_in_season;
} NadirHarmonicDate;

NADIR_INLINE void nadir_lanes_store(float *to, NadirVector values)
{
    memcpy(to, &values, sizeof values);
}

NADIR_INLINE NadirVector nadir_lanes_sqrt(NadirVector values)
{
    float lanes[sizeof values / sizeof(float)];
    nadir_lanes_store(lanes, values);
    for (size_t i = 0; i < sizeof lanes / sizeof *lanes; i++)
        lanes[i] = sqrtf(lanes[i]);
    return nadir_vector_load(lanes);
}

NADIR_INLINE NadirMask nadir_lanes_are_finite(NadirVector values)
{
    return nadir_vector_abs(values) < INFINITY;
}

NADIR_INLINE NadirVector nadir_lanes_max(NadirVector a, NadirVector b)
{
    return nadir_vector_select(b > a, b, a);
}

NADIR_INLINE NadirVector nadir_lanes_or_zero(NadirMask mask, NadirVector values)
{
    return nadir_vector_select(mask, values, nadir_vector_of(0));
}

NADIR_INLINE NadirVector nadir_lanes_or_missing(NadirMask mask, NadirVector values)
{
    return nadir_vector_select(mask, values, nadir_vector_of(NAN));
}

/* 1 in the lanes of the mask, and 0 in the others. */
NADIR_INLINE NadirVector nadir_lanes_count(NadirMask mask)
{
    return nadir_lanes_or_zero(mask, nadir_vector_of(1));
}

/* The last finite one of values that lie `stride` floats apart, or 0. Fits subtract it, so that an
 * offset costs no precision and a constant pixel has no residual. */
NADIR_INLINE NadirVector nadir_last_finite(const float *values, ptrdiff_t stride, int count)
{
    NadirVector last = nadir_vector_of(0);
    for (int date = 0; date < count; date++) {
        const NadirVector value = nadir_vector_load(values + date * stride);
        last = nadir_vector_select(nadir_lanes_are_finite(value), value, last);
    }
    return last;
}

/* Least squares by Givens rotations without square roots (Gentleman 1973). Unlike the normal
 * equations they stay precise in float32 on a few close dates. */
typedef struct {
    NadirVector pivots[NADIR_MAX_TERMS];
    NadirVector rows[NADIR_MAX_TERMS][NADIR_MAX_TERMS + 1]; /* a unit triangle, and the values */
} NadirGivensFit;

/* The pivots begin above zero, so that a term which the dates leave open comes out as zero. */
NADIR_INLINE void nadir_givens_begin(NadirGivensFit *fit, int term_count)
{
    for (int row = 0; row < term_count; row++) {
        fit->pivots[row] = nadir_vector_of(1e-9F);
        for (int column = row + 1; column <= term_count; column++)
            fit->rows[row][column] = nadir_vector_of(0);
    }
}

/* Adds a date in the lanes where it `is_used`, and gives its recursive residual; elsewhere 0. */
NADIR_INLINE NadirVector nadir_givens_add(NadirGivensFit *fit, int term_count, const float *terms,
                                          NadirVector value, NadirMask is_used)
{
    NadirVector rest[NADIR_MAX_TERMS + 1];
    for (int column = 0; column < term_count; column++)
        rest[column] = nadir_vector_of(terms[column]);
    rest[term_count] = nadir_lanes_or_zero(is_used, value);
    NadirVector weight = nadir_lanes_count(is_used);
    NADIR_UNROLL
    for (int row = 0; row < term_count; row++) {
        const NadirVector weighted = weight * rest[row];
        const NadirVector pivot = fit->pivots[row] + weighted * rest[row];
        const NadirVector inverse = 1.0F / pivot;
        const NadirVector cosine =
            nadir_vector_select(is_used, fit->pivots[row] * inverse, nadir_vector_of(1));
        const NadirVector sine = weighted * inverse;
        fit->pivots[row] = pivot;
        weight *= cosine;
        NADIR_UNROLL
        for (int column = row + 1; column <= term_count; column++) {
            const NadirVector held = fit->rows[row][column];
            fit->rows[row][column] = cosine * held + sine * rest[column];
            rest[column] -= rest[row] * held;
        }
    }
    return nadir_lanes_or_zero(is_used, rest[term_count] * nadir_lanes_sqrt(weight));
}

NADIR_INLINE void nadir_givens_solve(const NadirGivensFit *fit, int term_count,
                                     NadirVector *coefficients)
{
    for (int row = term_count - 1; row >= 0; row--) {
        coefficients[row] = fit->rows[row][term_count];
        for (int column = row + 1; column < term_count; column++)
            coefficients[row] -= fit->rows[row][column] * coefficients[column];
    }
}

NADIR_INLINE NadirVector nadir_harmonic_value(const NadirVector *coefficients, int term_count,
                                              const float *terms)
{
    NadirVector sum = nadir_vector_of(0);
    for (int term = 0; term < term_count; term++)
        sum += coefficients[term] * terms[term];
    return sum;
}
