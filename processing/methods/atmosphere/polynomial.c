#include "methods/atmosphere/polynomial.h"

#include <glib.h>
#include <math.h>

void nadir_chebyshev_nodes(double from, double to, int count, double *nodes)
{
    for (int i = 0; i < count; i++)
        nodes[i] = from + (to - from) * (1 - cos(G_PI * (i + 0.5) / count)) / 2;
}

NadirPolynomial nadir_polynomial_through(const double *nodes, const double *values, int count)
{
    NadirPolynomial polynomial = {.count = count};
    double *differences = polynomial.coefficients;
    for (int i = 0; i < count; i++) {
        polynomial.nodes[i] = nodes[i];
        differences[i] = values[i];
    }
    for (int order = 1; order < count; order++)
        for (int i = count - 1; i >= order; i--)
            differences[i] = (differences[i] - differences[i - 1]) / (nodes[i] - nodes[i - order]);
    return polynomial;
}

double nadir_polynomial_at(const NadirPolynomial *polynomial, double x)
{
    double value = 0;
    for (int i = polynomial->count - 1; i >= 0; i--)
        value = value * (x - polynomial->nodes[i]) + polynomial->coefficients[i];
    return value;
}
