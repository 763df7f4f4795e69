/* The types in which pixels are stored, and how each marks no data. */
#pragma once

#include "base/portable.h"

/* X(constant, C type, name) */
#define NADIR_INTEGER_TYPES(X)                                                                     \
    X(NADIR_UINT8, uint8_t, "uint8")                                                               \
    X(NADIR_INT8, int8_t, "int8")                                                                  \
    X(NADIR_UINT16, uint16_t, "uint16")                                                            \
    X(NADIR_INT16, int16_t, "int16")                                                               \
    X(NADIR_UINT32, uint32_t, "uint32")                                                            \
    X(NADIR_INT32, int32_t, "int32")                                                               \
    X(NADIR_UINT64, uint64_t, "uint64")                                                            \
    X(NADIR_INT64, int64_t, "int64")
#define NADIR_FLOAT_TYPES(X) X(NADIR_FLOAT32, float, "float32") X(NADIR_FLOAT64, double, "float64")
#define NADIR_SAMPLE_TYPES(X) NADIR_INTEGER_TYPES(X) NADIR_FLOAT_TYPES(X)

#define NADIR_SAMPLE_CONSTANT(constant, type, name) constant,
typedef enum {
    NADIR_SAMPLE_TYPES(NADIR_SAMPLE_CONSTANT)
} NadirSampleType;

enum {
    NADIR_NO_CLASS = 255
};

/* Floats always mark no data with NaN. Integers do so with `fill`, if they have one. */
typedef struct {
    NadirSampleType type;
    int has_fill;
    int64_t fill;
} NadirEncoding;

#define NADIR_VALUES ((NadirEncoding){NADIR_FLOAT32, 0, 0})
#define NADIR_CLASSES ((NadirEncoding){NADIR_UINT8, 1, NADIR_NO_CLASS})

NADIR_INLINE bool nadir_sample_is_float(NadirSampleType type)
{
    return type >= NADIR_FLOAT32;
}

NADIR_INLINE int nadir_sample_size(NadirSampleType type)
{
    if (nadir_sample_is_float(type))
        return type == NADIR_FLOAT32 ? 4 : 8;
    return 1 << (type / 2);
}

NADIR_INLINE bool nadir_sample_is_signed(NadirSampleType type)
{
    return nadir_sample_is_float(type) || type % 2 == 1;
}

NADIR_EXTERN const char *nadir_sample_name(NadirSampleType type);
NADIR_EXTERN double nadir_sample_minimum(NadirSampleType type);
NADIR_EXTERN double nadir_sample_maximum(NadirSampleType type);
NADIR_EXTERN bool nadir_sample_holds(NadirSampleType type, double value);

/* The smallest type that holds every value of both. */
NADIR_EXTERN NadirSampleType nadir_sample_common(NadirSampleType a, NadirSampleType b);

/* Replaces `from` by `to` among `count` samples. Both must fit the type; `from` may be NaN. */
NADIR_EXTERN void nadir_samples_replace(NadirSampleType type, void *samples, size_t count,
                                        double from, double to);
NADIR_EXTERN void nadir_samples_fill(NadirSampleType type, void *samples, size_t count,
                                     double value);
/* Copies every `step`th sample. Neither address need be aligned. */
NADIR_EXTERN void nadir_samples_pick(NadirSampleType type, void *to, const void *from, size_t count,
                                     size_t step);
NADIR_EXTERN void nadir_samples_to_doubles(NadirEncoding encoding, const void *samples,
                                           size_t count, double *values);
/* The values must fit the type. */
NADIR_EXTERN void nadir_samples_from_doubles(NadirSampleType type, void *samples, size_t count,
                                             const double *values);
