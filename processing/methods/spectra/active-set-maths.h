/* Constrained unmixing with any spectra, at one pixel.
 *
 * This is Lawson and Hanson's active-set NNLS on the normal equations, with a Cholesky factor that
 * grows by a row for each spectrum that joins. FCLS needs no penalty weight: the u ≥ 0 that
 * minimises |(E − x·1ᵀ)u|² + ρ(Σu − 1)² is, for any ρ > 0, a multiple of its answer. */
#pragma once

#include "methods/spectra/mixture-maths.h"

/* The items of each array are `stride` apart, so that the threads of a GPU can interleave theirs.
 */
typedef struct {
    const NadirMixture *mixture;
    ptrdiff_t stride;

    /* For each spectrum. */
    double *dots;       /* given */
    double *abundances; /* the gradient, until the solver finishes */
    double *shifts; /* the normal matrix is the Gram matrix minus shifts[row] and shifts[column] */
    double *right_side; /* of the normal equations */

    /* For each of the active spectra. */
    int active_count;
    int *active;
    double *amounts, *trial;
    double *forward; /* the right side after forward substitution */
    double *factor;  /* packed by rows, with reciprocals on the diagonal */
} NadirSolver;

NADIR_INLINE size_t nadir_solver_doubles(const NadirMixture *mixture)
{
    size_t active = mixture->max_active;
    return 3 * (mixture->count + active) + active * (active + 1) / 2;
}

/* Takes nadir_solver_doubles items of `work`, and `max_active` of `active`. */
NADIR_INLINE NadirSolver nadir_solver_new(const NadirMixture *mixture, double *work, int *active,
                                          ptrdiff_t stride)
{
    NadirSolver solver = {mixture, stride};
    solver.abundances = work;
    solver.shifts = solver.abundances + mixture->count * stride;
    solver.right_side = solver.shifts + mixture->count * stride;
    solver.active = active;
    solver.amounts = solver.right_side + mixture->count * stride;
    solver.trial = solver.amounts + mixture->max_active * stride;
    solver.forward = solver.trial + mixture->max_active * stride;
    solver.factor = solver.forward + mixture->max_active * stride;
    return solver;
}

#define NADIR_AT(array, index) solver->array[(index)*solver->stride]

NADIR_INLINE double nadir_solver_entry(const NadirSolver *solver, int row, int column)
{
    return nadir_mixture_gram(solver->mixture, row)[column] - NADIR_AT(shifts, row) -
           NADIR_AT(shifts, column);
}

/* Makes a spectrum active, unless it depends on those that are. */
NADIR_INLINE bool nadir_solver_add(NadirSolver *solver, int spectrum, double amount)
{
    int place = solver->active_count;
    int start = place * (place + 1) / 2;
    double diagonal = nadir_solver_entry(solver, spectrum, spectrum);
    double pivot = diagonal;
    double right = NADIR_AT(right_side, spectrum);
    for (int i = 0, row = 0; i < place; i++, row += i) {
        double value = nadir_solver_entry(solver, spectrum, NADIR_AT(active, i));
        for (int j = 0; j < i; j++)
            value -= NADIR_AT(factor, row + j) * NADIR_AT(factor, start + j);
        value *= NADIR_AT(factor, row + i);
        NADIR_AT(factor, start + i) = value;
        pivot -= value * value;
        right -= value * NADIR_AT(forward, i);
    }
    if (!(pivot > 1e-13 * diagonal))
        return false;
    NADIR_AT(factor, start + place) = 1 / sqrt(pivot);
    NADIR_AT(forward, place) = right * NADIR_AT(factor, start + place);
    NADIR_AT(active, place) = spectrum;
    NADIR_AT(amounts, place) = amount;
    solver->active_count++;
    return true;
}

/* Adds the spectrum along which the error falls fastest. False if it falls along none. */
NADIR_INLINE bool nadir_solver_grow(NadirSolver *solver, double tolerance)
{
    int count = solver->mixture->count;
    double total = 0;
    double shifted = 0;
    for (int i = 0; i < solver->active_count; i++) {
        total += NADIR_AT(amounts, i);
        shifted += NADIR_AT(amounts, i) * NADIR_AT(shifts, NADIR_AT(active, i));
    }
    for (int j = 0; j < count; j++)
        NADIR_AT(abundances, j) = NADIR_AT(right_side, j) + shifted + total * NADIR_AT(shifts, j);
    for (int i = 0; i < solver->active_count; i++) {
        const double *row = nadir_mixture_gram(solver->mixture, NADIR_AT(active, i));
        double amount = NADIR_AT(amounts, i);
        for (int j = 0; j < count; j++)
            NADIR_AT(abundances, j) -= amount * row[j];
    }
    for (int i = 0; i < solver->active_count; i++)
        NADIR_AT(abundances, NADIR_AT(active, i)) = 0;

    while (solver->active_count < solver->mixture->max_active) {
        int steepest = -1;
        double slope = tolerance;
        for (int j = 0; j < count; j++) {
            steepest = NADIR_AT(abundances, j) > slope ? j : steepest;
            slope = NADIR_AT(abundances, j) > slope ? NADIR_AT(abundances, j) : slope;
        }
        if (steepest < 0 || nadir_solver_add(solver, steepest, 0))
            return steepest >= 0;
        NADIR_AT(abundances, steepest) = 0;
    }
    return false;
}

/* Moves towards the free optimum of the active spectra. If one of them reaches zero on the way, it
 * is dropped there, and the answer is false. */
NADIR_INLINE bool nadir_solver_move(NadirSolver *solver)
{
    int count = solver->active_count;
    int blocking = -1;
    double step = 1;
    for (int i = 0; i < count; i++)
        NADIR_AT(trial, i) = NADIR_AT(forward, i);
    for (int i = count - 1; i >= 0; i--) {
        int row = i * (i + 1) / 2;
        NADIR_AT(trial, i) *= NADIR_AT(factor, row + i);
        double value = NADIR_AT(trial, i);
        for (int j = 0; j < i; j++)
            NADIR_AT(trial, j) -= value * NADIR_AT(factor, row + j);
        double amount = NADIR_AT(amounts, i);
        if (value < 0 && amount <= step * (amount - value)) {
            step = amount / (amount - value);
            blocking = i;
        }
    }
    for (int i = 0; i < count; i++) {
        double amount = NADIR_AT(amounts, i) + step * (NADIR_AT(trial, i) - NADIR_AT(amounts, i));
        NADIR_AT(amounts, i) = amount > 0 ? amount : 0;
    }
    if (blocking < 0)
        return true;

    solver->active_count = blocking;
    for (int i = blocking + 1; i < count; i++)
        nadir_solver_add(solver, NADIR_AT(active, i), NADIR_AT(amounts, i));
    return false;
}

/* In these `squares` is the pixel's x·x, which must be finite. A solver starts, iterates and
 * finishes. Between calls all the state is in it, so a GPU can spread the rounds over several
 * launches. */
NADIR_INLINE void nadir_solver_start(NadirSolver *solver, double squares)
{
    const NadirMixture *mixture = solver->mixture;
    bool sums_to_one = mixture->method == NADIR_UNMIX_FCLS;
    double rho = mixture->mean_squares + squares;
    for (int j = 0; j < mixture->count; j++) {
        NADIR_AT(shifts, j) = sums_to_one ? NADIR_AT(dots, j) - (squares + rho) / 2 : 0;
        NADIR_AT(right_side, j) = sums_to_one ? rho : NADIR_AT(dots, j);
    }
    solver->active_count = 0;
}

/* Only rounding could make the rounds cycle. */
NADIR_INLINE int nadir_solver_max_rounds(const NadirMixture *mixture)
{
    return 4 * mixture->count;
}

/* Takes at most `count` rounds, and gives true if the answer needs no more. */
NADIR_INLINE bool nadir_solver_iterate(NadirSolver *solver, double squares, int count)
{
    const NadirMixture *mixture = solver->mixture;
    double scale = mixture->method == NADIR_UNMIX_FCLS ? mixture->mean_squares + squares
                                                       : sqrt(mixture->mean_squares * squares);
    for (int round = 0; round < count; round++) {
        if (!nadir_solver_grow(solver, 1e-13 * scale))
            return true;
        while (!nadir_solver_move(solver))
            continue;
    }
    return false;
}

/* Sets the abundances. */
NADIR_INLINE void nadir_solver_finish(NadirSolver *solver)
{
    double sum = 0;
    for (int i = 0; i < solver->active_count; i++)
        sum += NADIR_AT(amounts, i);
    const bool sums_to_one = solver->mixture->method == NADIR_UNMIX_FCLS && sum > 0;
    const double scale = sums_to_one ? 1 / sum : 1;
    for (int j = 0; j < solver->mixture->count; j++)
        NADIR_AT(abundances, j) = 0;
    for (int i = 0; i < solver->active_count; i++)
        NADIR_AT(abundances, NADIR_AT(active, i)) = scale * NADIR_AT(amounts, i);
}

#undef NADIR_AT
