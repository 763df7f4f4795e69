/* The settings of the convolution kernel, which the CPU and CUDA share. */
#pragma once

#include "raster/operations/gaps-maths.h"

/* The settings of a convolution. Both sides are odd, and at least 3. The weights follow it in
 * memory, row after row, already turned so that they lie over the pixels that they multiply. */
typedef struct {
    int rows, columns;
} NadirConvolution;

NADIR_INLINE const float *nadir_convolution_weights(const NadirConvolution *convolution)
{
    return (const float *)(convolution + 1);
}

NADIR_INLINE NadirReach nadir_convolution_reach(const NadirConvolution *convolution)
{
    int radius = nadir_max(convolution->rows, convolution->columns) / 2;
    NadirReach reach = {radius, radius};
    return reach;
}
