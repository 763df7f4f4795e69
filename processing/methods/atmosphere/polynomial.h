/* The polynomial through a few points, for smooth functions that are costly to evaluate. */
#pragma once

enum {
    NADIR_MAX_POLYNOMIAL_NODES = 9
};

/* In Newton's form: the sum of each coefficient times (x - node) for all the nodes before it. */
typedef struct {
    int count;
    double nodes[NADIR_MAX_POLYNOMIAL_NODES], coefficients[NADIR_MAX_POLYNOMIAL_NODES];
} NadirPolynomial;

/* Fills `nodes` with the places in a range at which interpolation errs least. */
void nadir_chebyshev_nodes(double from, double to, int count, double *nodes);

NadirPolynomial nadir_polynomial_through(const double *nodes, const double *values, int count);
double nadir_polynomial_at(const NadirPolynomial *polynomial, double x);
