/* The contract between the engine and a kernel, which is the same on every back end. */
#pragma once

#include "engine/plane.h"

typedef struct NadirTask NadirTask;

/* Planes, partials, counters and scratch lie in the back end's memory. All else is in host memory.
 */
struct NadirTask {
    NadirRect area; /* to compute */
    const void *settings;
    const void *analysis; /* the result of the node's analysis, if it has one */

    /* Read inputs through the back end's loaders, which apply transfers and mirror edges. */
    const NadirPlane *inputs;
    int input_count;
    const NadirPlane *outputs; /* of a node: rows are padded to a multiple of 64 bytes */
    int output_count;

    /* A reduction fills one zeroed partial for each square block of `area`, along rows.
     * On the CPU the area is always a single block. */
    void *partials;
    int block_size;
    uint64_t *counters; /* of a reduction that has some: every block adds to the same ones */

    /* Memory that lasts until the kernel returns. On NULL just return: the engine reports it. */
    void *(*scratch)(const NadirTask *task, size_t size);
};

typedef void (*NadirKernelFunc)(const NadirTask *task);

typedef struct {
    const char *name;
    NadirKernelFunc run;
} NadirKernel;

/* The build compiles kernel files once for each NADIR_TARGET: baseline, avx2, avx512 and cuda. */
#define NADIR_JOIN(a, b) a##_##b
#define NADIR_JOIN_EXPANDED(a, b) NADIR_JOIN(a, b)
#define NADIR_TARGETED(name) NADIR_JOIN_EXPANDED(name, NADIR_TARGET)

/* Ends a kernel file: NADIR_KERNELS(file name, {"kernel name", function}, ...); */
#define NADIR_KERNELS(file, ...)                                                                   \
    NADIR_EXTERN const NadirKernel NADIR_TARGETED(nadir_kernels_##file)[];                         \
    const NadirKernel NADIR_TARGETED(nadir_kernels_##file)[] = {__VA_ARGS__, {NULL, NULL}}
