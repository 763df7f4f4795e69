/* NadirDevice on the CUDA runtime. A process uses one GPU. */
#include "interop.cuh"
#include "open.h"
#include "runtime.cuh"

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <link.h>
#include <sys/stat.h>

NADIR_EXTERN const NadirKernel *const nadir_kernel_tables_cuda[];

static int device_index; /* settled by `start` */
static thread_local bool is_current;
static thread_local cudaError_t first_failure = cudaSuccess;

void nadir_cuda_choose(int index)
{
    device_index = index;
}

bool nadir_cuda_check(cudaError_t status)
{
    if (first_failure == cudaSuccess)
        first_failure = status;
    return status == cudaSuccess;
}

bool nadir_cuda_make_current()
{
    if (!is_current)
        is_current = nadir_cuda_check(cudaSetDevice(device_index));
    return is_current;
}

bool nadir_cuda_is_healthy()
{
    return nadir_cuda_make_current() && first_failure == cudaSuccess;
}

/* A lack of memory is no failure of the device, so it is cleared and the caller may retry. */
static void *checked_allocation(cudaError_t status, void *memory)
{
    if (status == cudaErrorMemoryAllocation)
        cudaGetLastError();
    else
        nadir_cuda_check(status);
    return status == cudaSuccess ? memory : nullptr;
}

static void *allocate(size_t size)
{
    if (!nadir_cuda_make_current())
        return nullptr;
    void *memory = nullptr;
    cudaError_t status = cudaMalloc(&memory, size);
    return checked_allocation(status, memory);
}

static void *allocate_pinned(size_t size)
{
    if (!nadir_cuda_make_current())
        return nullptr;
    void *memory = nullptr;
    cudaError_t status = cudaMallocHost(&memory, size);
    return checked_allocation(status, memory);
}

static void release(void *memory)
{
    if (nadir_cuda_make_current())
        cudaFree(memory);
}

static void release_pinned(void *memory)
{
    if (nadir_cuda_make_current())
        cudaFreeHost(memory);
}

static void copy(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t row_bytes,
                 size_t rows)
{
    if (nadir_cuda_is_healthy())
        nadir_cuda_check(
            cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, row_bytes, rows, cudaMemcpyDefault));
}

static void clear(void *memory, size_t size)
{
    nadir_clear(static_cast<char *>(memory), size);
}

static const char *finish()
{
    if (nadir_cuda_make_current())
        nadir_cuda_check(cudaStreamSynchronize(nullptr));
    cudaError_t status = first_failure;
    first_failure = cudaSuccess;
    return status == cudaSuccess ? nullptr : cudaGetErrorString(status);
}

static __global__ void do_nothing()
{
}

/* The runtime tells only the driver's level of CUDA, which many releases share. The name of its
 * library ends in the whole version, except under WSL, where the file's date has to do. */
static const char *describe_driver()
{
    void *library = dlopen(NADIR_DRIVER_LIBRARY, RTLD_LAZY);
    if (library == nullptr)
        return "unknown";
    link_map *loaded = nullptr;
    char path[PATH_MAX];
    struct stat file;
    bool is_found = dlinfo(library, RTLD_DI_LINKMAP, &loaded) == 0 &&
                    realpath(loaded->l_name, path) != nullptr && stat(path, &file) == 0;
    dlclose(library);
    if (!is_found)
        return "unknown";

    static char text[NAME_MAX + 32];
    char date[16];
    tm time;
    strftime(date, sizeof date, "%F", gmtime_r(&file.st_mtime, &time));
    snprintf(text, sizeof text, "%.*s (%s)", NAME_MAX, strrchr(path, '/') + 1, date);
    return text;
}

static const char *describe_uuid(const cudaDeviceProp &properties)
{
    static char text[2 * sizeof properties.uuid.bytes + 1];
    for (size_t i = 0; i < sizeof properties.uuid.bytes; i++)
        snprintf(text + 2 * i, 3, "%02x", (unsigned char)properties.uuid.bytes[i]);
    return text;
}

static cudaError_t identify(NadirDevice &device)
{
    int count = 0;
    cudaError_t status = cudaGetDeviceCount(&count);
    if (status != cudaSuccess)
        return status;
    if (count == 0)
        return cudaErrorNoDevice;
    device_index %= count;
    if (!nadir_cuda_make_current())
        return first_failure;

    static cudaDeviceProp properties;
    status = cudaGetDeviceProperties(&properties, device_index);
    if (status != cudaSuccess)
        return status;
    device.name = properties.name;
    device.uuid = describe_uuid(properties);
    device.driver = describe_driver();
    device.build = nadir_build_id();
    device.compute_capability = 10 * properties.major + properties.minor;
    return cudaMemGetInfo(&device.free_memory, &device.total_memory);
}

/* Gives NULL, or why there is no device. */
static const char *start(NadirDevice &device)
{
    cudaError_t status = identify(device);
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
