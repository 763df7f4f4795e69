/* For an analysis that goes over the scene round after round. Both facilities only save work: the
 * analysis must give the same result through nadir_reduce alone, as it does in a shared run. */
#pragma once

#include "engine/analysis.h"

/* If the node's inputs fit on the GPU all at once, runs a kernel on the whole of them there, and
 * copies its one partial, which is not zeroed, to `result`. `has_run` tells whether it did. */
gboolean nadir_run_resident(NadirRun *run, const NadirNode *node, const NadirReduction *reduction,
                            void *result, gboolean *has_run, GError **error);

/* A live run can leave what its rounds have found for later ones to go on from. */
void nadir_run_keep(NadirRun *run, guint64 key, const void *data, size_t size);
/* NULL if nothing was kept, or if it has been dropped since. */
GBytes *nadir_run_recall(NadirRun *run, guint64 key);
