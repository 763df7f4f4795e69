/* The loop of every wavelet pass on the CPU: two weighted sums of some rows. A pass along a row
 * gives it the same row at several offsets. */
#pragma once

#include "methods/filters/wavelet-maths.h"

/* Vectors side by side: enough sums to hide the delay of a multiply-add. */
enum {
    NADIR_BANK_VECTORS = 4
};

typedef struct {
    int taps;
    float weights[2][NADIR_MAX_TAPS];
} NadirFilterBank;

/* Low and high frequencies. It rounds as nadir_wavelet_analyse does. */
static inline NadirFilterBank nadir_analysis_bank(const NadirWavelet *wavelet)
{
    NadirFilterBank bank = {wavelet->taps};
    for (int i = 0; i < bank.taps; i++) {
        float mirrored = wavelet->low[bank.taps - 1 - i];
        bank.weights[0][i] = wavelet->low[i];
        bank.weights[1][i] = i % 2 == 0 ? mirrored : -mirrored;
    }
    return bank;
}

/* Even and odd samples, from low and high coefficients in turn. It rounds as
 * nadir_wavelet_synthesise does. */
static inline NadirFilterBank nadir_synthesis_bank(const NadirWavelet *wavelet)
{
    NadirFilterBank bank = {wavelet->taps};
    for (int i = 0; i < bank.taps; i += 2) {
        bank.weights[0][i] = wavelet->low[bank.taps - 2 - i];
        bank.weights[1][i] = wavelet->low[bank.taps - 1 - i];
        bank.weights[0][i + 1] = wavelet->low[i + 1];
        bank.weights[1][i + 1] = -wavelet->low[i];
    }
    return bank;
}

typedef struct {
    NadirVector of[2][2 * NADIR_BANK_VECTORS];
} NadirBankSums;

NADIR_INLINE void nadir_bank_add_row(const NadirFilterBank *bank, const float *row, ptrdiff_t tap,
                                     int first, int last, int vectors, NadirBankSums *sums)
{
    NADIR_UNROLL
    for (ptrdiff_t v = 0; v < vectors; v++) {
        const float *place = row + v * NADIR_LANES;
        NadirVector samples =
            first < last ? nadir_vector_load_once(place) : nadir_vector_load(place);
        NADIR_UNROLL
        for (int filter = first; filter <= last; filter++)
            sums->of[filter][v] = nadir_vector_fma(
                samples, nadir_vector_of(bank->weights[filter][tap]), sums->of[filter][v]);
    }
}

/* Fills the sums of the filters from `first` to `last`, for so many vectors from column `x` on.
 * Those three must be constants. */
NADIR_INLINE void nadir_bank_apply(const NadirFilterBank *bank, const float *const *rows, int x,
                                   int first, int last, int vectors, NadirBankSums *sums)
{
    NADIR_UNROLL
    for (ptrdiff_t v = 0; v < vectors; v++)
        sums->of[0][v] = sums->of[1][v] = nadir_vector_of(0);
    const ptrdiff_t taps = bank->taps;
    ptrdiff_t i = 0;
    do {
        nadir_bank_add_row(bank, rows[i] + x, i, first, last, vectors, sums);
        nadir_bank_add_row(bank, rows[i + 1] + x, i + 1, first, last, vectors, sums);
        i += 2;
    } while (i < taps);
}

/* Covers `count` columns with calls of `part(..., x, vectors)`, each with a constant number of
 * vectors: `wide`, or for the rest half of that, or `narrow`. */
#define NADIR_FOR_VECTOR_CHUNKS(count, wide, narrow, part, ...)                                    \
    do {                                                                                           \
        int column = 0, end = (count) + (narrow)*NADIR_LANES - 1;                                  \
        for (; column + (wide)*NADIR_LANES <= end; column += (wide)*NADIR_LANES)                   \
            part(__VA_ARGS__, column, wide);                                                       \
        if ((wide) / 2 > (narrow) && column + (wide) / 2 * NADIR_LANES <= end) {                   \
            part(__VA_ARGS__, column, (wide) / 2);                                                 \
            column += (wide) / 2 * NADIR_LANES;                                                    \
        }                                                                                          \
        for (; column < (count); column += (narrow)*NADIR_LANES)                                   \
            part(__VA_ARGS__, column, narrow);                                                     \
    } while (0)
