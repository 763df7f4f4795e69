/* CUDA's terms for the matching of a tie point: the counterpart of
 * methods/registration/thread-group-cpu.h. The group is a block of threads, each with one lane. */
#pragma once

#include "raster/operations/vector.h"
#include "tile-load.cuh"

#define NADIR_GROUP_INLINE static __device__ __forceinline__
#define NADIR_LANES 1

constexpr int NADIR_GROUP_SIZE = 128;

NADIR_GROUP_INLINE int nadir_group_thread()
{
    return (int)threadIdx.x;
}

NADIR_GROUP_INLINE void nadir_group_barrier()
{
    __syncthreads();
}

/* Odd, so that threads on different rows use different banks of shared memory. The wide rows of a
 * search window suit the eleven threads that correlate side by side, three rows apart. */
NADIR_INLINE int nadir_group_pitch(int columns)
{
    return columns > 64 ? nadir_divide_up(columns - 11, 32) * 32 + 11 : columns | 1;
}

NADIR_GROUP_INLINE void nadir_vector_store(float *values, float lanes)
{
    *values = lanes;
}

NADIR_GROUP_INLINE float nadir_vector_columns(int first)
{
    return (float)first;
}

NADIR_GROUP_INLINE float nadir_vector_sqrt(float lanes)
{
    return sqrtf(lanes);
}

NADIR_GROUP_INLINE void nadir_group_load(const NadirPlane *plane, NadirRect square, float *values,
                                         int pitch)
{
    nadir_load_tile(*plane, square, plane->area, values, pitch, nadir_group_thread(),
                    NADIR_GROUP_SIZE);
}
