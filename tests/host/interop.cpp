/* A mapped buffer is a block of device memory, which unmapping writes into the OpenGL buffer.
 * With NADIR_HOST_NO_INTEROP set, or in a build without the window, OpenGL is on another device. */
#include "cuda_gl_interop.h"
#include "executor.h"

#include <cstdlib>

struct cudaGraphicsResource {
    unsigned buffer;
    size_t size;
    void *mapping;
};

#ifdef NADIR_HAS_WINDOW
#include <epoxy/gl.h>

static constexpr bool has_opengl = true;

/* COPY_WRITE_BUFFER is a binding that drawing does not use. */
static size_t size_of(unsigned buffer)
{
    GLint size = 0;
    glBindBuffer(GL_COPY_WRITE_BUFFER, buffer);
    glGetBufferParameteriv(GL_COPY_WRITE_BUFFER, GL_BUFFER_SIZE, &size);
    return size;
}

static cudaError_t write_back(const cudaGraphicsResource &resource)
{
    if (size_of(resource.buffer) != resource.size)
        host::fault("a registered buffer was resized, or its context is not current");
    void *target =
        glMapBufferRange(GL_COPY_WRITE_BUFFER, 0, (GLsizeiptr)resource.size, GL_MAP_WRITE_BIT);
    cudaError_t status =
        cudaMemcpyAsync(target, resource.mapping, resource.size, cudaMemcpyDeviceToHost);
    glUnmapBuffer(GL_COPY_WRITE_BUFFER);
    return status;
}
#else
static constexpr bool has_opengl = false;

static size_t size_of(unsigned)
{
    return 0;
}

static cudaError_t write_back(const cudaGraphicsResource &)
{
    return cudaErrorInvalidValue;
}
#endif

cudaError_t cudaGLGetDevices(unsigned *count, int *devices, unsigned, cudaGLDeviceList)
{
    *count = has_opengl && getenv("NADIR_HOST_NO_INTEROP") == nullptr;
    devices[0] = 0;
    return cudaSuccess;
}

cudaError_t cudaGraphicsGLRegisterBuffer(cudaGraphicsResource_t *resource, unsigned buffer,
                                         cudaGraphicsRegisterFlags)
{
    size_t size = size_of(buffer);
    if (size == 0)
        return cudaErrorInvalidValue;
    *resource = new cudaGraphicsResource{buffer, size, nullptr};
    return cudaSuccess;
}

cudaError_t cudaGraphicsUnregisterResource(cudaGraphicsResource_t resource)
{
    if (resource->mapping != nullptr)
        host::fault("a buffer is unregistered while it is mapped");
    delete resource;
    return cudaSuccess;
}

cudaError_t cudaGraphicsMapResources(int count, cudaGraphicsResource_t *resources)
{
    if (count != 1 || resources[0]->mapping != nullptr)
        return cudaErrorInvalidValue;
    return cudaMalloc(&resources[0]->mapping, resources[0]->size);
}

cudaError_t cudaGraphicsUnmapResources(int count, cudaGraphicsResource_t *resources)
{
    if (count != 1 || resources[0]->mapping == nullptr)
        return cudaErrorInvalidValue;
    cudaError_t status = write_back(*resources[0]);
    cudaFree(std::exchange(resources[0]->mapping, nullptr));
    return status;
}

cudaError_t cudaGraphicsResourceGetMappedPointer(void **memory, size_t *size,
                                                 cudaGraphicsResource_t resource)
{
    *memory = resource->mapping;
    *size = resource->size;
    return *memory != nullptr ? cudaSuccess : cudaErrorInvalidValue;
}
