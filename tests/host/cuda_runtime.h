/* The part of the CUDA runtime that Nadir uses, for compiling the .cu files as C++ and running them
 * on the CPU. It checks their logic, and says nothing of how they behave on a GPU. */
#pragma once

#define CUDART_VERSION 13000

#include "device-functions.h"

#include <cstddef>
#include <utility>

enum cudaError_t {
    cudaSuccess,
    cudaErrorInvalidValue,
    cudaErrorMemoryAllocation,
    cudaErrorInvalidConfiguration,
    cudaErrorInvalidPitchValue,
    cudaErrorInsufficientDriver,
    cudaErrorNoDevice,
    cudaErrorLaunchFailure,
};

enum cudaMemcpyKind {
    cudaMemcpyHostToHost,
    cudaMemcpyHostToDevice,
    cudaMemcpyDeviceToHost,
    cudaMemcpyDeviceToDevice,
    cudaMemcpyDefault,
};

enum cudaFuncAttribute {
    cudaFuncAttributeMaxDynamicSharedMemorySize
};

/* There is only the default stream. */
using cudaStream_t = std::nullptr_t;

struct cudaDeviceProp {
    char name[256];
    struct {
        char bytes[16];
    } uuid;
    int major, minor;
};

struct cudaLaunchConfig_t {
    dim3 gridDim, blockDim;
    size_t dynamicSmemBytes;
};

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int device);
cudaError_t cudaGetDeviceCount(int *count);
cudaError_t cudaSetDevice(int device);
cudaError_t cudaGetDevice(int *device);
cudaError_t cudaGetLastError();
const char *cudaGetErrorString(cudaError_t status);

cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *total_bytes);
cudaError_t cudaMalloc(void **memory, size_t size);
cudaError_t cudaMallocHost(void **memory, size_t size);
cudaError_t cudaFree(void *memory);
cudaError_t cudaFreeHost(void *memory);

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, cudaMemcpyKind kind);
cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                              size_t row_bytes, size_t rows, cudaMemcpyKind kind);
cudaError_t cudaMemsetAsync(void *memory, int value, size_t size);
cudaError_t cudaStreamSynchronize(cudaStream_t stream);

namespace host
{
using KernelAddress = void (*)();

/* Work in the stream: a kernel with its arguments, or a copy. */
struct Call {
    virtual ~Call() = default;
    virtual void run() const = 0;
};

template <typename Function> struct CallOf final : Call {
    Function function;

    explicit CallOf(Function given) : function(std::move(given))
    {
    }
    void run() const override
    {
        function();
    }
};

cudaError_t allow_shared_memory(KernelAddress kernel, int bytes);
cudaError_t launch(const cudaLaunchConfig_t &config, KernelAddress kernel, const Call *adopted);

/* Aborts on a pointer that a card could not follow. */
void check_pointer(const void *argument);

template <typename T> void check_argument(const T &argument)
{
    if constexpr (std::is_pointer_v<T>)
        check_pointer(argument);
}
} // namespace host

template <typename Kernel>
cudaError_t cudaFuncSetAttribute(Kernel *kernel, cudaFuncAttribute, int bytes)
{
    return host::allow_shared_memory(reinterpret_cast<host::KernelAddress>(kernel), bytes);
}

template <typename... Parameters, typename... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *config, void (*kernel)(Parameters...),
                               Arguments &&...arguments)
{
    static_assert((sizeof(Parameters) + ... + 0) <= 4096, "a kernel's arguments exceed 4 KiB");
    static_assert((std::is_trivially_copyable_v<Parameters> && ...));
    auto bind = [kernel](Parameters... values) {
        (host::check_argument(values), ...);
        return new host::CallOf([=] { kernel(values...); });
    };
    return host::launch(*config, reinterpret_cast<host::KernelAddress>(kernel), bind(arguments...));
}
