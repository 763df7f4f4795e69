/* Gives whole patches of a class map other codes. */
#pragma once

#include "methods/statistics/patches.h"
#include "pipeline/build.h"

/* Gives each of the strip's patches its new code. Called from several threads at once. */
typedef void (*NadirRecodeFunc)(const NadirPatchStrip *strip, guint8 *new_codes, gpointer data);

/* The result of an analysis, in which each patch takes the code that is chosen for it. */
GBytes *nadir_recode_patches(const NadirPatches *patches, NadirRun *run, NadirRecodeFunc choose,
                             gpointer data, GError **error);

/* The input of such an analysis, with its result applied. */
NadirSignal nadir_build_recoding(const NadirBuild *build, const NadirNode *analysis);
