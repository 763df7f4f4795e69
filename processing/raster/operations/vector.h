/* The floats that one instruction works on: a register of the CPU that the file is compiled for, or
 * the single float of a CUDA thread. Maths written with these and with + - * / serves both. */
#pragma once

#include "base/portable.h"

#ifdef __cplusplus

typedef float NadirVector;
typedef bool NadirMask;

NADIR_INLINE float nadir_vector_of(float value)
{
    return value;
}

NADIR_INLINE float nadir_vector_fma(float a, float b, float c)
{
    return fmaf(a, b, c);
}

NADIR_INLINE float nadir_vector_fnma(float a, float b, float c)
{
    return fmaf(-a, b, c);
}

NADIR_INLINE float nadir_vector_select(bool mask, float chosen, float other)
{
    return mask ? chosen : other;
}

NADIR_INLINE float nadir_vector_abs(float value)
{
    return fabsf(value);
}

NADIR_INLINE float nadir_vector_copy_sign(float size, float sign)
{
    return copysignf(size, sign);
}

NADIR_INLINE float nadir_vector_floor(float value)
{
    return floorf(value);
}

NADIR_INLINE float nadir_vector_load(const float *from)
{
    return *from;
}

NADIR_INLINE bool nadir_mask_any(bool mask)
{
    return mask;
}

#else

#if defined(__AVX512F__)
#include <immintrin.h>
#define NADIR_LANES 16
#define NADIR_EACH_LANE(X)                                                                         \
    X(0), X(1), X(2), X(3), X(4), X(5), X(6), X(7), X(8), X(9), X(10), X(11), X(12), X(13), X(14), \
        X(15)
#elif defined(__AVX2__)
#include <immintrin.h>
#define NADIR_LANES 8
#define NADIR_EACH_LANE(X) X(0), X(1), X(2), X(3), X(4), X(5), X(6), X(7)
#else
#if defined(__aarch64__)
#include <arm_neon.h>
#endif
#define NADIR_LANES 4
#define NADIR_EACH_LANE(X) X(0), X(1), X(2), X(3)
#endif

typedef float NadirVector __attribute__((vector_size(NADIR_LANES * sizeof(float))));
/* What a comparison gives. */
typedef int32_t NadirMask __attribute__((vector_size(NADIR_LANES * sizeof(float))));

NADIR_INLINE NadirVector nadir_vector_of(float value)
{
#define NADIR_LANE_VALUE(lane) value
    return (NadirVector){NADIR_EACH_LANE(NADIR_LANE_VALUE)};
}

/* a × b + c, rounded once except on x86 processors without AVX2. */
NADIR_INLINE NadirVector nadir_vector_fma(NadirVector a, NadirVector b, NadirVector c)
{
#if defined(__AVX512F__)
    return _mm512_fmadd_ps(a, b, c);
#elif defined(__AVX2__)
    return _mm256_fmadd_ps(a, b, c);
#elif defined(__aarch64__)
    return vfmaq_f32(c, a, b);
#else
    return a * b + c;
#endif
}

/* c - a × b, likewise. */
NADIR_INLINE NadirVector nadir_vector_fnma(NadirVector a, NadirVector b, NadirVector c)
{
#if defined(__AVX512F__)
    return _mm512_fnmadd_ps(a, b, c);
#elif defined(__AVX2__)
    return _mm256_fnmadd_ps(a, b, c);
#else
    return nadir_vector_fma(-a, b, c);
#endif
}

NADIR_INLINE NadirVector nadir_vector_select(NadirMask mask, NadirVector chosen, NadirVector other)
{
    return (NadirVector)((mask & (NadirMask)chosen) | (~mask & (NadirMask)other));
}

NADIR_INLINE NadirVector nadir_vector_abs(NadirVector values)
{
    return (NadirVector)((NadirMask)values & INT32_MAX);
}

/* `size` must not be negative. */
NADIR_INLINE NadirVector nadir_vector_copy_sign(NadirVector size, NadirVector sign)
{
    return (NadirVector)((NadirMask)size | ((NadirMask)sign & INT32_MIN));
}

NADIR_INLINE NadirVector nadir_vector_floor(NadirVector values)
{
#if defined(__AVX512F__)
    return _mm512_floor_ps(values);
#elif defined(__AVX2__)
    return _mm256_floor_ps(values);
#else
    return (NadirVector){floorf(values[0]), floorf(values[1]), floorf(values[2]),
                         floorf(values[3])};
#endif
}

/* A bit for each lane, the first lowest. */
NADIR_INLINE unsigned nadir_mask_bits(NadirMask mask)
{
#if defined(__AVX512F__)
    return _mm512_movepi32_mask((__m512i)mask);
#elif defined(__AVX2__)
    return _mm256_movemask_ps((__m256)mask);
#else
    return (mask[0] & 1) | (mask[1] & 2) | (mask[2] & 4) | (mask[3] & 8);
#endif
}

NADIR_INLINE bool nadir_mask_any(NadirMask mask)
{
    return nadir_mask_bits(mask) != 0;
}

#define NADIR_LANE_NUMBER(lane) (lane)

/* first, first + 1, and so on. */
NADIR_INLINE NadirVector nadir_vector_columns(int first)
{
    return (NadirVector){NADIR_EACH_LANE(NADIR_LANE_NUMBER)} + (float)first;
}

/* Loads and stores need no alignment. Unlike memcpy, they tell the compiler that only floats
 * change. */
typedef NadirVector NadirUnalignedVector __attribute__((aligned(sizeof(float))));

NADIR_INLINE NadirVector nadir_vector_load(const float *from)
{
    return *(const NadirUnalignedVector *)from;
}

NADIR_INLINE NadirVector nadir_vector_from_bytes(const uint8_t *from)
{
#if defined(__AVX512F__)
    return _mm512_cvtepi32_ps(_mm512_cvtepu8_epi32(_mm_loadu_si128((const void *)from)));
#elif defined(__AVX2__)
    return _mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)from)));
#else
    return __builtin_convertvector((NadirMask){from[0], from[1], from[2], from[3]}, NadirVector);
#endif
}

NADIR_INLINE NadirVector nadir_vector_from_words(const uint16_t *from)
{
#if defined(__AVX512F__)
    return _mm512_cvtepi32_ps(_mm512_cvtepu16_epi32(_mm256_loadu_si256((const void *)from)));
#elif defined(__AVX2__)
    return _mm256_cvtepi32_ps(_mm256_cvtepu16_epi32(_mm_loadu_si128((const void *)from)));
#else
    return __builtin_convertvector((NadirMask){from[0], from[1], from[2], from[3]}, NadirVector);
#endif
}

/* For a vector that is used several times. gcc would else load it again in each instruction. */
NADIR_INLINE NadirVector nadir_vector_load_once(const float *from)
{
    NadirVector values = nadir_vector_load(from);
#if defined(__AVX2__)
    __asm__("" : "+v"(values));
#endif
    return values;
}

NADIR_INLINE void nadir_vector_store(float *to, NadirVector values)
{
    *(NadirUnalignedVector *)to = values;
}

/* Each of these takes one vector from the lanes of `a` followed by those of `b`. */
#define NADIR_LANE_EVEN(lane) (2 * (lane))
#define NADIR_LANE_ODD(lane) (2 * (lane) + 1)
#define NADIR_LANE_FROM_SECOND(lane) ((lane) + 1)
#define NADIR_LANE_FROM_LAST(lane) ((lane) + NADIR_LANES - 1)
#define NADIR_LANE_ZIP_LOW(lane) ((lane) / 2 + (lane) % 2 * NADIR_LANES)
#define NADIR_LANE_ZIP_HIGH(lane) (NADIR_LANE_ZIP_LOW(lane) + NADIR_LANES / 2)
#define nadir_vector_shuffle(a, b, order) __builtin_shufflevector(a, b, NADIR_EACH_LANE(order))

typedef struct {
    NadirVector even, odd;
} NadirVectorPhases;

/* The even and the odd lanes of `a` followed by `b`. */
NADIR_INLINE NadirVectorPhases nadir_vector_unzip(NadirVector a, NadirVector b)
{
#if defined(__AVX2__) && !defined(__AVX512F__) /* where gcc takes the slow way across halves */
    NadirVector low = _mm256_permute2f128_ps(a, b, 0x20);
    NadirVector high = _mm256_permute2f128_ps(a, b, 0x31);
    return (NadirVectorPhases){_mm256_shuffle_ps(low, high, 0x88),
                               _mm256_shuffle_ps(low, high, 0xdd)};
#else
    return (NadirVectorPhases){nadir_vector_shuffle(a, b, NADIR_LANE_EVEN),
                               nadir_vector_shuffle(a, b, NADIR_LANE_ODD)};
#endif
}

NADIR_INLINE int nadir_whole_vectors(int floats)
{
    return nadir_divide_up(floats, NADIR_LANES) * NADIR_LANES;
}

#endif
