/* The widened kernels on the CPU, for warp-cpu.c. A narrow kernel computes an output pixel in each
 * lane. A wide one takes a pixel at a time, with a tap in each lane. Either way, a pixel's bits do
 * not depend on which others are computed with it. */
#pragma once

#include "raster/resample/averaging-maths.h"

enum {
    /* The adjacent floats from which the lanes of a vector can each pick one. */
    NADIR_WINDOW = NADIR_LANES == 8 ? 16 : 32,
};

/* The source as floats, with a border past its edges: mirrored for interpolation, and without data
 * for a widened kernel. A vector may be loaded before any of them, and a window after. */
typedef struct {
    NadirWideSource pixels;
    int grid_width, grid_height;
    NadirWideKernel kernels[2]; /* if they are widened */
} NadirWarpSource;

typedef NadirMask NadirIndices;

/* Each lane takes the float at its index, which is less than NADIR_WINDOW. */
NADIR_INLINE NadirVector nadir_pick_from_window(const float *window, NadirIndices indices)
{
#if defined(__AVX512F__)
    return _mm512_permutex2var_ps(nadir_vector_load(window), (__m512i)indices,
                                  nadir_vector_load(window + NADIR_LANES));
#elif defined(__AVX2__)
    return nadir_vector_select(
        indices < NADIR_LANES,
        _mm256_permutevar8x32_ps(nadir_vector_load(window), (__m256i)indices),
        _mm256_permutevar8x32_ps(nadir_vector_load(window + NADIR_LANES), (__m256i)indices));
#else
    return (NadirVector){window[indices[0]], window[indices[1]], window[indices[2]],
                         window[indices[3]]};
#endif
}

/* Where the lanes lie along one axis, in the source's own pixels. */
typedef struct {
    NadirIndices pixel, first_tap, nearest;
    NadirVector fraction;
} NadirLaneTaps;

/* Takes the lanes whose taps leave `first`..`end` out of `is_wanted`. */
NADIR_INLINE NadirLaneTaps nadir_find_taps(const NadirWideKernel *kernel, NadirAxisPosition at,
                                           int origin, int first, int end, NadirMask *is_wanted)
{
    const NadirMask is_usable = nadir_vector_abs(at.pixel) < 1e8F;
    const NadirVector pixel = nadir_vector_select(is_usable, at.pixel, nadir_vector_of(0));
    NadirLaneTaps taps = {.pixel = __builtin_convertvector(pixel, NadirIndices) + origin,
                          .fraction = at.fraction};
    taps.first_tap = taps.pixel + __builtin_convertvector(nadir_wide_first_tap(kernel, at.fraction),
                                                          NadirIndices);
    taps.nearest = taps.pixel + ((at.fraction >= 0.5F) & 1);
    *is_wanted &=
        is_usable & (taps.first_tap >= first) & (taps.first_tap <= end - kernel->tap_count);
    return taps;
}

/* From the lanes' positions to the centres of `taps`. */
NADIR_INLINE NadirVector nadir_offsets_to(const NadirLaneTaps *from, NadirIndices taps)
{
    return __builtin_convertvector(taps - from->pixel, NadirVector) - from->fraction;
}

/* Lanes whose taps lie in one window of each of a few rows. */
typedef struct {
    NadirMask is_member;
    int left, top, bottom; /* the window's first column, and the range of the first rows */
} NadirLaneGroup;

/* The first and the last lane bound the others, unless the warp folds. The leftmost of the two is
 * always a member. */
NADIR_INLINE NadirLaneGroup nadir_group_lanes(NadirIndices x, NadirIndices y, int tap_count,
                                              NadirMask is_wanted)
{
    const int max_rows = 2 * NADIR_LANES;
    const unsigned lanes = nadir_mask_bits(is_wanted);
    const int first = __builtin_ctz(lanes);
    const int last = 31 - __builtin_clz(lanes);
    const int leftmost = x[first] <= x[last] ? first : last;
    NadirLaneGroup group = {.left = x[leftmost],
                            .top = nadir_max(nadir_min(y[first], y[last]), y[leftmost] - max_rows),
                            .bottom =
                                nadir_min(nadir_max(y[first], y[last]), y[leftmost] + max_rows)};
    group.is_member = is_wanted & (x >= group.left) & (x <= group.left + NADIR_WINDOW - tap_count) &
                      (y >= group.top) & (y <= group.bottom);
    return group;
}

typedef struct {
    NadirVector sum, weight;
} NadirWeightedSum;

/* Without `skips_gaps` it is quicker, and a gap spoils the sum. Elsewhere the bits are the same. */
NADIR_INLINE NadirWeightedSum nadir_weigh_group(NadirResampling method, bool skips_gaps,
                                                const NadirWarpSource *source,
                                                const NadirLaneGroup *group, const NadirLaneTaps *x,
                                                const NadirLaneTaps *y, const NadirVector *across)
{
    const NadirVector zero = nadir_vector_of(0);
    const int columns = source->kernels[0].tap_count;
    const int rows = source->kernels[1].tap_count;
    const NadirIndices indices = (x->first_tap - group->left) & group->is_member;
    NadirVector whole_row_weight = zero;
    for (int i = 0; i < columns; i++)
        whole_row_weight += across[i];

    NadirWeightedSum total = {zero, zero};
    for (int row = group->top; row < group->bottom + rows; row++) {
        const float *window = nadir_wide_at(&source->pixels, group->left, row);
        NadirWeightedSum part = {zero, skips_gaps ? zero : whole_row_weight};
        for (int i = 0; i < columns; i++) {
            NadirVector sample = nadir_pick_from_window(window, indices + i);
            if (skips_gaps) {
                NadirMask is_gap = nadir_find_gaps(sample);
                sample = nadir_vector_select(is_gap, zero, sample);
                part.weight += nadir_vector_select(is_gap, zero, across[i]);
            }
            part.sum = nadir_vector_fma(across[i], sample, part.sum);
        }
        NadirVector down = nadir_wide_weight(method, &source->kernels[1],
                                             nadir_offsets_to(y, (NadirIndices){0} + row));
        NadirMask counts = (y->first_tap <= row) & (y->first_tap > row - rows);
        total.sum =
            nadir_vector_select(counts, nadir_vector_fma(down, part.sum, total.sum), total.sum);
        total.weight = nadir_vector_select(
            counts, nadir_vector_fma(down, part.weight, total.weight), total.weight);
    }
    return total;
}

/* The members whose nearest pixel holds data. */
NADIR_INLINE NadirMask nadir_find_data_in_group(const NadirWarpSource *source,
                                                const NadirLaneGroup *group, const NadirLaneTaps *x,
                                                const NadirLaneTaps *y)
{
    const NadirIndices indices = (x->nearest - group->left) & group->is_member;
    NadirMask has_data = {0};
    for (int row = group->top; row < group->bottom + source->kernels[1].tap_count; row++) {
        const float *window = nadir_wide_at(&source->pixels, group->left, row);
        has_data |= (y->nearest == row) & ~nadir_find_gaps(nadir_pick_from_window(window, indices));
    }
    return has_data & group->is_member;
}

NADIR_INLINE NadirVector nadir_average_narrow(NadirResampling method, const NadirWarpSource *source,
                                              const NadirLaneTaps *x, const NadirLaneTaps *y,
                                              NadirMask is_wanted)
{
    const int columns = source->kernels[0].tap_count;
    NadirVector across[NADIR_WINDOW];
    for (int i = 0; i < columns; i++)
        across[i] =
            nadir_wide_weight(method, &source->kernels[0], nadir_offsets_to(x, x->first_tap + i));

    NadirVector values = nadir_vector_of(NAN);
    while (nadir_mask_any(is_wanted)) {
        NadirLaneGroup group = nadir_group_lanes(x->first_tap, y->first_tap, columns, is_wanted);
        is_wanted &= ~group.is_member;
        NadirWeightedSum total = nadir_weigh_group(method, false, source, &group, x, y, across);
        if (nadir_mask_any(group.is_member & nadir_find_gaps(total.sum))) {
            if (method != NADIR_RESAMPLE_AVERAGE)
                group.is_member = nadir_find_data_in_group(source, &group, x, y);
            if (nadir_mask_any(group.is_member))
                total = nadir_weigh_group(method, true, source, &group, x, y, across);
        }
        values =
            nadir_vector_select(group.is_member, nadir_wide_mean(total.sum, total.weight), values);
    }
    return values;
}

NADIR_INLINE float nadir_add_lanes(NadirVector values)
{
    NADIR_UNROLL
    for (int width = NADIR_LANES; width > 1; width /= 2) {
        NadirVectorPhases halves = nadir_vector_unzip(values, values);
        values = halves.even + halves.odd;
    }
    return values[0];
}

/* The sums of one lane's pixel, each still spread over a vector. */
NADIR_INLINE NadirWeightedSum nadir_weigh_pixel(NadirResampling method,
                                                const NadirWarpSource *source,
                                                const NadirLaneTaps *x, const NadirLaneTaps *y,
                                                int lane)
{
    const NadirVector zero = nadir_vector_of(0);
    const NadirWideKernel *kernels = source->kernels;
    float down[NADIR_MAX_WIDE_TAPS + NADIR_LANES];
    for (int j = 0; j < kernels[1].tap_count; j += NADIR_LANES) {
        NadirVector taps = nadir_vector_columns(y->first_tap[lane] - y->pixel[lane] + j);
        nadir_vector_store(down + j,
                           nadir_wide_weight(method, &kernels[1], taps - y->fraction[lane]));
    }

    NadirWeightedSum total = {zero, zero};
    for (int i = 0; i < kernels[0].tap_count; i += NADIR_LANES) {
        const float *samples =
            nadir_wide_at(&source->pixels, x->first_tap[lane] + i, y->first_tap[lane]);
        NadirWeightedSum part = {zero, zero};
        for (int j = 0; j < kernels[1].tap_count; j++) {
            NadirVector sample = nadir_vector_load(samples + j * source->pixels.pitch);
            NadirVector weight = nadir_vector_of(down[j]);
            NadirMask is_gap = nadir_find_gaps(sample);
            part.sum =
                nadir_vector_select(is_gap, part.sum, nadir_vector_fma(weight, sample, part.sum));
            part.weight = nadir_vector_select(is_gap, part.weight, part.weight + weight);
        }
        NadirVector taps = nadir_vector_columns(x->first_tap[lane] - x->pixel[lane] + i);
        NadirVector across = nadir_wide_weight(method, &kernels[0], taps - x->fraction[lane]);
        NadirMask counts = nadir_vector_columns(i) < (float)kernels[0].tap_count;
        total.sum += nadir_vector_select(counts, across * part.sum, zero);
        total.weight += nadir_vector_select(counts, across * part.weight, zero);
    }
    return total;
}

NADIR_INLINE NadirVector nadir_average_wide(NadirResampling method, const NadirWarpSource *source,
                                            const NadirLaneTaps *x, const NadirLaneTaps *y,
                                            NadirMask is_wanted)
{
    float sums[NADIR_LANES] = {0};
    float weights[NADIR_LANES] = {0};
    for (int lane = 0; lane < NADIR_LANES; lane++) {
        if (!is_wanted[lane])
            continue;
        if (method != NADIR_RESAMPLE_AVERAGE &&
            nadir_is_gap(*nadir_wide_at(&source->pixels, x->nearest[lane], y->nearest[lane])))
            continue;
        NadirWeightedSum total = nadir_weigh_pixel(method, source, x, y, lane);
        sums[lane] = nadir_add_lanes(total.sum);
        weights[lane] = nadir_add_lanes(total.weight);
    }
    return nadir_wide_mean(nadir_vector_load(sums), nadir_vector_load(weights));
}

NADIR_INLINE NadirVector nadir_find_modes(const NadirWarpSource *source, const NadirLaneTaps *x,
                                          const NadirLaneTaps *y, NadirMask is_wanted)
{
    NadirVector values = nadir_vector_of(NAN);
    for (int lane = 0; lane < NADIR_LANES; lane++)
        if (is_wanted[lane])
            values[lane] = nadir_resample_mode(source->kernels, &source->pixels, x->pixel[lane],
                                               y->pixel[lane],
                                               (float[]){x->fraction[lane], y->fraction[lane]});
    return values;
}

NADIR_INLINE NadirVector nadir_average_lanes(NadirResampling method, const NadirWarpSource *source,
                                             const NadirWarpSquare *square,
                                             NadirAxisPosition across, NadirAxisPosition down,
                                             NadirMask is_wanted)
{
    const NadirRect area = source->pixels.area;
    if (nadir_rect_is_empty(area))
        return nadir_vector_of(NAN);
    /* The border is as wide as the kernel, so taps that leave it have no data under them. */
    const NadirWideKernel *kernels = source->kernels;
    const NadirLaneTaps x = nadir_find_taps(&kernels[0], across, square->origin[0], area.x,
                                            nadir_rect_right(area), &is_wanted);
    const NadirLaneTaps y = nadir_find_taps(&kernels[1], down, square->origin[1], area.y,
                                            nadir_rect_bottom(area), &is_wanted);
    if (method == NADIR_RESAMPLE_MODE)
        return nadir_find_modes(source, &x, &y, is_wanted);
    /* A kernel is narrow if half the lanes have their taps in one window. */
    if ((float)kernels[0].tap_count + kernels[0].width * NADIR_LANES / 2 <= NADIR_WINDOW)
        return nadir_average_narrow(method, source, &x, &y, is_wanted);
    return nadir_average_wide(method, source, &x, &y, is_wanted);
}
