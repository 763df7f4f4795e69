/* Faults in the kernels of the tables. The linker's --wrap sends nadir_cuda_open here, which puts a
 * wrapper around each.
 *
 * NADIR_HOST_WRONG_KERNEL  the kernel of this name gives wrong numbers
 * NADIR_HOST_SHORTAGES     each kernel first runs with each of its scratch allocations failing
 * NADIR_HOST_DELAY         each kernel waits so many milliseconds
 * NADIR_HOST_BUILD         the build's ID */
#include "executor.h"
#include "open.h"
#include "runtime.cuh"

#include <array>
#include <cstdlib>
#include <unistd.h>
#include <utility>
#include <vector>

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" const NadirDevice *__real_nadir_cuda_open(const char **reason);
// NOLINTEND(bugprone-reserved-identifier)

namespace
{
constexpr size_t max_kernels = 256;

NadirDevice device;
NadirKernel originals[max_kernels], wrapped[max_kernels + 1];

/* Values come out 0.2 % too large, and classes one pixel to the left. */
__global__ void corrupt_kernel(NadirPlane plane, NadirRect area)
{
    const size_t size = nadir_sample_size(plane.encoding.type);
    for (int y = area.y; y < nadir_rect_bottom(area); y++) {
        char *row = static_cast<char *>(nadir_plane_at(&plane, area.x, y));
        if (plane.encoding.type != NADIR_FLOAT32) {
            memmove(row, row + size, (area.width - 1) * size);
            continue;
        }
        for (int x = 0; x < area.width; x++)
            reinterpret_cast<float *>(row)[x] *= 1.002F;
    }
}

/* Some kernels take their area from an input. */
void run_on_half(NadirKernelFunc run, NadirTask &task)
{
    std::vector<NadirPlane> inputs(task.inputs, task.inputs + task.input_count);
    const int height = nadir_divide_up(task.area.height, 2);
    for (NadirPlane &input : inputs)
        if (input.area.y == task.area.y && input.area.height == task.area.height)
            input.area.height = height;
    task.inputs = inputs.data();
    task.area.height = height;
    run(&task);
}

/* A reduction has no pixels to corrupt, so it leaves out half of its rows. */
void run_wrongly(NadirKernelFunc run, const NadirTask *task)
{
    if (task->output_count == 0) {
        run_on_half(run, *const_cast<NadirTask *>(task));
        return;
    }
    run(task);
    for (int i = 0; i < task->output_count; i++)
        nadir_launch(corrupt_kernel, dim3(1), dim3(1), task->outputs[i], task->area);
}

struct Shortage {
    NadirTask task; /* first, so that it leads back here */
    const NadirTask *original;
    int allocations_left;
    bool has_failed;
    size_t launches_before;
};

void *give_scratch(const NadirTask *task, size_t size)
{
    auto *shortage = reinterpret_cast<Shortage *>(const_cast<NadirTask *>(task));
    const bool fails = shortage->allocations_left == 0;
    shortage->allocations_left--;
    if (!fails)
        return shortage->original->scratch(shortage->original, size);
    shortage->has_failed = true;
    shortage->launches_before = host::count_launches();
    return nullptr;
}

/* The last run is the one in which no allocation fails. */
void run_through_shortages(NadirKernelFunc run, const NadirTask *task)
{
    for (int failing = 0;; failing++) {
        Shortage shortage = {*task, task, failing};
        shortage.task.scratch = give_scratch;
        run(&shortage.task);
        if (!shortage.has_failed)
            return;
        if (host::count_launches() != shortage.launches_before)
            host::fault("a kernel is launched after a scratch allocation has failed");
        device.finish();
    }
}

void run_original(const NadirKernel &kernel, const NadirTask *task)
{
    const char *delay = getenv("NADIR_HOST_DELAY");
    if (delay != nullptr)
        usleep(1000 * strtoul(delay, nullptr, 10));

    const char *wrong = getenv("NADIR_HOST_WRONG_KERNEL");
    if (wrong != nullptr && strcmp(wrong, kernel.name) == 0)
        run_wrongly(kernel.run, task);
    else if (getenv("NADIR_HOST_SHORTAGES") != nullptr)
        run_through_shortages(kernel.run, task);
    else
        kernel.run(task);
}

/* A task does not name its kernel, so each has a function of its own. */
template <size_t... indices> constexpr auto make_wrappers(std::index_sequence<indices...>)
{
    return std::array<NadirKernelFunc, max_kernels>{
        [](const NadirTask *task) { run_original(originals[indices], task); }...};
}

const NadirDevice *wrap(const NadirDevice *original)
{
    static constexpr auto wrappers = make_wrappers(std::make_index_sequence<max_kernels>());
    static const NadirKernel *const tables[] = {wrapped, nullptr};
    size_t count = 0;
    for (const NadirKernel *const *table = original->kernels; *table != nullptr; table++) {
        for (const NadirKernel *kernel = *table; kernel->name != nullptr; kernel++, count++) {
            if (count == max_kernels)
                host::fault("there are more kernels than faults.cpp has room for");
            originals[count] = *kernel;
            wrapped[count] = {kernel->name, wrappers[count]};
        }
    }
    device = *original;
    device.kernels = tables;
    return &device;
}
} // namespace

// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" const NadirDevice *__wrap_nadir_cuda_open(const char **reason)
{
    const NadirDevice *original = __real_nadir_cuda_open(reason);
    if (original == nullptr)
        return nullptr;
    static const NadirDevice *const with_faults = wrap(original);
    return with_faults;
}

const char *nadir_build_id()
{
    const char *given = getenv("NADIR_HOST_BUILD");
    return given != nullptr ? given : "host";
}
