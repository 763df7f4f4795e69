/* OpenGL buffers as device memory, for the host executor. */
#pragma once

#include "cuda_runtime.h"

using cudaGraphicsResource_t = struct cudaGraphicsResource *;

enum cudaGLDeviceList {
    cudaGLDeviceListAll
};

enum cudaGraphicsRegisterFlags {
    cudaGraphicsRegisterFlagsWriteDiscard
};

cudaError_t cudaGLGetDevices(unsigned *count, int *devices, unsigned capacity,
                             cudaGLDeviceList list);
cudaError_t cudaGraphicsGLRegisterBuffer(cudaGraphicsResource_t *resource, unsigned buffer,
                                         cudaGraphicsRegisterFlags flags);
cudaError_t cudaGraphicsUnregisterResource(cudaGraphicsResource_t resource);
cudaError_t cudaGraphicsMapResources(int count, cudaGraphicsResource_t *resources);
cudaError_t cudaGraphicsUnmapResources(int count, cudaGraphicsResource_t *resources);
cudaError_t cudaGraphicsResourceGetMappedPointer(void **memory, size_t *size,
                                                 cudaGraphicsResource_t resource);
