#include "methods/spectra/hull-maths.h"
#include "pixels.cuh"

namespace
{
constexpr int max_values = 1 << 23; /* in a launch, each with a place on a stack */

/* Neighbouring threads have their values and their stacks side by side. */
__global__ void hull_kernel(const NadirPlane *inputs, const NadirPlane *outputs, int count,
                            NadirContinuumSettings job, const float *wavelengths, NadirRect area,
                            float *values, int *stacks)
{
    int x, y;
    if (!nadir_thread_pixel(area, 1, x, y))
        return;
    const ptrdiff_t stride = (ptrdiff_t)area.width * area.height;
    const ptrdiff_t pixel = (ptrdiff_t)(y - area.y) * area.width + x - area.x;
    for (int band = 0; band < count; band++)
        values[pixel + band * stride] = nadir_load_value(inputs[band], x, y);
    nadir_hull_pixel(job, wavelengths, values + pixel, stacks + pixel, stride, count);
    for (int band = 0; band < count; band++)
        *static_cast<float *>(nadir_plane_at(&outputs[band], x, y)) = values[pixel + band * stride];
}

void remove_continuum(const NadirTask *task)
{
    const auto &job = nadir_settings<NadirContinuumSettings>(task);
    const int count = task->input_count;
    const int pixels = max_values / count;
    const int width = nadir_min(task->area.width, pixels / threads_down);
    const int height = nadir_min(task->area.height, pixels / width);
    const NadirPlane *inputs = nadir_to_device(task, task->inputs, count);
    const NadirPlane *outputs = nadir_to_device(task, task->outputs, count);
    const float *wavelengths =
        nadir_to_device(task, reinterpret_cast<const float *>(&job + 1), count);
    float *values = nadir_scratch<float>(task, (size_t)width * height * count);
    int *stacks = nadir_scratch<int>(task, (size_t)width * height * count);
    for (int i = 0; i < nadir_rect_count_cells(task->area, width, height); i++) {
        const NadirRect part = nadir_rect_cell(task->area, width, height, i);
        nadir_launch(hull_kernel, nadir_blocks_for(part, 1), nadir_block_threads(), inputs, outputs,
                     count, job, wavelengths, part, values, stacks);
    }
}
} // namespace

NADIR_KERNELS(hull, {"continuum", remove_continuum});
