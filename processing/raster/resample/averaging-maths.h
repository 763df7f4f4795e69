/* Resampling onto pixels that span several of the source's. As in GDAL, an interpolating kernel is
 * widened to that span, and pixels without data do not count. */
#pragma once

#include "raster/resample/warp-maths.h"

enum {
    NADIR_MAX_SPAN_PIXELS = 16, /* a source that is finer still is reduced first */
    NADIR_MAX_WIDE_TAPS = NADIR_MAX_WARP_TAPS * NADIR_MAX_SPAN_PIXELS + 2,
    NADIR_MAX_MODE_CANDIDATES = 48, /* different values of which the mode is sought */
};

/* How far a pixel reads, in units of its own span. Bilinear, cubic and Lanczos are numbered by
 * their radii. */
NADIR_INLINE float nadir_wide_radius(NadirResampling method)
{
    return method >= NADIR_RESAMPLE_AVERAGE ? 0.5F : (float)method;
}

/* In source pixels; 0 for a warp that does not average. */
NADIR_INLINE int nadir_warp_reach(const NadirWarping *warping)
{
    return (int)ceilf(nadir_wide_radius(warping->method) *
                      fmaxf(warping->widths[0], warping->widths[1]));
}

/* The widened kernel along one axis. All lengths are in source pixels. */
typedef struct {
    float width, inverse_width;
    float reach; /* a tap counts if its centre is nearer than this */
    int tap_count;
} NadirWideKernel;

NADIR_INLINE NadirWideKernel nadir_wide_kernel(const NadirWarping *warping, int axis)
{
    const float width = warping->widths[axis];
    float reach = nadir_wide_radius(warping->method) * width;
    /* A box takes every pixel that it overlaps by more than a rounding error. */
    if (warping->method >= NADIR_RESAMPLE_AVERAGE)
        reach += 0.499F;
    NadirWideKernel kernel = {width, 1 / width, reach, (int)ceilf(2 * reach)};
    return kernel;
}

/* Counted from the pixel beyond which the position lies by `fraction`. */
NADIR_INLINE NadirVector nadir_wide_first_tap(const NadirWideKernel *kernel, NadirVector fraction)
{
    return nadir_vector_floor(fraction - kernel->reach) + 1.0F;
}

/* Keys' cubic convolution with a = −0.5, at a distance of 0 ≤ u ≤ 2. */
NADIR_INLINE NadirVector nadir_cubic_weight(NadirVector u)
{
    NadirVector inner = (1.5F * u - 2.5F) * u * u + 1.0F;
    NadirVector outer = ((-0.5F * u + 2.5F) * u - 4.0F) * u + 2.0F;
    return nadir_vector_select(u < 1.0F, inner, outer);
}

/* The Lanczos kernel of three lobes, sinc(u) × sinc(u/3), for 0 ≤ u ≤ 3. The first factor follows
 * from the second, since sin 3a = 3 sin a − 4 sin³ a. */
NADIR_INLINE NadirVector nadir_lanczos_weight(NadirVector u)
{
    const float pi = 3.14159265F;
    NadirVector window = nadir_sinc(u * (1.0F / 3));
    NadirVector sine = u * (pi / 3) * window;
    return window * window * (1.0F - (4.0F / 3) * sine * sine);
}

/* Of the source pixel whose centre is `offset` away. */
NADIR_INLINE NadirVector nadir_wide_weight(NadirResampling method, const NadirWideKernel *kernel,
                                           NadirVector offset)
{
    const NadirVector distance = nadir_vector_abs(offset);
    NadirVector weight;
    if (method == NADIR_RESAMPLE_BILINEAR) {
        weight = 1.0F - distance * kernel->inverse_width;
    } else if (method == NADIR_RESAMPLE_CUBIC) {
        weight = nadir_cubic_weight(distance * kernel->inverse_width);
    } else if (method == NADIR_RESAMPLE_LANCZOS) {
        weight = nadir_lanczos_weight(distance * kernel->inverse_width);
    } else {
        NadirVector whole = nadir_vector_of(kernel->width < 1 ? kernel->width : 1);
        NadirVector overlap = kernel->width / 2 + 0.5F - distance;
        weight = nadir_vector_select(overlap < whole, overlap, whole);
    }
    return nadir_vector_select(distance < kernel->reach, weight, nadir_vector_of(0));
}

/* From the weighted sum of the pixels that hold data, and the sum of their weights. */
NADIR_INLINE NadirVector nadir_wide_mean(NadirVector sum, NadirVector weight)
{
    return nadir_vector_select(weight > 1e-6F, sum / weight, nadir_vector_of(NAN));
}

/* Floats of a rectangle of the source. */
typedef struct {
    const float *values;
    ptrdiff_t pitch;
    NadirRect area; /* within the source */
} NadirWideSource;

NADIR_INLINE const float *nadir_wide_at(const NadirWideSource *source, int x, int y)
{
    return source->values + (y - source->area.y) * source->pitch + (x - source->area.x);
}

/* The value that is first to reach the highest count. */
NADIR_INLINE float nadir_wide_mode(const NadirWideSource *source, NadirRect box)
{
    float candidates[NADIR_MAX_MODE_CANDIDATES];
    float best = NAN;
    int counts[NADIR_MAX_MODE_CANDIDATES];
    int candidate_count = 0;
    int best_count = 0;
    for (int y = box.y; y < nadir_rect_bottom(box); y++) {
        for (int x = box.x; x < nadir_rect_right(box); x++) {
            float value = *nadir_wide_at(source, x, y);
            int i = 0;
            while (i < candidate_count && candidates[i] != value)
                i++;
            if (nadir_is_missing(value) || i == NADIR_MAX_MODE_CANDIDATES)
                continue;
            candidates[i] = value;
            counts[i] = i < candidate_count ? counts[i] + 1 : 1;
            candidate_count = nadir_max(candidate_count, i + 1);
            best = counts[i] > best_count ? value : best;
            best_count = nadir_max(best_count, counts[i]);
        }
    }
    return best;
}

/* The position is pixel (x, y) of the source and `fractions` beyond it. */
NADIR_INLINE float nadir_resample_mode(const NadirWideKernel kernels[2],
                                       const NadirWideSource *source, int x, int y,
                                       const float fractions[2])
{
    int first[2], end[2];
    for (int axis = 0; axis < 2; axis++) {
        first[axis] = (int)ceilf(fractions[axis] - kernels[axis].reach);
        end[axis] = (int)floorf(fractions[axis] + kernels[axis].reach) + 1;
    }
    NadirRect box = nadir_rect_between(x + first[0], y + first[1], x + end[0], y + end[1]);
    return nadir_wide_mode(source, nadir_rect_intersect(box, source->area));
}
