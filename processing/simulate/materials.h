/* An invented hyperspectral scene, computed on demand like any other source: linear mixtures of a
 * few materials in fractal patches, with some pure pixels of each, and noise. */
#pragma once

#include "raster/image.h"
#include "simulate/simulate.h"

enum {
    NADIR_MAX_MATERIALS = 254,
    NADIR_CUBE_SCALE_FACTOR = 10000,
};

typedef struct {
    const NadirImage *cube;
    const NadirImage *abundances; /* with a band for each material, named after it */
    const float *spectra;         /* reflectances, material after material */
} NadirMaterials;

/* Fails if the library has too few spectra that cover the bands. */
const NadirMaterials *nadir_materials_new(NadirArena *arena, const NadirCubeSimulation *simulation,
                                          GError **error);
