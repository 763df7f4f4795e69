/* One level of a wavelet transform on the CPU, row of coefficients after row. An analyser
 * serves one task, and its buffers are that task's scratch memory. */
#pragma once

#include "engine/task.h"
#include "methods/filters/filter-bank.h"

#define nadir_analyser_start NADIR_TARGETED(nadir_analyser_start)
#define nadir_analyser_smooth NADIR_TARGETED(nadir_analyser_smooth)
#define nadir_analyser_detail NADIR_TARGETED(nadir_analyser_detail)

typedef struct {
    /* The samples behind the last row, as floats, from the first column of its first window. */
    float *window[NADIR_MAX_TAPS];

    /* Private */
    const NadirWavelet *wavelet;
    NadirFilterBank bank;
    const NadirPlane *input;
    NadirRect samples;
    int lead; /* columns before the first, from which the pass down has aligned vectors */
    int width, next_row;
    /* The low and the high frequencies after the pass down, as rows for the pass across. */
    float *halves[2][NADIR_MAX_TAPS];
    bool has_gaps; /* those rows still hold gaps */
} NadirAnalyser;

/* The floats in a row that may be read and written in whole vectors, at any offset of a window. */
NADIR_INLINE ptrdiff_t nadir_analyser_pitch(int columns)
{
    return nadir_whole_vectors(columns + 2 * NADIR_LANES + NADIR_MAX_TAPS);
}

/* For an area of the coefficients of `input`. False if there is no memory. */
bool nadir_analyser_start(NadirAnalyser *analyser, const NadirTask *task, const NadirPlane *input,
                          const NadirWavelet *wavelet, NadirRect area);

/* Each gives the next row, in whole vectors: its approximation, or its details across, down and
 * diagonal. */
void nadir_analyser_smooth(NadirAnalyser *analyser, float *approximation);
void nadir_analyser_detail(NadirAnalyser *analyser, float *const details[3]);
