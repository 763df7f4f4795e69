/* Whole-scene analysis. Blocks are fixed and their partials are merged in a fixed order, so a
 * result does not depend on threads, strips or ranks. Call these on the run's own thread.
 *
 * In a shared run every rank runs `analyse`. nadir_reduce and nadir_read_values divide the pixels
 * among the ranks and give each the whole answer, so a module needs no code for ranks. It must only
 * make the same calls on all of them: none may depend on a clock, the threads or the back end. */
#pragma once

#include "engine/engine.h"

typedef struct {
    const char *kernel; /* fills a partial from a block */
    const void *settings;
    size_t partial_size; /* of plain data, which can move between memories and processes */
    int block_size;      /* 0 means NADIR_TILE */
    void (*merge)(void *total, const void *partial);

    /* Optional: counts that the kernel raises, such as a histogram. Whole numbers add up in any
     * order, so blocks share them, and they need not be in every partial. */
    guint64 *counters;
    int counter_count;
} NadirReduction;

/* For an operation's `analyse`: merges the blocks of `area` of the node's inputs into `total`,
 * along rows and on the calling thread. The kernel may read the node's halo around its block, or
 * what the operation's `input_area` gives. */
gboolean nadir_reduce(NadirRun *run, const NadirNode *node, const NadirReduction *reduction,
                      NadirRect area, void *total, GError **error);

/* The result of an analysis node, from the cache if possible. It belongs to the run. */
const void *nadir_run_analyse(NadirRun *run, const NadirNode *analysis, GError **error);

/* Stores a result that was gathered on the way during another pass. */
void nadir_run_remember(NadirRun *run, const NadirNode *analysis, GBytes *result);

/* Runs every analysis that the signals depend on. */
gboolean nadir_run_prepare(NadirRun *run, const NadirSignal *signals, int count, GError **error);

/* A key for the node that rests on the results of the analyses behind it, and not on how they came
 * about. So what follows an unchanged fit is found in the cache. The node must be prepared. */
guint64 nadir_run_key(const NadirRun *run, const NadirNode *node);

/* The result of an analysis that the run has done, or NULL for a NULL node. Any thread may ask
 * during a sweep. */
const void *nadir_run_result_of(const NadirRun *run, const NadirNode *analysis);
