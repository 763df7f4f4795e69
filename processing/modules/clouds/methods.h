/* What the files of the cloud methods share. */
#pragma once

#include "modules/clouds/clouds.h"

#define NADIR_CLOUD_LIMIT(method, heading)                                                         \
    .type = NADIR_PARAMETER_NUMBER, .range = NADIR_ANY_NUMBER, .only_with = (method),              \
    .section = (heading)

/* The `detail` of a stage that looks for clouds. */
typedef struct {
    NadirSignal codes;
    const NadirImage *map;   /* of the codes */
    const NadirNode *survey; /* Fmask's analysis, which yields a NadirFmaskSurvey */
} NadirClouds;

/* Sets the codes. */
typedef gboolean NadirCloudBuilder(const NadirBuild *build, const NadirImage *image,
                                   NadirClouds *clouds, GError **error);
NadirCloudBuilder nadir_build_acca_2000, nadir_build_acca, nadir_build_fmask, nadir_build_threshold,
    nadir_build_quality;
