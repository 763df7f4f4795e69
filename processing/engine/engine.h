/* The engine: threads, back ends and caches, shared by everything that a program computes. It is
 * thread-safe. A run is one piece of work on it, made and used by one thread. */
#pragma once

#include "engine/device.h"
#include "engine/instruction-set.h"
#include "engine/node.h"
#include "engine/ranks.h"

#include <gio/gio.h>
#include <stdatomic.h>

typedef struct NadirEngine NadirEngine;

typedef struct {
    int thread_count;                           /* 0 means every core */
    size_t memory;                              /* the budget for cached pixels on the host */
    const NadirInstructionSet *instruction_set; /* NULL means the best */
    int gpu_sharers;         /* processes that divide the GPU's memory; 0 means 1 */
    gboolean is_interactive; /* the GPU's memory is taken ahead of need, so that no move waits */
    NadirKernelObserver gpu_observer; /* optional */
} NadirEngineOptions;

NadirEngine *nadir_engine_new(const NadirEngineOptions *options);
NadirEngine *nadir_engine_ref(NadirEngine *engine);
void nadir_engine_unref(NadirEngine *engine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NadirEngine, nadir_engine_unref)

/* Moves later work to a GPU. Call it at most once; the device must outlive the engine. */
void nadir_engine_use_device(NadirEngine *engine, const NadirDevice *device);

/* Notes why there is none: as a clause, or as the whole message. */
void nadir_engine_forgo_device(NadirEngine *engine, const char *reason);
void nadir_engine_set_cpu_reason(NadirEngine *engine, const char *message);

typedef struct {
    const NadirDevice *(*open)(const char **reason);
    gboolean is_required; /* without a GPU the work fails, instead of going to the CPU */

    /* Optional. A GPU that it refuses counts as failed, with the error's message. */
    gboolean (*verify)(const NadirDevice *device, GError **error);
} NadirDeviceSource;

/* Instead of those: opens the GPU in another thread, while the first pass decodes its sources. */
void nadir_engine_open_device(NadirEngine *engine, NadirDeviceSource source);
gboolean nadir_engine_wait_for_device(NadirEngine *engine, GError **error);

/* The GPU in use: NULL if there is none, or if it failed and the CPU took over. */
const NadirDevice *nadir_engine_device(NadirEngine *engine);
/* A message for the user once the CPU has taken over, and NULL before. */
const char *nadir_engine_device_failure(NadirEngine *engine);
/* For work that means nothing on the CPU: fails with the cause once the CPU has taken over. */
gboolean nadir_engine_check_device(NadirEngine *engine, GError **error);

/* A sentence on why the CPU does the work, or NULL if it does not. */
char *nadir_engine_explain_cpu(NadirEngine *engine);

/* "cpu" or "cuda". */
const char *nadir_engine_backend_name(NadirEngine *engine);
/* The GPU's name, or the CPU's threads and instruction set. */
char *nadir_engine_describe(NadirEngine *engine);

/* Drops most of what was computed for other signals than these, short of their sources, and
 * forgets how often that was. */
void nadir_engine_retire_others(NadirEngine *engine, const NadirSignal *signals, int count);
void nadir_engine_empty_caches(NadirEngine *engine);
size_t nadir_engine_cached_bytes(NadirEngine *engine);

/* Applies the transfer of a plane in host memory, writing rows of `row_length` floats. */
void nadir_engine_load_values(NadirEngine *engine, const NadirPlane *plane, float *values,
                              int row_length);

/* Called from any of the run's threads, with the finished share of the present pass. */
typedef void (*NadirProgressFunc)(double fraction, gpointer data);

struct NadirRun {
    NadirEngine *engine;
    GCancellable *cancellable;
    NadirRanks *ranks;  /* that share the run, or NULL */
    gboolean is_live;   /* results are likely to be asked for again */
    gboolean cpu_only;  /* the work is too small to be worth an upload */
    gboolean is_urgent; /* the threads of other runs take its tiles before their own */
    gboolean
        is_non_blocking; /* it fails with G_IO_ERROR_WOULD_BLOCK sooner than wait for an analysis */
    NadirProgressFunc progress;
    gpointer progress_data;

    /* What is being drawn, by this run or another. An analysis keeps what that will read again. */
    const NadirSignal *shown;
    int shown_count;

    /* Private */
    atomic_int_fast64_t step_microseconds[NADIR_MAX_STEPS + 1];
    GHashTable *analyses; /* results that the run relies on, safe from eviction */
    GHashTable *keys;     /* of the nodes whose analyses are done */
    gboolean is_preparing;
    gboolean copies_decoded_blocks; /* for a pass that follows the present one */
};

void nadir_run_clear(NadirRun *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NadirRun, nadir_run_clear)

/* Calls `job` for 0..count-1 on the engine's threads, until one fails or the run is cancelled. */
gboolean nadir_run_each(NadirRun *run, int count, void (*job)(int index, gpointer data),
                        gpointer data, GError **error);

/* The time in the kernels of a step, counted from 1, with the CPU's shared over its threads. */
double nadir_run_step_milliseconds(const NadirRun *run, int step);
