#include "interop.cuh"

#include "runtime.cuh"

#include <cuda_gl_interop.h>

/* A failure here only means that the picture is uploaded instead, so it is cleared at once. */
static bool succeeded(cudaError_t status)
{
    if (status != cudaSuccess)
        cudaGetLastError();
    return status == cudaSuccess;
}

static cudaGraphicsResource_t resource_of(NadirSharedBuffer *buffer)
{
    return reinterpret_cast<cudaGraphicsResource_t>(buffer);
}

NadirSharedBuffer *nadir_cuda_share(unsigned gl_buffer)
{
    if (!nadir_cuda_make_current())
        return nullptr;
    unsigned count = 0;
    int gl_device = -1;
    int cuda_device = 0;
    cudaGraphicsResource_t resource = nullptr;
    bool shared = succeeded(cudaGLGetDevices(&count, &gl_device, 1, cudaGLDeviceListAll)) &&
                  succeeded(cudaGetDevice(&cuda_device)) && count > 0 && gl_device == cuda_device &&
                  succeeded(cudaGraphicsGLRegisterBuffer(&resource, gl_buffer,
                                                         cudaGraphicsRegisterFlagsWriteDiscard));
    return shared ? reinterpret_cast<NadirSharedBuffer *>(resource) : nullptr;
}

void *nadir_cuda_map(NadirSharedBuffer *buffer)
{
    cudaGraphicsResource_t resource = resource_of(buffer);
    if (!succeeded(cudaGraphicsMapResources(1, &resource)))
        return nullptr;
    void *memory = nullptr;
    size_t size = 0;
    if (succeeded(cudaGraphicsResourceGetMappedPointer(&memory, &size, resource)))
        return memory;
    nadir_cuda_unmap(buffer);
    return nullptr;
}

void nadir_cuda_unmap(NadirSharedBuffer *buffer)
{
    cudaGraphicsResource_t resource = resource_of(buffer);
    succeeded(cudaGraphicsUnmapResources(1, &resource));
}

void nadir_cuda_unshare(NadirSharedBuffer *buffer)
{
    succeeded(cudaGraphicsUnregisterResource(resource_of(buffer)));
}
