/* What the modules that make class maps have in common. */
#pragma once

#include "operations/tally.h"
#include "pipeline/build.h"

/* An image of one class map. `name` and `legend` must last as long as the arena. */
const NadirImage *nadir_class_map_new(const NadirBuild *build, const NadirImage *like,
                                      const char *name, const NadirLegend *legend,
                                      NadirSignal classes);

/* Counts the classes of a stage's output. If no pixel is valid it fails, and names the input band
 * that is to blame if there is one. */
const NadirTally *nadir_stage_tally(const NadirStage *stage, NadirRun *run, GError **error);

/* A module's `report`: {"classes": [{"code", "name", "pixels", "km2"}]}. */
gboolean nadir_report_classes(const NadirStage *stage, NadirRun *run, JsonObject *result,
                              GError **error);
