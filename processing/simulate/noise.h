/* Seeded noise that depends only on position, so that any tile can be made by itself. */
#pragma once

#include "base/rect.h"

/* A smooth random field of mean 0 and a deviation of about 0.3. */
typedef struct {
    uint64_t seed;
    int size;        /* of its largest features, in pixels */
    float roughness; /* the amplitude of each finer octave against the one before */
    bool has_ridges; /* sharp crests instead of round tops */
} NadirFractal;

/* Fills `values` with the rows of `area`. */
void nadir_fractal_fill(NadirFractal fractal, NadirRect area, float *values);

/* Uniform from 0 to 1. */
float nadir_uniform_at(uint64_t seed, int x, int y);

/* Nearly Gaussian, with mean 0 and deviation 1. */
float nadir_noise_at(uint64_t seed, int x, int y);
