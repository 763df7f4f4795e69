/* The executor's memory and stream. Work waits in the stream until a call would wait on a card too,
 * so a result that is read too early is wrong here as well. Under AddressSanitizer, device memory
 * is out of bounds except while the stream runs.
 *
 * CUDA_VISIBLE_DEVICES        the UUIDs of its cards; one card if it is unset or empty
 * NADIR_HOST_MEMORY           bytes of device memory
 * NADIR_HOST_FAIL_ALLOCATION  device allocations fail from this one on, counted from 1
 * NADIR_HOST_FAIL_LAUNCH      this launch fails, and so does all work after it */
#include "executor.h"

#include <cstdlib>
#include <map>
#include <memory>
#include <mutex>
#include <sanitizer/asan_interface.h>
#include <sstream>
#include <string>
#include <vector>

namespace host
{
namespace
{
/* Those of compute capability 7.5, the oldest that is built for. */
constexpr size_t default_shared_bytes = 48 << 10;
constexpr size_t max_shared_bytes = 64 << 10;
constexpr size_t allocation_alignment = 256;

enum class Memory {
    pageable,
    pinned,
    device
};

struct Allocation {
    size_t size;
    Memory kind;
};

size_t setting(const char *name, size_t fallback)
{
    const char *text = getenv(name);
    return text != nullptr ? strtoull(text, nullptr, 10) : fallback;
}

std::vector<std::string> list_cards()
{
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    std::istringstream text(visible != nullptr && *visible != '\0' ? visible : "0");
    std::vector<std::string> names;
    for (std::string name; std::getline(text, name, ',');)
        names.push_back(name);
    return names;
}

thread_local int current_device = 0;

/* The one that the process uses. */
struct Card {
    const int index = current_device;
    const size_t capacity = setting("NADIR_HOST_MEMORY", (size_t)2 << 30);
    const size_t failing_allocation = setting("NADIR_HOST_FAIL_ALLOCATION", SIZE_MAX);
    const size_t failing_launch = setting("NADIR_HOST_FAIL_LAUNCH", SIZE_MAX);

    std::mutex lock;
    std::map<const char *, Allocation> allocations;
    std::map<KernelAddress, size_t> shared_limits;
    std::vector<std::unique_ptr<const Call>> stream;
    size_t used = 0;
    size_t allocation_count = 0;
    size_t launch_count = 0;
    cudaError_t failure = cudaSuccess;
};

/* Never destroyed: threads may use it while the program exits. */
Card &card()
{
    static Card &only = *new Card;
    if (current_device != only.index)
        fault("a thread works on another card than the first one did");
    return only;
}

/* Aborts if the range starts in an allocation and ends beyond it. */
Memory kind_of(const void *address, size_t size)
{
    const char *start = static_cast<const char *>(address);
    auto after = card().allocations.upper_bound(start);
    if (after == card().allocations.begin())
        return Memory::pageable;
    const auto &[base, allocation] = *std::prev(after);
    if (start > base + allocation.size)
        return Memory::pageable;
    if (start + size > base + allocation.size)
        fault("a copy reaches past the end of an allocation");
    return allocation.kind;
}

void expose_device_memory(bool visible)
{
    for (const auto &[base, allocation] : card().allocations) {
        if (visible)
            ASAN_UNPOISON_MEMORY_REGION(base, allocation.size);
        else if (allocation.kind == Memory::device)
            ASAN_POISON_MEMORY_REGION(base, allocation.size);
    }
}

cudaError_t drain()
{
    if (card().stream.empty())
        return card().failure;
    expose_device_memory(true);
    for (const auto &call : card().stream)
        if (card().failure == cudaSuccess)
            call->run();
    card().stream.clear();
    expose_device_memory(false);
    return card().failure;
}

template <typename Function> cudaError_t enqueue(Function function)
{
    card().stream.emplace_back(new CallOf(std::move(function)));
    return card().failure;
}

cudaError_t allocate(void **memory, size_t size, Memory kind)
{
    std::lock_guard guard(card().lock);
    size_t device_bytes = kind == Memory::device ? size : 0;
    bool refused = false;
    if (kind == Memory::device) {
        card().allocation_count++;
        refused = card().allocation_count >= card().failing_allocation;
    }
    if (card().failure != cudaSuccess)
        return card().failure;
    if (refused || device_bytes > card().capacity - card().used ||
        posix_memalign(memory, allocation_alignment, size) != 0)
        return cudaErrorMemoryAllocation;
    memset(*memory, 0xFF, size);
    ASAN_POISON_MEMORY_REGION(*memory, device_bytes);
    card().used += device_bytes;
    card().allocations[static_cast<char *>(*memory)] = {size, kind};
    return cudaSuccess;
}

cudaError_t release(void *memory, Memory kind)
{
    std::lock_guard guard(card().lock);
    auto found = card().allocations.find(static_cast<char *>(memory));
    if (found == card().allocations.end() || found->second.kind != kind)
        fault("memory is freed that was not allocated in that way");
    cudaError_t status = drain();
    if (kind == Memory::device)
        card().used -= found->second.size;
    card().allocations.erase(found);
    free(memory);
    return status;
}

void copy_rows(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t row_bytes,
               size_t rows)
{
    for (size_t row = 0; row < rows; row++)
        memcpy(static_cast<char *>(to) + row * to_pitch,
               static_cast<const char *>(from) + row * from_pitch, row_bytes);
}

cudaMemcpyKind direction_of(Memory source, Memory target)
{
    if (source == Memory::device)
        return target == Memory::device ? cudaMemcpyDeviceToDevice : cudaMemcpyDeviceToHost;
    return target == Memory::device ? cudaMemcpyHostToDevice : cudaMemcpyHostToHost;
}

/* A size of 0 wraps round, and so does not fit either. */
bool fits(dim3 size, dim3 limit)
{
    return size.x - 1 < limit.x && size.y - 1 < limit.y && size.z - 1 < limit.z;
}
} // namespace

size_t count_launches()
{
    std::lock_guard guard(card().lock);
    return card().launch_count;
}

void check_pointer(const void *argument)
{
    std::lock_guard guard(card().lock);
    if (argument != nullptr && kind_of(argument, 0) == Memory::pageable)
        fault("a kernel is given a pointer to host memory");
}

cudaError_t allow_shared_memory(KernelAddress kernel, int bytes)
{
    std::lock_guard guard(card().lock);
    if ((size_t)bytes > max_shared_bytes)
        return cudaErrorInvalidValue;
    card().shared_limits[kernel] = bytes;
    return card().failure;
}

cudaError_t launch(const cudaLaunchConfig_t &config, KernelAddress kernel, const Call *adopted)
{
    std::unique_ptr<const Call> call(adopted);
    std::lock_guard guard(card().lock);
    dim3 block = config.blockDim;
    if (!fits(config.gridDim, {INT32_MAX, 65535, 65535}) || !fits(block, {1024, 1024, 64}) ||
        block.x * block.y * block.z > 1024)
        return cudaErrorInvalidConfiguration;
    if (config.dynamicSmemBytes >
        card().shared_limits.try_emplace(kernel, default_shared_bytes).first->second)
        return cudaErrorInvalidValue;
    card().launch_count++;
    if (card().launch_count == card().failing_launch)
        return enqueue([] { card().failure = cudaErrorLaunchFailure; });
    return enqueue([config, call = std::move(call)] { run_grid(config, *call); });
}
} // namespace host

using namespace host;

cudaError_t cudaGetDeviceCount(int *count)
{
    *count = (int)list_cards().size();
    return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int device)
{
    *properties = {"Host executor (not a GPU)", {}, 7, 5};
    list_cards().at(device).copy(properties->uuid.bytes, sizeof properties->uuid.bytes);
    return cudaSuccess;
}

cudaError_t cudaSetDevice(int device)
{
    if ((size_t)device >= list_cards().size())
        return cudaErrorInvalidValue;
    current_device = device;
    return cudaSuccess;
}

cudaError_t cudaGetDevice(int *device)
{
    *device = current_device;
    return cudaSuccess;
}

cudaError_t cudaGetLastError()
{
    std::lock_guard guard(card().lock);
    return card().failure;
}

const char *cudaGetErrorString(cudaError_t status)
{
    static const char *const causes[] = {"no error",
                                         "invalid argument",
                                         "out of memory",
                                         "invalid configuration argument",
                                         "invalid pitch argument",
                                         "insufficient driver",
                                         "no device",
                                         "unspecified launch failure"};
    return causes[status];
}

cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *total_bytes)
{
    std::lock_guard guard(card().lock);
    *free_bytes = card().capacity - card().used;
    *total_bytes = card().capacity;
    return card().failure;
}

cudaError_t cudaMalloc(void **memory, size_t size)
{
    return allocate(memory, size, Memory::device);
}

cudaError_t cudaMallocHost(void **memory, size_t size)
{
    return allocate(memory, size, Memory::pinned);
}

cudaError_t cudaFree(void *memory)
{
    return release(memory, Memory::device);
}

cudaError_t cudaFreeHost(void *memory)
{
    return release(memory, Memory::pinned);
}

/* As on a card, a copy has finished with pageable memory by the time the call returns. */
cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                              size_t row_bytes, size_t rows, cudaMemcpyKind kind)
{
    std::lock_guard guard(card().lock);
    if (row_bytes == 0 || rows == 0)
        return card().failure;
    if (row_bytes > to_pitch || row_bytes > from_pitch)
        return cudaErrorInvalidPitchValue;
    Memory target = kind_of(to, (rows - 1) * to_pitch + row_bytes);
    Memory source = kind_of(from, (rows - 1) * from_pitch + row_bytes);
    if (kind != cudaMemcpyDefault && kind != direction_of(source, target))
        return cudaErrorInvalidValue;

    if (source == Memory::pageable) {
        std::vector<char> staged(row_bytes * rows);
        copy_rows(staged.data(), row_bytes, from, from_pitch, row_bytes, rows);
        enqueue([=, staged = std::move(staged)] {
            copy_rows(to, to_pitch, staged.data(), row_bytes, row_bytes, rows);
        });
    } else {
        enqueue([=] { copy_rows(to, to_pitch, from, from_pitch, row_bytes, rows); });
    }
    return target == Memory::pageable ? drain() : card().failure;
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, cudaMemcpyKind kind)
{
    return cudaMemcpy2DAsync(to, size, from, size, size, 1, kind);
}

cudaError_t cudaMemsetAsync(void *memory, int value, size_t size)
{
    std::lock_guard guard(card().lock);
    if (size > 0 && kind_of(memory, size) == Memory::pageable)
        return cudaErrorInvalidValue;
    return enqueue([=] { memset(memory, value, size); });
}

cudaError_t cudaStreamSynchronize(cudaStream_t)
{
    std::lock_guard guard(card().lock);
    return drain();
}
