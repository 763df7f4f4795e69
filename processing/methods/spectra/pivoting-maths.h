/* Constrained unmixing with a few independent spectra, by block principal pivoting (Júdice and
 * Pires 1994). All pixels share the spectra, so the normal equations of every subset are inverted
 * beforehand, and a pivot takes only the product of a small matrix with the pixel's dot products.
 *
 * That matrix is the subset's tableau. For a spectrum in the subset it gives the abundance, and for
 * any other the negated abundance that it would get by joining. If none of those values is
 * negative, the Karush–Kuhn–Tucker conditions hold and the abundances are the answer. */
#pragma once

#include "methods/spectra/mixture-maths.h"

enum {
    NADIR_BLOCK_PIVOTS = 6,
    NADIR_MAX_PIVOTS = 24, /* after which a pixel is left to the active sets */
};

/* Fills `values`, which has room for the tableau's pitch. Gives a bit for each negative one.
 * `count` is apart from the mixture so that a loop can pass a constant. */
NADIR_INLINE unsigned nadir_tableau_apply(const NadirMixture *mixture, int count, unsigned subset,
                                          const double *dots, ptrdiff_t stride, double *values)
{
    const double *tableau = nadir_mixture_tableau(mixture, subset);
    const ptrdiff_t pitch = mixture->tableau_pitch;
    unsigned infeasible = 0;
    for (int first = 0; first < count; first += NADIR_DOUBLE_LANES) {
        NadirDoubles sum = nadir_doubles_load(tableau + count * pitch + first);
        for (int row = 0; row < count; row++)
            sum = nadir_doubles_fma(nadir_doubles_load(tableau + row * pitch + first),
                                    nadir_doubles_of(dots[row * stride]), sum);
        nadir_doubles_store(values + first, sum);
        infeasible |= nadir_doubles_negative_bits(sum) << first;
    }
    return infeasible;
}

/* The next subset, starting from that of all spectra. Exchanging every infeasible spectrum is
 * quick but may cycle, so later rounds exchange only the first, by Murty's rule. */
NADIR_INLINE unsigned nadir_pivot(unsigned subset, unsigned infeasible, int round)
{
    const unsigned first = infeasible & (0U - infeasible);
    return subset ^ (round < NADIR_BLOCK_PIVOTS ? infeasible : first);
}

/* From a value of a tableau in which none is negative. */
NADIR_INLINE double nadir_tableau_abundance(double value, unsigned subset, int spectrum)
{
    return (subset >> spectrum & 1) != 0 ? value : 0;
}
