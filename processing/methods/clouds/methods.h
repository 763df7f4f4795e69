/* What the files of the cloud methods share. */
#pragma once

#include "methods/clouds/clouds.h"

#define NADIR_CLOUD_THRESHOLD(method, heading)                                                     \
    .type = NADIR_PARAMETER_NUMBER, .range = NADIR_ANY_NUMBER, .only_with = (method),              \
    .section = (heading)

/* The pixel size that is assumed for a scene without georeferencing. */
#define NADIR_DEFAULT_PIXEL_METRES 30.0

/* Whether the build is a stand-in at one to one, which must not wait for a pass over the scene. */
static inline gboolean nadir_build_is_non_blocking(const NadirBuild *build, const NadirImage *image)
{
    return build->exact != NULL && build->level == 0 &&
           (gint64)image->grid.width * image->grid.height > 1 << 22;
}

/* The `detail` of a stage that looks for clouds. */
typedef struct {
    NadirSignal codes;
    guint tested;            /* a bit for each code, other than clear, that is looked for */
    const NadirImage *map;   /* of the codes */
    NadirCloudMethod method; /* never NADIR_CLOUDS_AUTO */
    gboolean is_automatic;   /* that chose it */

    /* Analyses, or NULL. They yield a NadirFmaskStatistics and NadirFootprints. */
    const NadirNode *statistics, *footprints;
} NadirClouds;

/* Sets the codes, and which are tested. */
typedef gboolean NadirCloudBuilder(const NadirBuild *build, const NadirImage *image,
                                   NadirClouds *clouds, GError **error);
NadirCloudBuilder nadir_build_acca_2000, nadir_build_acca, nadir_build_fmask, nadir_build_threshold,
    nadir_build_quality;
/* Adds shadows to the codes, and to those that are tested. */
NadirCloudBuilder nadir_build_shadows;

/* Whether there is a quality band to rely on. One that is empty adds a note. */
gboolean nadir_has_cloud_quality(const NadirBuild *build, const NadirImage *image);
