/* Launches and error handling. Kernel files reach the CUDA runtime only through these, which keeps
 * the tests' host executor small. All work goes to the default stream, which orders it. */
#pragma once

#include "engine/task.h"

#include <cuda_runtime.h>

/* Remembers the calling thread's first failure for NadirDevice's `finish`. */
bool nadir_cuda_check(cudaError_t status);
bool nadir_cuda_is_sound();

template <typename... Parameters, typename... Arguments>
void nadir_launch(void (*kernel)(Parameters...), dim3 blocks, dim3 threads, Arguments... arguments)
{
    cudaLaunchConfig_t config = {};
    config.gridDim = blocks;
    config.blockDim = threads;
    if (nadir_cuda_is_sound())
        nadir_cuda_check(cudaLaunchKernelEx(&config, kernel, arguments...));
}

/* A device copy of an array that is too long for a kernel's arguments, or NULL. */
template <typename T> const T *nadir_to_device(const NadirTask *task, const T *items, size_t count)
{
    void *copy = task->scratch(task, count * sizeof(T));
    if (copy != nullptr)
        nadir_cuda_check(cudaMemcpyAsync(copy, items, count * sizeof(T), cudaMemcpyHostToDevice));
    return static_cast<const T *>(copy);
}

template <typename T> const T &nadir_settings(const NadirTask *task)
{
    return *static_cast<const T *>(task->settings);
}
