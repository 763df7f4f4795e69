/* Solves the atmosphere's model for the bands of one date. This reads no pixel, so the aerosol and
 * the gases can follow a slider. It is an analysis only to be cached and kept off the main thread.
 */
#pragma once

#include "methods/atmosphere/aerosol.h"
#include "modules/dehaze/dehaze-maths.h"

/* Plain data without padding. */
typedef struct {
    NadirAtmosphere atmosphere; /* NaN for an aerosol to be estimated, and for a DEM's heights */
    NadirPassband blue, swir2;  /* of the dark vegetation */
} NadirDehazeProblem;

/* An analysis that yields a NadirDehazeSolution. `vegetation` is from nadir_dark_vegetation_node,
 * or NULL. */
const NadirNode *nadir_dehaze_solution_node(NadirArena *arena, const NadirDehazeProblem *problem,
                                            const NadirPassband *passbands, int count,
                                            const NadirNode *vegetation, int step);

const NadirDehazeProblem *nadir_dehaze_problem_of(const NadirNode *solution);
