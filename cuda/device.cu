/* NadirDevice on the CUDA runtime. It uses the first device that CUDA_VISIBLE_DEVICES leaves. */
#include "interop.cuh"
#include "open.h"
#include "runtime.cuh"

NADIR_EXTERN const NadirKernel *const nadir_kernel_tables_cuda[];

static thread_local cudaError_t first_failure = cudaSuccess;

bool nadir_cuda_check(cudaError_t status)
{
    if (first_failure == cudaSuccess)
        first_failure = status;
    return status == cudaSuccess;
}

bool nadir_cuda_is_sound()
{
    return first_failure == cudaSuccess;
}

static void *allocated(cudaError_t status, void *memory)
{
    if (status == cudaErrorMemoryAllocation)
        cudaGetLastError();
    else
        nadir_cuda_check(status);
    return status == cudaSuccess ? memory : nullptr;
}

static void *allocate(size_t size)
{
    void *memory = nullptr;
    cudaError_t status = cudaMalloc(&memory, size);
    return allocated(status, memory);
}

static void *allocate_pinned(size_t size)
{
    void *memory = nullptr;
    cudaError_t status = cudaMallocHost(&memory, size);
    return allocated(status, memory);
}

static void release(void *memory)
{
    cudaFree(memory);
}

static void release_pinned(void *memory)
{
    cudaFreeHost(memory);
}

static void copy(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t row_bytes,
                 size_t rows)
{
    if (nadir_cuda_is_sound())
        nadir_cuda_check(
            cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, row_bytes, rows, cudaMemcpyDefault));
}

static void clear(void *memory, size_t size)
{
    nadir_clear(static_cast<char *>(memory), size);
}

static const char *finish()
{
    nadir_cuda_check(cudaStreamSynchronize(nullptr));
    cudaError_t status = first_failure;
    first_failure = cudaSuccess;
    return status == cudaSuccess ? nullptr : cudaGetErrorString(status);
}

static __global__ void do_nothing()
{
}

/* Gives NULL, or why there is no device. */
static const char *start(NadirDevice &device)
{
    static cudaDeviceProp properties;
    size_t total = 0;
    cudaError_t status = cudaGetDeviceProperties(&properties, 0);
    if (status == cudaSuccess)
        status = cudaMemGetInfo(&device.free_memory, &total);
    if (status == cudaErrorInsufficientDriver && !nadir_cuda_has_driver())
        return N_("no NVIDIA driver is installed");
    if (status == cudaErrorInsufficientDriver)
        return CUDART_VERSION >= 13000
                   ? N_("the NVIDIA driver is older than 580, which this build needs")
                   : N_("the NVIDIA driver is older than 525, which this build needs");
    if (status == cudaErrorNoDevice)
        return N_("the NVIDIA driver shows no GPU");
    if (status != cudaSuccess)
        return cudaGetErrorString(status);

    device.name = properties.name;
    device.kernels = nadir_kernel_tables_cuda;
    device.allocate = allocate;
    device.release = release;
    device.allocate_pinned = allocate_pinned;
    device.release_pinned = release_pinned;
    device.copy = copy;
    device.clear = clear;
    device.finish = finish;
    device.share = nadir_cuda_share;
    device.map = nadir_cuda_map;
    device.unmap = nadir_cuda_unmap;
    device.unshare = nadir_cuda_unshare;

    /* A card older than every architecture in the build only fails at its first launch. */
    nadir_launch(do_nothing, dim3(1), dim3(1));
    return finish();
}

const NadirDevice *nadir_cuda_open(const char **reason)
{
    static NadirDevice device;
    static const char *const failure = start(device);
    *reason = failure;
    return failure == nullptr ? &device : nullptr;
}
