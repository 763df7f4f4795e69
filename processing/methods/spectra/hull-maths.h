/* Continuum removal (Clark and Roush 1984): a spectrum divided by its upper convex hull. */
#pragma once

#include "base/portable.h"

#define NADIR_MIN_ABSORPTION 0.02F

/* The settings of the kernel. The rising wavelengths of its inputs follow them. */
typedef struct {
    int gives_features;
} NadirContinuumSettings;

/* In place, on values and a stack whose items lie `stride` apart. Where the hull is not positive it
 * gives `undefined`. One missing value makes all missing. */
NADIR_INLINE void nadir_remove_continuum(const float *x, float *values, int *stack,
                                         ptrdiff_t stride, int count, float undefined)
{
    /* Andrew's monotone chain leaves the corners of the hull on the stack. */
    int depth = 0;
    float gap = 0; /* It becomes NaN if a value is missing. */
    for (int i = 0; i < count; i++) {
        const float value = values[i * stride];
        for (; depth > 1; depth--) {
            const int a = stack[(depth - 2) * stride];
            const int b = stack[(depth - 1) * stride];
            const float base = values[a * stride];
            if ((values[b * stride] - base) * (x[i] - x[a]) > (value - base) * (x[b] - x[a]))
                break;
        }
        stack[depth * stride] = i;
        depth++;
        gap += 0 * value;
    }
    for (int corner = 1; corner < depth; corner++) {
        const int a = stack[(corner - 1) * stride];
        const int b = stack[corner * stride];
        const float base = values[a * stride];
        const float slope = x[b] > x[a] ? (values[b * stride] - base) / (x[b] - x[a]) : 0;
        for (int i = a; i < b; i++) {
            const float hull = base + slope * (x[i] - x[a]);
            values[i * stride] = gap + (hull > 0 ? values[i * stride] / hull : undefined);
        }
    }
    values[(count - 1) * stride] = gap + (values[(count - 1) * stride] > 0 ? 1 : undefined);
}

/* Takes their mean from such values, so that the cosine between two is their correlation. Without
 * an absorption they become ones, at right angles to all others, and it gives false. */
NADIR_INLINE bool nadir_centre_features(float *values, ptrdiff_t stride, int count)
{
    float sum = 0;
    float lowest = 1;
    for (int i = 0; i < count; i++) {
        sum += values[i * stride];
        lowest = values[i * stride] < lowest ? values[i * stride] : lowest;
    }
    const bool absorbs = lowest <= 1 - NADIR_MIN_ABSORPTION;
    for (int i = 0; i < count; i++)
        values[i * stride] = absorbs ? values[i * stride] - sum / (float)count : 1 + 0 * sum;
    return absorbs;
}

NADIR_INLINE void nadir_hull_pixel(NadirContinuumSettings job, const float *x, float *values,
                                   int *stack, ptrdiff_t stride, int count)
{
    nadir_remove_continuum(x, values, stack, stride, count, job.gives_features ? 1 : NAN);
    if (job.gives_features)
        nadir_centre_features(values, stride, count);
}
