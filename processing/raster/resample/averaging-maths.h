/* Resampling onto pixels that span several of the source's. As in GDAL, an interpolating kernel is
 * widened to that span, and pixels without data do not count. */
#pragma once

#include "raster/resample/warp-maths.h"

enum {
    NADIR_MOST_SPAN = 16, /* a source that is finer still is reduced first */
    NADIR_MOST_WIDE_TAPS = NADIR_MOST_WARP_TAPS * NADIR_MOST_SPAN + 2,
    NADIR_MOST_CANDIDATES = 48, /* different values of which the mode is sought */
};

/* How far a pixel reads, in units of its own span. */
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

/* Of the source pixel whose centre is `distance` away. */
NADIR_INLINE float nadir_wide_weight(NadirResampling method, float distance, float width)
{
    float d = fabsf(distance), u = d / width;
    if (method >= NADIR_RESAMPLE_AVERAGE)
        return fmaxf(fminf(fminf(width / 2 + 0.5F - d, 1), width), 0);
    if (method == NADIR_RESAMPLE_BILINEAR)
        return fmaxf(1 - u, 0);
    if (method == NADIR_RESAMPLE_CUBIC)
        return u < 1   ? (1.5F * u - 2.5F) * u * u + 1
               : u < 2 ? ((-0.5F * u + 2.5F) * u - 4) * u + 2
                       : 0;
    const float pi = 3.14159265F;
    return u < 1e-4F ? 1 : u < 3 ? 3 * sinf(pi * u) * sinf(pi * u / 3) / (pi * pi * u * u) : 0;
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
    float candidates[NADIR_MOST_CANDIDATES], best = NAN;
    int counts[NADIR_MOST_CANDIDATES], known = 0, most = 0;
    for (int y = box.y; y < nadir_rect_bottom(box); y++) {
        for (int x = box.x; x < nadir_rect_right(box); x++) {
            float value = *nadir_wide_at(source, x, y);
            int i = 0;
            while (i < known && candidates[i] != value)
                i++;
            if (nadir_is_missing(value) || i == NADIR_MOST_CANDIDATES)
                continue;
            candidates[i] = value;
            counts[i] = i < known ? counts[i] + 1 : 1;
            known = nadir_max(known, i + 1);
            best = counts[i] > most ? value : best;
            most = nadir_max(most, counts[i]);
        }
    }
    return best;
}

/* The position is pixel (x, y) of the source and `fractions` beyond it. */
NADIR_INLINE float nadir_resample_widely(const NadirWarping *warping, const NadirWideSource *source,
                                         int x, int y, const float fractions[2])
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

    float across[NADIR_MOST_WIDE_TAPS], sum = 0, total = 0;
    for (int i = 0; i < box.width; i++)
        across[i] =
            nadir_wide_weight(method, (float)(box.x + i - x) - fractions[0], warping->widths[0]);
    for (int row = box.y; box.width > 0 && row < nadir_rect_bottom(box); row++) {
        const float *values = nadir_wide_at(source, box.x, row);
        float row_sum = 0, row_total = 0,
              down = nadir_wide_weight(method, (float)(row - y) - fractions[1], warping->widths[1]);
        for (int i = 0; i < box.width; i++) {
            row_sum += nadir_is_gap(values[i]) ? 0 : across[i] * values[i];
            row_total += nadir_is_gap(values[i]) ? 0 : across[i];
        }
        sum += down * row_sum;
        total += down * row_total;
    }
    return total > 1e-6F ? sum / total : NAN;
}
