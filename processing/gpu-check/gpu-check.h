/* Compares a GPU with the CPU, case by case, on simulated files in a temporary folder. In each case
 * it compares the output of every kernel in the graph, and then the steps' results. A check has
 * engines of its own, and belongs to one thread. */
#pragma once

#include "engine/engine.h"

typedef struct {
    const char *name;
    GPtrArray *kernels; /* the names of those that ran on the GPU, sorted */
    double cpu_seconds, gpu_seconds;

    /* Of the worst band, as in NadirBandDifference. */
    double largest_error;
    size_t flip_count;

    const char *mismatch;     /* a sentence on what differs too much, or NULL */
    const char *wrong_kernel; /* the first whose output differs, or NULL if none's does */
} NadirGpuComparison;

typedef struct NadirGpuCheck NadirGpuCheck;

/* `cancellable` may be NULL, and must otherwise outlive the check. */
NadirGpuCheck *nadir_gpu_check_new(const NadirDevice *device, GCancellable *cancellable);
void nadir_gpu_check_free(NadirGpuCheck *check);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NadirGpuCheck, nadir_gpu_check_free)

int nadir_gpu_check_count_cases(const NadirGpuCheck *check);

/* The comparison belongs to the check. It fails if there is nothing to compare: the GPU is out of
 * memory or has failed, the inputs cannot be written, or the check is cancelled. */
const NadirGpuComparison *nadir_gpu_check_compare(NadirGpuCheck *check, int index, GError **error);

/* Those made so far, in order. */
const GPtrArray *nadir_gpu_check_comparisons(const NadirGpuCheck *check);

/* The name of a kernel in the device's tables that no comparison has run yet, or NULL. */
const char *nadir_gpu_check_find_unchecked(const NadirGpuCheck *check);
