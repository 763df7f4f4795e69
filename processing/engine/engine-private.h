/* The inside of the engine, for the files of this folder. */
#pragma once

#include "engine/backend.h"
#include "engine/engine.h"
#include "engine/workers.h"

typedef struct {
    char *message, *cause;
} NadirGpuFailure;

struct NadirEngine {
    int thread_count, gpu_sharers;
    gboolean is_interactive;
    const NadirInstructionSet *instruction_set;
    NadirWorkers *workers;
    NadirBackend *cpu;
    NadirCache *analyses; /* apart from pixels, so that a pass over a large scene spares them */

    NadirDeviceSource device_source;
    NadirKernelObserver gpu_observer;
    atomic_bool is_opening;
    GThread *opener;
    GOnce opened; /* its value is why there is no device, or NULL */

    NadirBackend *gpu;            /* set once, atomically */
    NadirGpuFailure *gpu_failure; /* set once, atomically */
    const char *cpu_reason;       /* interned, and set atomically */
    GMutex gpu_turn; /* held while a strip is on the GPU, since each is sized to fill it */
};

/* What nadir_engine_retire_others leaves of a cache. */
size_t nadir_spare_bytes(const NadirBackend *backend);

/* The GPU's back end while it is in use, or NULL. It waits for one that is being opened. */
NadirBackend *nadir_engine_gpu(NadirEngine *engine);
void nadir_engine_abandon_gpu(NadirEngine *engine, const GError *cause);
