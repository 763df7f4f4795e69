/* Digital elevation models (DEMs), and the angle at which the sun falls on their slopes. */
#pragma once

#include "pipeline/build.h"

#define NADIR_DEM_PARAMETER                                                                        \
    "dem", N_("DEM"), N_("A digital elevation model, in any projection and resolution"),           \
        .type = NADIR_PARAMETER_RASTER

/* A DEM in metres. One that names no unit is taken to be in metres. */
const NadirImage *nadir_build_dem_in_metres(const NadirBuild *build, const NadirImage *dem,
                                            GError **error);

/* The DEM of that port in metres, on `grid`. */
const NadirImage *nadir_build_dem(const NadirBuild *build, const NadirGrid *grid, GError **error);

/* In degrees. */
typedef struct {
    double elevation, azimuth;
} NadirSun;

/* The cosine of the angle between the sun and the normal of the ground, but at least `min_cosine`.
 */
gboolean nadir_build_incidence(const NadirBuild *build, const NadirImage *dem_metres, NadirSun sun,
                               double exaggeration, float min_cosine, NadirSignal *cosines,
                               GError **error);
