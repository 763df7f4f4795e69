/* The statistics of wavelet details from which thresholds are chosen. */
#pragma once

#include "modules/denoise/denoise-maths.h"

enum {
    NADIR_DETAIL_LEVELS = 4,
    NADIR_DETAIL_BLOCK = 256,
    NADIR_DETAIL_BINS = 8192, /* and one more counter, for what lies in none */
};

/* The inputs of the reduction are the samples of consecutive levels, and its blocks lie on the
 * first. */
typedef struct {
    NadirWavelet wavelet;
    /* Coefficient k counts if the 2 × 2 samples from this place in its window on, where its
     * wavelet peaks, are data. */
    int peak;

    /* The counters are bins of the size of the first level's diagonal details, which follow the
     * bits of a float. */
    int has_histogram;
    uint32_t first_bits;
    int bin_shift;
} NadirDetailSettings;

/* For each level, the number of coefficients in place of the approximation's squares. */
typedef struct {
    double squares[NADIR_DETAIL_LEVELS][NADIR_SUBBANDS];
} NadirDetailSums;

/* The coefficients of input `level` that belong to a block of the first, which has that size. Each
 * level is a little longer than half of the one before, and the last blocks take the rest. */
NADIR_INLINE NadirRect nadir_detail_area(NadirRect block, int level, int width, int height,
                                         int taps)
{
    int right = nadir_rect_right(block);
    int bottom = nadir_rect_bottom(block);
    bool is_last_across = right == width;
    bool is_last_down = bottom == height;
    for (int i = 0; i <= level; i++) {
        right = is_last_across ? nadir_wavelet_length(right, taps) : right / 2;
        bottom = is_last_down ? nadir_wavelet_length(bottom, taps) : bottom / 2;
    }
    return nadir_rect_between(block.x >> (level + 1), block.y >> (level + 1), right, bottom);
}

/* The size of a detail that counts, and else 0. `peak` is the sum of those four samples. The cap
 * lets floats sum the squares of a block's column. */
NADIR_INLINE NadirVector nadir_detail_magnitude(NadirVector detail, NadirVector peak)
{
    const float cap = 1e18F;
    NadirVector size = nadir_vector_abs(detail);
    NadirVector capped = nadir_vector_select(size < cap, size, nadir_vector_of(cap));
    return nadir_vector_select(nadir_find_gaps(peak + detail), nadir_vector_of(0), capped);
}

/* NADIR_DETAIL_BINS for a detail that is in no bin. One that is zero but for rounding comes from a
 * saturated or filled area, and says nothing about noise. */
NADIR_INLINE uint32_t nadir_detail_bin(uint32_t first_bits, int bin_shift, float size, float peak)
{
    uint32_t bin = (nadir_float_to_bits(size) - first_bits) >> bin_shift;
    bool is_noise = size > 2 * FLT_EPSILON * fabsf(peak);
    return is_noise & (bin < NADIR_DETAIL_BINS) ? bin : (uint32_t)NADIR_DETAIL_BINS;
}
