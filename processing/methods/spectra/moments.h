/* Second moments of a cube's usable pixels, and their principal axes. */
#pragma once

#include "methods/spectra/moments-maths.h"
#include "methods/spectra/weights.h"

/* An analysis whose result is a NadirMomentShape and then the sums. `signals` end with an energy.
 */
const NadirNode *nadir_moments_node(NadirArena *arena, const NadirSignal *signals, int count,
                                    int first_row, int step);

/* `column` is at most `row`. */
static inline double nadir_moment(const NadirMomentShape *moments, int row, int column)
{
    return ((const double *)(moments + 1))[nadir_moment_index(*moments, row, column)];
}

/* Principal axes: the eigenvectors of a covariance or a correlation matrix. */
typedef struct {
    int band_count;
    int rank; /* the axes whose variance is more than rounding; the others have variance 0 */
    double pixel_count;
    double values[]; /* the origin, the variances, and then each axis */
} NadirAxes;

static inline double *nadir_axes_origin(const NadirAxes *axes)
{
    return (double *)axes->values;
}

/* The largest comes first. */
static inline double *nadir_axes_variances(const NadirAxes *axes)
{
    return nadir_axes_origin(axes) + axes->band_count;
}

static inline double *nadir_axes_at(const NadirAxes *axes, int index)
{
    return nadir_axes_origin(axes) + (ptrdiff_t)(index + 2) * axes->band_count;
}

/* An analysis that gives the NadirAxes of the covariance if `is_centred`, and else of the
 * correlation matrix, the mean of x·xᵀ. */
const NadirNode *nadir_axes_node(NadirArena *arena, const NadirCube *cube, gboolean is_centred,
                                 int step);

/* Analyses that give the NadirAxes of two covariances, from one pass over the cube. */
typedef struct {
    const NadirNode *pixels;
    const NadirNode *differences; /* between diagonal neighbours */
} NadirShiftAxes;

NadirShiftAxes nadir_shift_axes_nodes(NadirArena *arena, const NadirCube *cube, int step);

/* Weights for the first `count` principal components. */
NadirWeights *nadir_axes_components(const NadirAxes *axes, int count);

/* Replaces a symmetric matrix, of which the lower triangle is read, by its eigenvectors as rows:
 * that of the largest value first, and each with its largest element positive. */
gboolean nadir_decompose(double *matrix, int side, double *values, GError **error);
