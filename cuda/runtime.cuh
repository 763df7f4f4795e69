/* Launches and error handling. Kernel files reach the CUDA runtime only through these, which keeps
 * the tests' host executor small. All work goes to the default stream, which orders it. */
#pragma once

#include "engine/task.h"

#include <cuda_runtime.h>

/* Remembers the calling thread's first failure for NadirDevice's `finish`. */
bool nadir_cuda_check(cudaError_t status);

/* CUDA keeps a current GPU for each thread, so one of these comes before any call to the runtime.
 * The second also tells that the thread has had no failure. */
bool nadir_cuda_make_current();
bool nadir_cuda_is_healthy();

/* The minimum that any supported card gives a block, static shared memory included. */
constexpr size_t nadir_max_shared_bytes = 64 << 10;

/* A card that drives a display ends a launch after a few seconds. So work that grows with a setting
 * is cut into launches of about this many float operations, which by its data sheet the slowest
 * supported GeForce does in a tenth of a second. The tests set less, to cut small scenes too. */
#ifndef NADIR_LAUNCH_STEPS
#define NADIR_LAUNCH_STEPS 1e11
#endif

/* What an operation on doubles costs on that card. */
constexpr double nadir_steps_per_double = 32;

/* A launch whose blocks each get `shared_bytes` at nadir_shared_memory(), and then have no static
 * shared memory. A kernel with more than 256 threads needs __launch_bounds__, or it may take more
 * registers than a block can have. */
template <typename... Parameters, typename... Arguments>
void nadir_launch_shared(void (*kernel)(Parameters...), dim3 blocks, dim3 threads,
                         size_t shared_bytes, Arguments... arguments)
{
    cudaLaunchConfig_t config = {};
    config.gridDim = blocks;
    config.blockDim = threads;
    config.dynamicSmemBytes = shared_bytes;
    /* The limit belongs to the kernel, so every thread must ask for the same. */
    if (shared_bytes > 0 && nadir_cuda_is_healthy())
        nadir_cuda_check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                              (int)nadir_max_shared_bytes));
    if (nadir_cuda_is_healthy())
        nadir_cuda_check(cudaLaunchKernelEx(&config, kernel, arguments...));
}

template <typename... Parameters, typename... Arguments>
void nadir_launch(void (*kernel)(Parameters...), dim3 blocks, dim3 threads, Arguments... arguments)
{
    nadir_launch_shared(kernel, blocks, threads, 0, arguments...);
}

/* Aligned to 16 bytes. */
template <typename T> __device__ inline T *nadir_shared_memory()
{
#ifdef __CUDACC__
    extern __shared__ float4 nadir_shared_quads[];
    return reinterpret_cast<T *>(nadir_shared_quads);
#else
    return static_cast<T *>(host::shared_memory);
#endif
}

/* Uninitialised device memory that lasts until the task returns. If memory is short it gives NULL,
 * and the task's later launches, copies and clears do nothing. So only host code that offsets the
 * pointer has to test it. */
template <typename T> T *nadir_scratch(const NadirTask *task, size_t count)
{
    void *memory = task->scratch(task, count * sizeof(T));
    if (memory == nullptr)
        nadir_cuda_check(cudaErrorMemoryAllocation);
    return static_cast<T *>(memory);
}

template <typename T> void nadir_clear(T *items, size_t count)
{
    if (nadir_cuda_is_healthy())
        nadir_cuda_check(cudaMemsetAsync(items, 0, count * sizeof(T)));
}

/* Between any two memories. Unpinned host memory has been read or filled when this returns. */
template <typename T> void nadir_copy(T *to, const T *from, size_t count)
{
    if (nadir_cuda_is_healthy())
        nadir_cuda_check(cudaMemcpyAsync(to, from, count * sizeof(T), cudaMemcpyDefault));
}

/* A device copy of an array that is too long for a kernel's arguments, in scratch memory. */
template <typename T> const T *nadir_to_device(const NadirTask *task, const T *items, size_t count)
{
    T *copy = nadir_scratch<T>(task, count);
    nadir_copy(copy, items, count);
    return copy;
}

template <typename T> const T &nadir_settings(const NadirTask *task)
{
    return *static_cast<const T *>(task->settings);
}
