/* Eight floats that are worked on together: the bands of a date, or the terms of a model. They are
 * one or two registers on the CPU, and eight in a CUDA thread. */
#pragma once

#include "raster/operations/vector.h"

/* As many of the eight as a register holds. */
#if defined(__cplusplus)
typedef float NadirEightPart;
#elif defined(__AVX2__)
typedef float NadirEightPart
    __attribute__((vector_size(8 * sizeof(float)), aligned(sizeof(float))));
#else
typedef NadirUnalignedVector NadirEightPart;
#endif

enum {
    NADIR_EIGHT_PARTS = 8 * sizeof(float) / sizeof(NadirEightPart)
};

typedef union {
    float at[8];
    NadirEightPart parts[NADIR_EIGHT_PARTS];
} NadirEightFloats;

#define NADIR_EACH_OF_EIGHT for (int i = 0; i < 8; i++)
#define NADIR_EACH_PART for (int i = 0; i < NADIR_EIGHT_PARTS; i++)

NADIR_INLINE NadirEightFloats nadir_eight_load(const float *from)
{
    NadirEightFloats loaded;
    NADIR_EACH_PART loaded.parts[i] = ((const NadirEightPart *)from)[i];
    return loaded;
}

NADIR_INLINE NadirEightFloats nadir_eight_add_scaled(NadirEightFloats sum, NadirEightFloats part,
                                                     float factor)
{
    NADIR_EACH_PART sum.parts[i] += part.parts[i] * factor;
    return sum;
}

NADIR_INLINE float nadir_eight_dot(NadirEightFloats a, NadirEightFloats b)
{
    NADIR_EACH_PART a.parts[i] *= b.parts[i];
    return ((a.at[0] + a.at[4]) + (a.at[2] + a.at[6])) +
           ((a.at[1] + a.at[5]) + (a.at[3] + a.at[7]));
}

NADIR_INLINE NadirEightFloats nadir_eight_subtract(NadirEightFloats a, NadirEightFloats b)
{
    NADIR_EACH_PART a.parts[i] -= b.parts[i];
    return a;
}

NADIR_INLINE float nadir_chi_squared(NadirEightFloats residual, NadirEightFloats variance)
{
    NadirEightFloats weighted;
    NADIR_EACH_PART weighted.parts[i] = residual.parts[i] / variance.parts[i];
    return nadir_eight_dot(weighted, residual);
}

/* In radians, to 0.0001 (Abramowitz and Stegun 4.4.45). Unlike acosf it is the same everywhere. */
NADIR_INLINE float nadir_angle_between(NadirEightFloats a, NadirEightFloats b)
{
    const float lengths = sqrtf(nadir_eight_dot(a, a)) * sqrtf(nadir_eight_dot(b, b));
    const float cosine = nadir_eight_dot(a, b) / lengths;
    const float x = fminf(fabsf(cosine), 1);
    const float angle =
        sqrtf(1 - x) * (1.5707288F + x * (-0.2121144F + x * (0.0742610F - 0.0187293F * x)));
    return cosine < 0 ? 3.14159265F - angle : angle;
}
