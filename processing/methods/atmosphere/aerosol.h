/* The aerosol's optical depth from dark, dense vegetation, whose blue reflectance follows from that
 * at 2.2 µm, where the aerosol is nearly transparent. */
#pragma once

#include "engine/node.h"
#include "methods/atmosphere/atmosphere.h"

/* In the order of the analysis's inputs. The heights may be left out. */
enum {
    NADIR_VEGETATION_BLUE,
    NADIR_VEGETATION_RED,
    NADIR_VEGETATION_NIR,
    NADIR_VEGETATION_SWIR2,
    NADIR_VEGETATION_HEIGHT,
    NADIR_VEGETATION_INPUTS,
};

/* A typical pixel of it. All is 0 if the scene has too little. */
typedef struct {
    double share;       /* of the pixels that have data */
    double blue, swir2; /* at the top of the atmosphere */
    double height_m;
} NadirDarkVegetation;

/* An analysis of a sample of the scene, which yields a NadirDarkVegetation. It does not depend on
 * the atmosphere. */
const NadirNode *nadir_dark_vegetation_node(NadirArena *arena, const NadirSignal *inputs, int count,
                                            int step);

typedef enum {
    NADIR_AEROSOL_GIVEN,
    NADIR_AEROSOL_ASSUMED,
    NADIR_AEROSOL_MEASURED,
    NADIR_AEROSOL_LOWER_LIMIT, /* the vegetation is darker than under the clearest air */
    NADIR_AEROSOL_UPPER_LIMIT,
} NadirAerosolSource;

/* Sets the atmosphere's aerosol. Without vegetation, which may be NULL, it is a typical one. */
NadirAerosolSource nadir_estimate_aerosol(NadirAtmosphere *atmosphere,
                                          const NadirDarkVegetation *vegetation,
                                          const NadirPassband *blue, const NadirPassband *swir2);
