/* Sums of products of planes, over the usable pixels. The last input is the energy, and its place
 * in the matrix is taken by a plane of ones, so the last row holds the plain sums and the count.
 *
 * The product of two floats is exact in a double, and the CPU adds a block's pixels in a fixed
 * order, so all instruction sets give the same bits. */
#pragma once

#include "methods/spectra/cube-maths.h"

/* A partial holds the rows from `first_row` on, each filled up to the diagonal. */
typedef struct {
    int side, first_row;
} NadirMomentShape;

NADIR_INLINE size_t nadir_moment_index(NadirMomentShape shape, int row, int column)
{
    return (size_t)(row - shape.first_row) * shape.side + column;
}

NADIR_INLINE size_t nadir_moment_count(NadirMomentShape shape)
{
    return nadir_moment_index(shape, shape.side, 0);
}

typedef struct {
    NadirMomentShape shape;
    /* A second matrix follows the first, of the differences between each pixel and its neighbour to
     * the lower right. */
    int has_differences;
} NadirMomentSettings;

NADIR_INLINE size_t nadir_moment_partial_count(NadirMomentSettings settings)
{
    return nadir_moment_count(settings.shape) * (settings.has_differences ? 2 : 1);
}

/* The energy of a difference, which is usable only if both pixels are. */
NADIR_INLINE float nadir_pair_energy(float own, float neighbour)
{
    return nadir_is_usable(own) ? neighbour : own;
}
