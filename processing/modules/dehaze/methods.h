/* The two methods of `dehaze`. Their input is not surface reflectance yet. */
#pragma once

#include "pipeline/build.h"

const NadirImage *nadir_dark_object_build(NadirBuild *build, const NadirImage *input,
                                          GError **error);
gboolean nadir_dark_object_report(const NadirStage *stage, NadirRun *run, JsonArray *bands,
                                  GError **error);

/* The detail of a stage that uses the model. */
typedef struct {
    /* For each band, the analysis of solution.h for its date, or NULL if it is not corrected. */
    const NadirNode **solutions;
    const NadirNode *dem_coverage; /* or NULL */
} NadirDehazeModel;

const NadirImage *nadir_dehaze_model_build(NadirBuild *build, const NadirImage *input,
                                           GError **error);
gboolean nadir_dehaze_model_check(const NadirStage *stage, NadirRun *run, GError **error);
gboolean nadir_dehaze_model_report(const NadirStage *stage, NadirRun *run, JsonObject *result,
                                   GError **error);
gboolean nadir_dehaze_model_explain(const NadirStage *stage, NadirRun *run, NadirInsight *insight,
                                    GError **error);

/* Fails for a band of whole numbers without a scale. */
gboolean nadir_dehaze_check_reflectance(const NadirImage *image, int band, GError **error);
