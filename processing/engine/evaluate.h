/* Computes rectangles of some signals on one back end, by pulling what they need through the graph
 * and the cache. Private to the engine. Threads may share an evaluator. */
#pragma once

#include "engine/read-ahead.h"

typedef struct {
    NadirRun *run; /* holds the result of every analysis on the way */
    NadirBackend *backend;
    const NadirSchedule *schedule; /* only running a kernel needs none */
    gboolean gives_tiled_planes;   /* of the signals that it is asked for */
    NadirReadAhead *read_ahead;    /* or NULL */
} NadirEvaluator;

/* Computes each signal over its own area, unless that is empty. Fills `planes`, which start zeroed,
 * with references that the caller clears even on failure. */
gboolean nadir_evaluate(const NadirEvaluator *evaluator, const NadirSignal *signals,
                        const NadirRect *areas, int count, NadirPlane *planes, GError **error);

/* Runs a kernel, and charges its time to a pipeline step. */
gboolean nadir_evaluator_run_kernel(const NadirEvaluator *evaluator, const char *kernel, int step,
                                    const NadirTask *task, GError **error);
