/* One level of a wavelet transform for a block of threads, in shared memory: the counterpart of
 * methods/filters/analyser.h. */
#pragma once

#include "methods/filters/wavelet-maths.h"
#include "patch.cuh"

#include <type_traits>

template <int taps>
__device__ __noinline__ NadirSubbands nadir_analyse_gaps(NadirWavelet wavelet, const float *even,
                                                         const float *odd, int step)
{
    float window[taps];
    for (int i = 0; i < taps; i++)
        window[i] = i % 2 == 0 ? even[i / 2 * step] : odd[i / 2 * step];
    nadir_wavelet_fill_gaps(window, taps);
    return nadir_wavelet_analyse(&wavelet, taps, window);
}

/* `count` coefficients that follow each other. The even and the odd samples each lie `step` apart.
 * The high frequencies tell of gaps unless they are not wanted, so no sum is made for that alone.
 */
template <int taps, int count, bool wants_high>
__device__ inline void nadir_analyse_run(const NadirWavelet &wavelet, const float *even,
                                         const float *odd, int step, NadirSubbands (&sums)[count])
{
    float samples[taps + 2 * count - 2];
    NADIR_UNROLL
    for (int i = 0; i < taps + 2 * count - 2; i++)
        samples[i] = i % 2 == 0 ? even[i / 2 * step] : odd[i / 2 * step];
    NADIR_UNROLL
    for (int k = 0; k < count; k++) {
        sums[k] = nadir_wavelet_analyse(&wavelet, taps, samples + 2 * k);
        if (nadir_is_gap(wants_high ? sums[k].high : sums[k].low))
            sums[k] = nadir_analyse_gaps<taps>(wavelet, even + k * step, odd + k * step, step);
    }
}

/* For `width` × `height` coefficients. */
template <int taps, int width, int height, bool has_details> struct Analyser {
    static constexpr int run = 4; /* rows that a thread takes at once on the way down */
    static constexpr int columns = 2 * width + taps - 2;
    /* Between the two passes even and odd columns lie apart, half of the banks from each other. */
    static constexpr int odd_columns = (columns / 2 + 15) / 32 * 32 + 16;
    static constexpr int rows = 2 * height + taps - 2;

    float samples[rows][columns];
    alignas(16) float halves[1 + has_details][height][odd_columns + columns / 2];

    /* Every thread calls it, with the first coefficient. They have all finished when it returns. */
    __device__ void pass_down(const NadirPlane &input, const NadirWavelet &wavelet, int x, int y)
    {
        nadir_load_patch<columns, rows, columns>(input, 2 * x + 2 - taps, 2 * y + 2 - taps,
                                                 samples[0]);
        __syncthreads();
        for (int item = nadir_thread_number(); item < nadir_divide_up(height, run) * columns;
             item += block_threads) {
            int column = item % columns;
            int top = item / columns * run;
            int first = nadir_min(top, height - run);
            NadirSubbands sums[run];
            nadir_analyse_run<taps, run, has_details>(wavelet, &samples[2 * first][column],
                                                      &samples[2 * first + 1][column], 2 * columns,
                                                      sums);
            NADIR_UNROLL
            for (int i = 0; i < run; i++) {
                if (height % run != 0 && first + i < top)
                    continue;
                halves[0][first + i][column % 2 * odd_columns + column / 2] = sums[i].low;
                if (has_details)
                    halves[has_details][first + i][column % 2 * odd_columns + column / 2] =
                        sums[i].high;
            }
        }
        __syncthreads();
    }

    /* Of the low half or the high one, for a coefficient counted from the first. */
    __device__ NadirSubbands across(const NadirWavelet &wavelet, int half, int x, int y) const
    {
        const float *even = &halves[half][y][x];
        NadirSubbands sums[1];
        nadir_analyse_run<taps, 1, has_details>(wavelet, even, even + odd_columns, 1, sums);
        return sums[0];
    }
};

/* Calls `launch` with the wavelet's length as a constant. */
template <typename Launch> void nadir_with_taps(const NadirWavelet &wavelet, Launch launch)
{
#define NADIR_LAUNCH(taps)                                                                         \
    case taps:                                                                                     \
        return launch(std::integral_constant<int, taps>{});
    switch (wavelet.taps) {
        NADIR_EACH_TAP_COUNT(NADIR_LAUNCH)
    }
}
