/* Seeded noise that depends only on position, so that any tile can be made by itself. */
#pragma once

#include "core/rect.h"

/* Fills `values` with the rows of a smooth random field over `area`, of mean 0 and a deviation of
 * about 0.3. Its largest features are `size` pixels across, and each finer octave has `roughness`
 * times the amplitude of the one before. */
void nadir_fractal_fill(uint64_t seed, int size, float roughness, NadirRect area, float *values);

/* Nearly Gaussian, with mean 0 and deviation 1. */
float nadir_noise_at(uint64_t seed, int x, int y);
