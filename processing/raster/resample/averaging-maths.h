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

/* Keys' cubic convolution with a = −0.5, at a distance of u ≥ 0. */
NADIR_INLINE float nadir_cubic_weight(float u)
{
    if (u < 1)
        return (1.5F * u - 2.5F) * u * u + 1;
    if (u < 2)
        return ((-0.5F * u + 2.5F) * u - 4) * u + 2;
    return 0;
}

/* The Lanczos kernel of three lobes, likewise. */
NADIR_INLINE float nadir_lanczos_weight(float u)
{
    const float pi = 3.14159265F;
    if (u < 1e-4F)
        return 1;
    if (u < 3)
        return 3 * sinf(pi * u) * sinf(pi * u / 3) / (pi * pi * u * u);
    return 0;
}

/* Of the source pixel whose centre is `distance` away. */
NADIR_INLINE float nadir_wide_weight(NadirResampling method, float distance, float width)
{
    float d = fabsf(distance);
    float u = d / width;
    if (method >= NADIR_RESAMPLE_AVERAGE)
        return fmaxf(fminf(fminf(width / 2 + 0.5F - d, 1), width), 0);
    if (method == NADIR_RESAMPLE_BILINEAR)
        return fmaxf(1 - u, 0);
    if (method == NADIR_RESAMPLE_CUBIC)
        return nadir_cubic_weight(u);
    return nadir_lanczos_weight(u);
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
NADIR_INLINE float nadir_resample_averaged(const NadirWarping *warping,
                                           const NadirWideSource *source, int x, int y,
                                           const float fractions[2])
{
    const NadirResampling method = warping->method;
    const bool is_box = method >= NADIR_RESAMPLE_AVERAGE;
    int first[2], end[2];
    for (int axis = 0; axis < 2; axis++) {
        float reach = nadir_wide_radius(method) * warping->widths[axis] + (is_box ? 0.499F : 0);
        first[axis] = (int)ceilf(fractions[axis] - reach);
        end[axis] = (int)floorf(fractions[axis] + reach) + 1;
    }
    NadirRect box = nadir_rect_intersect(
        nadir_rect_between(x + first[0], y + first[1], x + end[0], y + end[1]), source->area);
    NadirRect middle = {x + (fractions[0] >= 0.5F), y + (fractions[1] >= 0.5F), 1, 1};
    if (method == NADIR_RESAMPLE_MODE)
        return nadir_wide_mode(source, box);
    if (!is_box && (nadir_rect_is_empty(nadir_rect_intersect(middle, source->area)) ||
                    nadir_is_gap(*nadir_wide_at(source, middle.x, middle.y))))
        return NAN;

    float across[NADIR_MAX_WIDE_TAPS];
    float sum = 0;
    float weight_sum = 0;
    for (int i = 0; i < box.width; i++)
        across[i] =
            nadir_wide_weight(method, (float)(box.x + i - x) - fractions[0], warping->widths[0]);
    for (int row = box.y; box.width > 0 && row < nadir_rect_bottom(box); row++) {
        const float *values = nadir_wide_at(source, box.x, row);
        float row_sum = 0;
        float row_weight_sum = 0;
        float down = nadir_wide_weight(method, (float)(row - y) - fractions[1], warping->widths[1]);
        for (int i = 0; i < box.width; i++) {
            row_sum += nadir_is_gap(values[i]) ? 0 : across[i] * values[i];
            row_weight_sum += nadir_is_gap(values[i]) ? 0 : across[i];
        }
        sum += down * row_sum;
        weight_sum += down * row_weight_sum;
    }
    return weight_sum > 1e-6F ? sum / weight_sum : NAN;
}
