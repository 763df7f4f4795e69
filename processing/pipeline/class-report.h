/* What the modules that make class maps have in common. */
#pragma once

#include "pipeline/build.h"
#include "raster/operations/tally.h"

/* An image of one class map. `name` and `legend` must last as long as the arena. */
const NadirImage *nadir_class_map_new(const NadirBuild *build, const NadirImage *like,
                                      const char *name, const NadirLegend *legend,
                                      NadirSignal classes);

/* Counts the classes of a stage's output. If no pixel is valid it fails, and names the input band
 * that is to blame if there is one. */
const NadirTally *nadir_stage_tally(const NadirStage *stage, NadirRun *run, GError **error);

/* The classes must last as long as the arena. */
const NadirLegend *nadir_legend_keep(NadirArena *arena, const NadirClass *classes, int count);

/* Rows of {"code", "name", "pixels", "km2", "hectares"}, and "tested" if some class was not. */
JsonArray *nadir_list_classes(const NadirImage *map, NadirRun *run, NadirRect area, GError **error);
/* A module's `report`: those as "classes". It fails as nadir_stage_tally does. */
gboolean nadir_report_classes(const NadirStage *stage, NadirRun *run, JsonObject *result,
                              GError **error);
