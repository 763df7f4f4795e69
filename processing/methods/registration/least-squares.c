#include "methods/registration/least-squares.h"

#include "base/lapack.h"

#include <math.h>

gboolean nadir_least_squares(double *matrix, int rows, int columns, double *right, int sides)
{
    return rows >= columns && nadir_lapack()->dgels(LAPACK_COL_MAJOR, 'N', rows, columns, sides,
                                                    matrix, rows, right, rows) == 0;
}

NadirEquations nadir_equations_new(int count)
{
    size_t size = MAX(count, 1);
    return (NadirEquations){
        .count = count, .matrix = g_new0(double, size *size), .solution = g_new0(double, 2 * size)};
}

void nadir_equations_clear(NadirEquations *equations)
{
    g_clear_pointer(&equations->matrix, g_free);
    g_clear_pointer(&equations->solution, g_free);
}

void nadir_equations_add(NadirEquations *equations, const NadirTerm *terms, int term_count,
                         double first, double second, double weight)
{
    for (const NadirTerm *row = terms; row < terms + term_count; row++) {
        if (row->unknown < 0)
            continue;
        double factor = weight * row->factor;
        equations->solution[row->unknown] += factor * first;
        equations->solution[equations->count + row->unknown] += factor * second;
        for (const NadirTerm *column = terms; column < terms + term_count; column++)
            if (column->unknown >= 0)
                equations->matrix[(size_t)column->unknown * equations->count + row->unknown] +=
                    factor * column->factor;
    }
}

void nadir_equations_solve(NadirEquations *equations)
{
    int count = equations->count;
    if (count > 0 && nadir_lapack()->dposv(LAPACK_COL_MAJOR, 'L', count, 2, equations->matrix,
                                           count, equations->solution, count) != 0)
        memset(equations->solution, 0, sizeof(double) * 2 * count);
}

double nadir_round_to_bits(double value, int bits)
{
    /* Adding 0 turns −0 into 0. */
    return ldexp(round(ldexp(value, bits)), -bits) + 0.0;
}
