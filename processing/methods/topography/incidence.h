/* Heights, and how the sun falls on them. */
#pragma once

#include "pipeline/build.h"

#define NADIR_DEM_PARAMETER                                                                        \
    "dem", N_("Heights"), N_("A digital elevation model, in any projection and resolution"),       \
        .type = NADIR_PARAMETER_RASTER

/* A DEM in metres. Heights that name no unit are metres already. */
const NadirImage *nadir_build_metres(const NadirBuild *build, const NadirImage *dem,
                                     GError **error);

/* The heights of that port in metres, on `grid`. */
const NadirImage *nadir_build_heights(const NadirBuild *build, const NadirGrid *grid,
                                      GError **error);

/* In degrees. */
typedef struct {
    double elevation, azimuth;
} NadirSun;

/* The cosine of the angle between the sun and the normal of the ground, or `least`. */
gboolean nadir_build_incidence(const NadirBuild *build, const NadirImage *heights, NadirSun sun,
                               double exaggeration, float least, NadirSignal *cosines,
                               GError **error);
