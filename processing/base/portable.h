/* Lets per-pixel maths be written once for gcc and nvcc. Headers that kernels include build on
 * this one and include nothing from GLib. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __CUDACC__
#define NADIR_INLINE static __host__ __device__ __forceinline__
#elif defined(__SANITIZE_ADDRESS__) /* where inlining and unrolling only slow the compiler */
#define NADIR_INLINE static inline __attribute__((unused))
#else
#define NADIR_INLINE static inline __attribute__((always_inline, unused))
#endif

#if defined(__CUDA_ARCH__)
#define NADIR_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__) || defined(__SANITIZE_ADDRESS__)
#define NADIR_UNROLL
#else
#define NADIR_UNROLL _Pragma("GCC unroll 32")
#endif

#ifdef __cplusplus
#define NADIR_EXTERN extern "C"
#else
#define NADIR_EXTERN extern
#endif

NADIR_INLINE int nadir_min(int a, int b)
{
    return a < b ? a : b;
}

NADIR_INLINE int nadir_max(int a, int b)
{
    return a > b ? a : b;
}

NADIR_INLINE int nadir_divide_up(int count, int divisor)
{
    return (count + divisor - 1) / divisor;
}

/* A plain comparison, which vectorises where isnan() may become a call. */
NADIR_INLINE bool nadir_is_missing(float value)
{
    return value != value;
}

/* Unlike fminf and fmaxf, keeps NaN. */
NADIR_INLINE float nadir_clamp(float value, float low, float high)
{
    float raised = value < low ? low : value;
    return raised > high ? high : raised;
}

NADIR_INLINE uint32_t nadir_float_to_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

NADIR_INLINE float nadir_float_from_bits(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}
