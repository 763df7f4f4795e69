#include "methods/classes/proximity-maths.h"
#include "runtime.cuh"

namespace
{
constexpr int column_threads = 128;
constexpr double steps_per_pixel = 600;

/* A thread takes one band of one column. The blocks of a launch go along the bands. */
template <bool is_buffer, bool is_uniform>
__global__ void distance_kernel(NadirDistanceJob job, int first_band)
{
    const int blocks_across = nadir_divide_up(job.area.width, column_threads);
    const int column = (int)blockIdx.x % blocks_across * column_threads + (int)threadIdx.x;
    if (column < job.area.width)
        nadir_distance_column(is_buffer, is_uniform, &job, job.area.x + column,
                              first_band + (int)blockIdx.x / blocks_across);
}

template <bool is_buffer> void compute(const NadirTask *task)
{
    const auto *head = static_cast<const NadirTargetsHead *>(task->analysis);
    const char *copy = nadir_to_device(task, static_cast<const char *>(task->analysis), head->size);
    if (copy == nullptr)
        return;
    const NadirRect area = task->area;
    const NadirDistanceJob job = {nadir_targets_view(head, copy),
                                  nadir_settings<NadirDistanceSettings>(task), *task->inputs,
                                  *task->outputs, area};
    const auto kernel =
        head->is_uniform ? distance_kernel<is_buffer, true> : distance_kernel<is_buffer, false>;
    const double band_steps = steps_per_pixel * NADIR_DISTANCE_BAND * area.width;
    const int bands_at_once = (int)fmax(NADIR_LAUNCH_STEPS / band_steps, 1);
    const int end = nadir_divide_up(nadir_rect_bottom(area), NADIR_DISTANCE_BAND);
    for (int band = area.y / NADIR_DISTANCE_BAND; band < end; band += bands_at_once) {
        const int bands = nadir_min(bands_at_once, end - band);
        nadir_launch(kernel, dim3(bands * nadir_divide_up(area.width, column_threads)),
                     dim3(column_threads), job, band);
    }
}
} // namespace

NADIR_KERNELS(proximity, {"distance", compute<false>}, {"buffer", compute<true>});
