/* Nodes that resample a band onto a rectangle of another grid, the frame. */
#pragma once

#include "pipeline/build.h"
#include "raster/resample/align.h"

typedef struct {
    NadirRect area;  /* of the frame, at the build's level */
    NadirAffine map; /* from the frame to the band, at level 0 */

    /* If there is an analysis, warp number `index` of its result refines `map`. */
    const NadirNode *analysis;
    int index;

    NadirResampling method;
    gboolean is_classes; /* gives a class map, of the nearest pixels */
} NadirWarpRequest;

NadirSignal nadir_build_warp(const NadirBuild *build, NadirSignal band, NadirWarpRequest request);

extern const NadirChoice nadir_resampling_choices[];

#define NADIR_RESAMPLE_PARAMETER(method, heading)                                                  \
    {                                                                                              \
        "resample", N_("Resampling"), N_("How values between pixels are found"),                   \
            .type = NADIR_PARAMETER_CHOICE, .default_value = (method),                             \
            .choices = nadir_resampling_choices, .section = (heading)                              \
    }
