/* Cloud detection, for the modules that build on it. */
#pragma once

#include "methods/clouds/clouds-maths.h"
#include "pipeline/class-report.h"

typedef enum {
    NADIR_CLOUDS_ACCA_2000,
    NADIR_CLOUDS_ACCA,
    NADIR_CLOUDS_FMASK,
    NADIR_CLOUDS_THRESHOLD,
    NADIR_CLOUDS_QUALITY,
    NADIR_CLOUDS_AUTO,
} NadirCloudMethod;

/* For a method that gives no shadows of itself. */
typedef enum {
    NADIR_SHADOWS_USUAL, /* they are searched for with fmask and auto, if the bands are there */
    NADIR_SHADOWS_SEARCH,
    NADIR_SHADOWS_NONE,
} NadirShadowMode;

extern const NadirChoice nadir_cloud_choices[];
extern const NadirParameter nadir_cloud_method_parameter[], nadir_shadow_mode_parameter[];

/* The lists of parameters of every method, without the choice of one. */
#define NADIR_CLOUD_PARAMETERS                                                                     \
    nadir_fmask_parameters, nadir_acca_parameters, nadir_threshold_parameters,                     \
        nadir_quality_parameters, nadir_cloud_parameters
extern const NadirParameter nadir_fmask_parameters[], nadir_acca_parameters[],
    nadir_threshold_parameters[], nadir_quality_parameters[], nadir_cloud_parameters[];

static inline float nadir_build_float(const NadirBuild *build, const char *name)
{
    return (float)nadir_build_number(build, name);
}

/* The inputs of a node that reads NadirLandPixel. Without a thermal band, the
 * temperature is below every threshold. */
gboolean nadir_build_land_bands(const NadirBuild *build, const NadirImage *image,
                                gboolean needs_thermal, NadirSignal signals[NADIR_LAND_BANDS],
                                GError **error);

NadirAccaThresholds nadir_build_acca_thresholds(const NadirBuild *build);

/* Whether the step adds to the clouds that its method finds. */
gboolean nadir_build_alters_clouds(const NadirBuild *build);

/* A class map of cloud codes. The step must have NADIR_CLOUD_PARAMETERS. This takes the build's
 * `detail`, for the functions below. */
const NadirImage *nadir_build_clouds(NadirBuild *build, const NadirImage *image,
                                     NadirCloudMethod method, NadirShadowMode shadows,
                                     GError **error);

/* As nadir_stage_tally, for classes that need a possible temperature. */
const NadirTally *nadir_tally_land(const NadirStage *stage, NadirRun *run, GError **error);

/* Adds the tests that the scene made the method drop to `notes`. */
gboolean nadir_note_dropped_tests(const NadirStage *stage, NadirRun *run, GPtrArray *notes,
                                  GError **error);

/* A module's `report`, which gives {"cover"}, and its `explain`. */
gboolean nadir_report_cover(const NadirStage *stage, NadirRun *run, JsonObject *result,
                            GError **error);
gboolean nadir_explain_cover(const NadirStage *stage, NadirRun *run, NadirInsight *insight,
                             GError **error);

/* The method that a parameter names, unless the sensor cannot give what it needs. */
NadirCloudMethod nadir_build_cloud_method(const NadirBuild *build, const NadirImage *image,
                                          const char *parameter);
