/* The ranks that MPI has started: the only code that knows MPI. Use it from the main thread. */
#pragma once

#include "engine/mpi/placement.h"
#include "engine/ranks.h"

typedef struct {
    NadirRanks ranks;
    int thread_count; /* this rank's share of its node's cores */
    NadirGpuShare gpu;
} NadirWorld;

/* Starts MPI. Call it before any other thread reads the environment, which MPI changes. It fails in
 * a build without MPI. */
NadirWorld *nadir_world_start(GError **error);

/* The ranks must have agreed just before. */
void nadir_world_finish(NadirWorld *finished);
