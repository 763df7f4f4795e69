/* CUDA's terms for the matching of a tie point: the counterpart of methods/registration/team-cpu.h.
 * The team is a block of threads, each with one lane. */
#pragma once

#include "raster/operations/vector.h"
#include "tile-load.cuh"

#define NADIR_TEAM_INLINE static __device__ __forceinline__
#define NADIR_LANES 1

constexpr int NADIR_TEAM_SIZE = 128;

NADIR_TEAM_INLINE int nadir_team_member()
{
    return (int)threadIdx.x;
}

NADIR_TEAM_INLINE void nadir_team_wait()
{
    __syncthreads();
}

/* Odd, so that threads on different rows use different banks of shared memory. The wide rows of a
 * search window suit the eleven threads that correlate side by side, three rows apart. */
NADIR_INLINE int nadir_team_pitch(int columns)
{
    return columns > 64 ? nadir_divide_up(columns - 11, 32) * 32 + 11 : columns | 1;
}

NADIR_TEAM_INLINE void nadir_vector_store(float *values, float lanes)
{
    *values = lanes;
}

NADIR_TEAM_INLINE float nadir_vector_columns(int first)
{
    return (float)first;
}

NADIR_TEAM_INLINE float nadir_vector_sqrt(float lanes)
{
    return sqrtf(lanes);
}

NADIR_TEAM_INLINE void nadir_team_load(const NadirPlane *plane, NadirRect square, float *values,
                                       int pitch)
{
    nadir_load_tile(*plane, square, plane->area, values, pitch, nadir_team_member(),
                    NADIR_TEAM_SIZE);
}
