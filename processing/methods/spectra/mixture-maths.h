/* The linear mixing model, which is inverted from a pixel's dot products with the spectra. The
 * constrained methods are solved in pivoting-maths.h if possible, and else in active-set-maths.h.
 *
 * The sums are doubles: the normal equations square the spectra's condition number, and the error
 * is a small difference of large terms. */
#pragma once

#include "methods/spectra/doubles.h"

/* In the order of the choices. */
typedef enum {
    NADIR_UNMIX_LS,
    NADIR_UNMIX_NNLS,
    NADIR_UNMIX_FCLS,
    NADIR_UNMIX_SCALED,
} NadirUnmixMethod;

enum {
    NADIR_MAX_PIVOTED_SPECTRA = 10, /* whose tableaux take 1.4 MB */
    NADIR_MAX_TABLEAU_PITCH = 16,
};

/* In memory it is followed by the spectra, whose values all fit in float32, their Gram matrix, its
 * pseudo-inverse, and perhaps a tableau for each subset of the spectra. */
typedef struct {
    NadirUnmixMethod method;
    int count, band_count;
    int max_active;    /* spectra in one pixel's answer */
    int tableau_count; /* 0, or 2 to the power of `count` */
    int tableau_pitch; /* `count`, rounded up to whole vectors of any CPU */
    double mean_squares;
} NadirMixture;

NADIR_INLINE double *nadir_mixture_spectrum(const NadirMixture *mixture, int index)
{
    return (double *)(mixture + 1) + (ptrdiff_t)index * mixture->band_count;
}

NADIR_INLINE double *nadir_mixture_gram(const NadirMixture *mixture, int row)
{
    return nadir_mixture_spectrum(mixture, mixture->count) + (ptrdiff_t)row * mixture->count;
}

NADIR_INLINE double *nadir_mixture_inverse(const NadirMixture *mixture, int row)
{
    return nadir_mixture_gram(mixture, mixture->count + row);
}

/* `subset` has a bit for each spectrum. A tableau has a row for each dot product, and then one of
 * constants. */
NADIR_INLINE double *nadir_mixture_tableau(const NadirMixture *mixture, unsigned subset)
{
    const ptrdiff_t size = (ptrdiff_t)(mixture->count + 1) * mixture->tableau_pitch;
    return nadir_mixture_inverse(mixture, mixture->count) + subset * size;
}

NADIR_INLINE size_t nadir_mixture_size(const NadirMixture *mixture)
{
    const size_t count = mixture->count;
    const size_t tableaux = (count + 1) * mixture->tableau_pitch * mixture->tableau_count;
    return sizeof *mixture +
           sizeof(double) * (count * (mixture->band_count + 2 * count) + tableaux);
}

/* A vector of pixels. The items of one spectrum are `stride` before those of the next. */
typedef struct {
    const double *dots;
    double *abundances;
    ptrdiff_t stride;
} NadirMixedPixels;

NADIR_INLINE NadirDoubles nadir_mixture_row_times(const NadirMixture *mixture, const double *row,
                                                  const double *items, ptrdiff_t stride)
{
    NadirDoubles sum = nadir_doubles_of(0);
    for (int j = 0; j < mixture->count; j++)
        sum = nadir_doubles_fma(nadir_doubles_of(row[j]), nadir_doubles_load(items + j * stride),
                                sum);
    return sum;
}

/* Sets the abundances of `ls`. */
NADIR_INLINE void nadir_mixture_solve_freely(const NadirMixture *mixture, NadirMixedPixels pixels)
{
    for (int j = 0; j < mixture->count; j++)
        nadir_doubles_store(pixels.abundances + j * pixels.stride,
                            nadir_mixture_row_times(mixture, nadir_mixture_inverse(mixture, j),
                                                    pixels.dots, pixels.stride));
}

/* Makes the abundances final, and gives the RMSE. All are NaN where `squares`, the pixel's x·x, is
 * not finite. */
NADIR_INLINE NadirDoubles nadir_mixture_finish(const NadirMixture *mixture, NadirMixedPixels pixels,
                                               NadirDoubles squares)
{
    const NadirDoubles zero = nadir_doubles_of(0);
    const NadirDoubles one = nadir_doubles_of(1);
    const NadirDoubles missing = nadir_doubles_of(NAN);
    NadirDoubles error = squares;
    NadirDoubles sum = zero;
    for (int j = 0; j < mixture->count; j++) {
        const NadirDoubles abundance = nadir_doubles_load(pixels.abundances + j * pixels.stride);
        const NadirDoubles dot = nadir_doubles_load(pixels.dots + j * pixels.stride);
        const NadirDoubles fitted_dot = nadir_mixture_row_times(
            mixture, nadir_mixture_gram(mixture, j), pixels.abundances, pixels.stride);
        error = nadir_doubles_fma(abundance, fitted_dot - 2 * dot, error);
        sum += abundance;
    }

    NadirDoubles scale = one;
    if (mixture->method == NADIR_UNMIX_SCALED)
        scale = one / nadir_doubles_select(sum > 0, sum, one);
    for (int j = 0; j < mixture->count; j++) {
        double *abundance = pixels.abundances + j * pixels.stride;
        const NadirDoubles scaled = scale * nadir_doubles_load(abundance);
        nadir_doubles_store(abundance, nadir_doubles_select(squares < INFINITY, scaled, missing));
    }
    error = nadir_doubles_select(error > 0, error, zero);
    const NadirDoubles rmse = nadir_doubles_sqrt(error / (double)mixture->band_count);
    return nadir_doubles_select(squares < INFINITY, rmse, missing);
}

/* Of a spectrum that was wanted but not found. */
NADIR_INLINE float nadir_absent_abundance(float rmse)
{
    return nadir_is_missing(rmse) ? rmse : 0;
}
