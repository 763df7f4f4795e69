/* The doubles that one instruction works on: a register of the CPU that the file is compiled for,
 * or the single double of a CUDA thread. It is to doubles what NadirVector is to floats. */
#pragma once

#include "raster/operations/vector.h"

#ifdef __cplusplus

#define NADIR_DOUBLE_LANES 1
typedef double NadirDoubles;

NADIR_INLINE double nadir_doubles_of(double value)
{
    return value;
}

NADIR_INLINE double nadir_doubles_fma(double a, double b, double c)
{
    return fma(a, b, c);
}

NADIR_INLINE double nadir_doubles_select(bool mask, double chosen, double other)
{
    return mask ? chosen : other;
}

NADIR_INLINE double nadir_doubles_sqrt(double value)
{
    return sqrt(value);
}

NADIR_INLINE unsigned nadir_doubles_negative_bits(double value)
{
    return value < 0;
}

#else

#define NADIR_DOUBLE_LANES (NADIR_LANES / 2)
/* It needs no more alignment than a double. */
typedef double NadirDoubles __attribute__((vector_size(sizeof(NadirVector)), aligned(8)));
typedef int64_t NadirDoublesMask __attribute__((vector_size(sizeof(NadirVector))));

NADIR_INLINE NadirDoubles nadir_doubles_of(double value)
{
    return value - (NadirDoubles){0};
}

/* a × b + c, rounded once on x86 processors with AVX2. */
NADIR_INLINE NadirDoubles nadir_doubles_fma(NadirDoubles a, NadirDoubles b, NadirDoubles c)
{
#if defined(__AVX512F__)
    return _mm512_fmadd_pd(a, b, c);
#elif defined(__AVX2__)
    return _mm256_fmadd_pd(a, b, c);
#else
    return a * b + c;
#endif
}

NADIR_INLINE NadirDoubles nadir_doubles_select(NadirDoublesMask mask, NadirDoubles chosen,
                                               NadirDoubles other)
{
    return (NadirDoubles)((mask & (NadirDoublesMask)chosen) | (~mask & (NadirDoublesMask)other));
}

NADIR_INLINE NadirDoubles nadir_doubles_sqrt(NadirDoubles values)
{
#if defined(__AVX512F__)
    return _mm512_sqrt_pd(values);
#elif defined(__AVX2__)
    return _mm256_sqrt_pd(values);
#else
    return (NadirDoubles){sqrt(values[0]), sqrt(values[1])};
#endif
}

/* A bit for each lane that is below zero, the first lowest. */
NADIR_INLINE unsigned nadir_doubles_negative_bits(NadirDoubles values)
{
#if defined(__AVX512F__)
    return _mm512_cmp_pd_mask(values, _mm512_setzero_pd(), _CMP_LT_OQ);
#elif defined(__AVX2__)
    return _mm256_movemask_pd((__m256d)(values < 0));
#else
    return (values[0] < 0) | (values[1] < 0) << 1;
#endif
}

#endif

NADIR_INLINE NadirDoubles nadir_doubles_load(const double *from)
{
    return *(const NadirDoubles *)from;
}

NADIR_INLINE void nadir_doubles_store(double *to, NadirDoubles values)
{
    *(NadirDoubles *)to = values;
}
