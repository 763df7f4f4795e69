/* One level of an orthogonal wavelet transform along one axis, laid out as in PyWavelets.
 * Coefficient k is made from the `taps` samples that end at 2k + 1, and gives back to the same. */
#pragma once

#include "base/rect.h"
#include "raster/operations/gaps-maths.h"

enum {
    NADIR_MAX_TAPS = 30
};

/* CUDA kernels are compiled for each length, so that their windows stay in registers. */
#define NADIR_EACH_TAP_COUNT(X) X(2) X(4) X(6) X(8) X(10) X(12) X(14) X(16) X(18) X(20) X(24) X(30)

/* The high-pass filter is the low-pass one backwards, with every odd tap negated. So the two need
 * only one set of registers. */
typedef struct {
    int taps;
    float low[NADIR_MAX_TAPS];
} NadirWavelet;

typedef struct {
    NadirVector low, high;
} NadirSubbands;

typedef struct {
    NadirVector even, odd;
} NadirSamplePair;

NADIR_INLINE int nadir_wavelet_length(int samples, int taps)
{
    return (samples + taps - 1) / 2;
}

/* The samples that a rectangle of coefficients is made from. */
NADIR_INLINE NadirRect nadir_wavelet_samples(NadirRect area, int taps)
{
    return nadir_rect_between(2 * area.x + 2 - taps, 2 * area.y + 2 - taps,
                              2 * nadir_rect_right(area), 2 * nadir_rect_bottom(area));
}

/* The coefficients that give back to a rectangle of samples. */
NADIR_INLINE NadirRect nadir_wavelet_coefficients(NadirRect area, int taps)
{
    return nadir_rect_between(area.x / 2, area.y / 2,
                              nadir_wavelet_length(nadir_rect_right(area), taps),
                              nadir_wavelet_length(nadir_rect_bottom(area), taps));
}

NADIR_INLINE NadirSubbands nadir_wavelet_analyse(const NadirWavelet *wavelet, int taps,
                                                 const NadirVector *window)
{
    NadirSubbands sums = {window[0] * wavelet->low[0], window[0] * wavelet->low[taps - 1]};
    NADIR_UNROLL
    for (int i = 1; i < taps; i++) {
        sums.low = nadir_vector_fma(window[i], nadir_vector_of(wavelet->low[i]), sums.low);
        NadirVector mirrored = nadir_vector_of(wavelet->low[taps - 1 - i]);
        sums.high = i % 2 == 0 ? nadir_vector_fma(window[i], mirrored, sums.high)
                               : nadir_vector_fnma(window[i], mirrored, sums.high);
    }
    return sums;
}

/* Fills each gap of a window with the mean of the nearest sample on either side, or with the only
 * one. This needs nothing beyond the window, however wide the gap, and leaves a window without data
 * as it is. */
NADIR_INLINE void nadir_wavelet_fill_gaps(NadirVector *window, int taps)
{
    NadirVector before[NADIR_MAX_TAPS];
    NadirVector nearest = window[0];
    for (int i = 0; i < taps; i++) {
        nearest = nadir_vector_select(nadir_find_gaps(window[i]), nearest, window[i]);
        before[i] = nearest;
    }
    for (int i = taps - 1; i >= 0; i--) {
        NadirMask gaps = nadir_find_gaps(window[i]);
        nearest = nadir_vector_select(gaps, nearest, window[i]);
        NadirVector other = nadir_vector_select(nadir_find_gaps(before[i]), nearest, before[i]);
        window[i] = nadir_vector_select(gaps, (nearest + other) * 0.5F, window[i]);
    }
}

/* Adds what coefficients k + `index` give to samples 2k and 2k + 1, for an index below taps / 2. */
NADIR_INLINE void nadir_wavelet_synthesise(const NadirWavelet *wavelet, int taps, int index,
                                           NadirVector low, NadirVector high, NadirSamplePair *sums)
{
    int mirrored = 2 * index;
    int tap = taps - 2 - mirrored;
    sums->even = nadir_vector_fma(low, nadir_vector_of(wavelet->low[tap]), sums->even);
    sums->odd = nadir_vector_fma(low, nadir_vector_of(wavelet->low[tap + 1]), sums->odd);
    sums->even = nadir_vector_fma(high, nadir_vector_of(wavelet->low[mirrored + 1]), sums->even);
    sums->odd = nadir_vector_fnma(high, nadir_vector_of(wavelet->low[mirrored]), sums->odd);
}
