#include "engine/sample.h"

#include <float.h>

const char *nadir_sample_name(NadirSampleType type)
{
#define NAME(constant, T, name) name,
    static const char *const names[] = {NADIR_SAMPLE_TYPES(NAME)};
    return names[type];
}

double nadir_sample_minimum(NadirSampleType type)
{
    if (nadir_sample_is_float(type))
        return -nadir_sample_maximum(type);
    return nadir_sample_is_signed(type) ? -ldexp(1, 8 * nadir_sample_size(type) - 1) : 0;
}

double nadir_sample_maximum(NadirSampleType type)
{
    if (nadir_sample_is_float(type))
        return type == NADIR_FLOAT32 ? FLT_MAX : DBL_MAX;
    /* Stepping down keeps the 64-bit limits, which a double would round up, inside the type. */
    return floor(
        nextafter(ldexp(1, 8 * nadir_sample_size(type) - nadir_sample_is_signed(type)), 0));
}

bool nadir_sample_holds(NadirSampleType type, double value)
{
    if (nadir_sample_is_float(type) && !isfinite(value))
        return true;
    return value >= nadir_sample_minimum(type) && value <= nadir_sample_maximum(type) &&
           (nadir_sample_is_float(type) || value == floor(value));
}

static bool contains(NadirSampleType outer, NadirSampleType inner)
{
    if (nadir_sample_is_float(inner))
        return outer >= inner;
    if (outer == NADIR_FLOAT32)
        return nadir_sample_size(inner) <= 2;
    return nadir_sample_holds(outer, nadir_sample_minimum(inner)) &&
           nadir_sample_holds(outer, nadir_sample_maximum(inner));
}

NadirSampleType nadir_sample_common(NadirSampleType a, NadirSampleType b)
{
    NadirSampleType type = NADIR_UINT8;
    while (!contains(type, a) || !contains(type, b))
        type++;
    return type;
}

void nadir_samples_replace(NadirSampleType type, void *samples, size_t count, double from,
                           double to)
{
#define REPLACE(constant, T, name)                                                                 \
    case constant:                                                                                 \
        for (size_t i = 0; i < count; i++) {                                                       \
            T sample = ((T *)samples)[i];                                                          \
            bool matches = isnan(from) ? sample != sample : sample == (T)from;                     \
            ((T *)samples)[i] = matches ? (T)to : sample;                                          \
        }                                                                                          \
        break;
    switch (type) {
        NADIR_SAMPLE_TYPES(REPLACE)
    }
}

void nadir_samples_fill(NadirSampleType type, void *samples, size_t count, double value)
{
#define FILL(constant, T, name)                                                                    \
    case constant:                                                                                 \
        for (size_t i = 0; i < count; i++)                                                         \
            ((T *)samples)[i] = (T)value;                                                          \
        break;
    switch (type) {
        NADIR_SAMPLE_TYPES(FILL)
    }
}

NADIR_INLINE void pick(char *restrict to, const char *restrict from, size_t count, size_t step,
                       size_t size)
{
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++)
        memcpy(to + i * size, from + i * step * size, size);
}

void nadir_samples_pick(NadirSampleType type, void *to, const void *from, size_t count, size_t step)
{
    int size = nadir_sample_size(type);
    if (step == 1)
        memcpy(to, from, count * size);
    else if (size == 1)
        pick(to, from, count, step, 1);
    else if (size == 2)
        pick(to, from, count, step, 2);
    else if (size == 4)
        pick(to, from, count, step, 4);
    else
        pick(to, from, count, step, 8);
}

void nadir_samples_to_doubles(NadirEncoding encoding, const void *samples, size_t count,
                              double *values)
{
#define TO_DOUBLES(constant, T, name)                                                              \
    case constant:                                                                                 \
        for (size_t i = 0; i < count; i++) {                                                       \
            T sample = ((const T *)samples)[i];                                                    \
            values[i] = encoding.has_fill && sample == (T)encoding.fill ? NAN : (double)sample;    \
        }                                                                                          \
        break;
    switch (encoding.type) {
        NADIR_SAMPLE_TYPES(TO_DOUBLES)
    }
}

void nadir_samples_from_doubles(NadirSampleType type, void *samples, size_t count,
                                const double *values)
{
#define FROM_DOUBLES(constant, T, name)                                                            \
    case constant:                                                                                 \
        for (size_t i = 0; i < count; i++)                                                         \
            ((T *)samples)[i] = (T)values[i];                                                      \
        break;
    switch (type) {
        NADIR_SAMPLE_TYPES(FROM_DOUBLES)
    }
}
