/* Gives whole patches of a class map other codes. */
#pragma once

#include "methods/statistics/patches.h"
#include "pipeline/build.h"

/* The result of an analysis, in which each patch takes its code in `new_codes`. */
GBytes *nadir_list_recoded_runs(const NadirPatches *patches, const guint8 *new_codes,
                                gint64 merged_patches);

/* The input of such an analysis, with its result applied. */
NadirSignal nadir_build_recoding(const NadirBuild *build, const NadirNode *analysis);
