/* The part of a cube's spectra that a step's --range chooses, and its continuum. */
#pragma once

#include "methods/spectra/cube.h"
#include "methods/spectra/hull-maths.h"

/* By rising wavelength, or by their order if the scene has none. */
typedef struct {
    int count;
    int *bands; /* among the cube's good ones */
    float *positions;
} NadirSpectralRange;

/* --range */
extern const NadirParameter nadir_range_parameters[];

/* The range of the step's --range, which must have at least `min_bands` bands. */
const NadirSpectralRange *nadir_build_range(const NadirBuild *build, const NadirCube *cube,
                                            int min_bands, GError **error);

const NadirSpectralRange *nadir_cube_whole_range(const NadirCube *cube, NadirArena *arena);

/* The signals of a range's bands, in the arena. */
NadirSignal *nadir_range_signals(const NadirSpectralRange *range, const NadirCube *cube,
                                 NadirArena *arena);
/* The same without their continuum, and as features also centred: see hull-maths.h. */
NadirSignal *nadir_build_continuum(const NadirBuild *build, const NadirCube *cube,
                                   const NadirSpectralRange *range, gboolean gives_features);

/* Removes the continuum of a curve's values from `from` to `to`, and leaves gaps elsewhere. */
NadirCurve nadir_curve_remove_continuum(NadirArena *arena, NadirCurve curve, double from,
                                        double to);
