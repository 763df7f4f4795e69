/* Computes a rectangle of some signals on one back end, by pulling what it needs through the
 * graph and the cache. Private to the engine. Threads may share an evaluator. */
#pragma once

#include "engine/engine-private.h"

typedef struct NadirRecent NadirRecent;

typedef struct {
    NadirRun *run; /* holds the result of every analysis on the way */
    NadirBackend *backend;
    /* On a GPU, a node as large as `scene_rows` is computed and cached in strips of `strip_rows`.
     * Smaller nodes have as many strips. */
    int scene_rows, strip_rows;
    NadirRecent *recent; /* private: set below a node that shares work */
} NadirEvaluator;

/* Fills `planes`, which start zeroed, with references that the caller clears even on failure. */
gboolean nadir_evaluate(const NadirEvaluator *evaluator, const NadirSignal *signals, int count,
                        NadirRect area, NadirPlane *planes, GError **error);

/* Runs a kernel, and charges its time to a pipeline step. */
gboolean nadir_evaluator_run_kernel(const NadirEvaluator *evaluator, const char *kernel, int step,
                                    const NadirTask *task, GError **error);
