/* What each class of one map has become in another. */
#pragma once

#include "pipeline/build.h"

/* A class map with a code for each pair of classes. Classes are matched by name, and else by code.
 */
const NadirImage *nadir_build_transitions(NadirBuild *build, const NadirImage *const maps[2],
                                          GError **error);

/* Rows of {"from", "to", "code", "pixels", "km2", "hectares"} for the pairs that occur. */
JsonArray *nadir_list_transitions(const NadirStage *stage, NadirRun *run, GError **error);
/* The same as hectares, or else pixels, in a square. */
gboolean nadir_explain_transitions(const NadirStage *stage, NadirRun *run, NadirInsight *insight,
                                   GError **error);
