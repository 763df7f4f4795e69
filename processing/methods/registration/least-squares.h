/* Linear least squares through LAPACK. Matrices are stored column by column. */
#pragma once

#include <glib.h>

/* Solves rows ≥ columns equations for `sides` right-hand sides, whose first `columns` rows become
 * the solutions. It overwrites the matrix. FALSE if the columns are dependent. */
gboolean nadir_least_squares(double *matrix, int rows, int columns, double *right, int sides);

/* Normal equations, for many observations that each touch a few unknowns. Each observation has two
 * values, which are fitted apart. */
typedef struct {
    int count;
    double *matrix;
    double *solution; /* for the first values, and then for the second */
} NadirEquations;

typedef struct {
    int unknown; /* negative for one that is held at 0 */
    double factor;
} NadirTerm;

NadirEquations nadir_equations_new(int count);
void nadir_equations_clear(NadirEquations *equations);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NadirEquations, nadir_equations_clear)

void nadir_equations_add(NadirEquations *equations, const NadirTerm *terms, int term_count,
                         double first, double second, double weight);
/* If the equations do not settle every unknown, the solution is all 0. */
void nadir_equations_solve(NadirEquations *equations);

/* Rounds to a multiple of 2^-bits. Fits are rounded well below their accuracy, so that exact
 * answers come out exact, and so that LAPACK's last bits, which vary by machine, reach no pixel. */
double nadir_round_to_bits(double value, int bits);
