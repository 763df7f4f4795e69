/* Cloud detection, for the modules that build on it. */
#pragma once

#include "modules/clouds/clouds-maths.h"
#include "pipeline/build.h"

typedef enum {
    NADIR_CLOUDS_ACCA_2000,
    NADIR_CLOUDS_THRESHOLD,
} NadirCloudMethod;

/* In the order of NadirCloudMethod. */
#define NADIR_CLOUD_CHOICES                                                                        \
    {"acca-2000", N_("ACCA 2000")},                                                                \
    {                                                                                              \
        "threshold", N_("Thresholds")                                                              \
    }

/* The parameters of every method, without the choice of one. */
extern const NadirParameter nadir_cloud_parameters[];

/* The inputs of a node that reads NadirLandPixel. */
gboolean nadir_build_land_bands(const NadirBuild *build, const NadirImage *image,
                                NadirSignal signals[NADIR_LAND_BANDS], GError **error);

NadirAccaLimits nadir_build_acca_limits(const NadirBuild *build);

/* A class map of cloud codes. The step must have nadir_cloud_parameters. */
gboolean nadir_build_clouds(const NadirBuild *build, const NadirImage *image,
                            NadirCloudMethod method, NadirSignal *codes, GError **error);
