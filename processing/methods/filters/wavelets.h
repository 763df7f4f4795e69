/* The wavelets that Nadir knows, under the names that PyWavelets gives them. */
#pragma once

#include "methods/filters/wavelet-maths.h"
#include "pipeline/parameter.h"

extern const NadirChoice nadir_wavelet_choices[];

/* `choice` is an index into the choices. */
NadirWavelet nadir_wavelet(int choice);

/* The first of the two neighbouring samples of a window that weigh most in its detail. */
int nadir_wavelet_peak(const NadirWavelet *wavelet);
