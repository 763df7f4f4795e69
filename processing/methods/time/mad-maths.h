/* The χ² statistic of multivariate alteration detection, for the CPU and CUDA. */
#pragma once

#include "raster/operations/vector.h"

enum {
    NADIR_MOST_MAD_BANDS = 24
};

/* The differences of the canonical variates, each divided by its deviation where nothing changed.
 * Weights and means are for the bands of the first scene, and then for those of the second. */
typedef struct {
    int band_count, variate_count, rounds;
    float means[2 * NADIR_MOST_MAD_BANDS], weights[NADIR_MOST_MAD_BANDS][2 * NADIR_MOST_MAD_BANDS];
    double correlations[NADIR_MOST_MAD_BANDS];
} NadirMad;

/* χ² of pixels whose bands lie `stride` floats apart. */
NADIR_INLINE NadirVector nadir_mad_squares(const NadirMad *mad, const float *values,
                                           ptrdiff_t stride)
{
    NadirVector squares = nadir_vector_of(0);
    for (int variate = 0; variate < nadir_max(mad->variate_count, 1); variate++) {
        NadirVector sum = nadir_vector_of(0);
        for (int band = 0; band < 2 * mad->band_count; band++)
            sum += (nadir_vector_load(values + band * stride) - mad->means[band]) *
                   mad->weights[variate][band];
        squares += sum * sum;
    }
    return squares;
}
