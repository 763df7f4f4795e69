#include "methods/learning/smoothing-maths.h"
#include "pixels.cuh"

namespace
{
/* A block takes a square, and each of its threads some rows of one column. */
constexpr int side = threads_across;
constexpr int rows_per_thread = side / threads_down;

struct Job {
    const NadirPlane *inputs;
    int input_count;
    const NadirSmoothingSettings *settings;
    NadirPlane output;
    NadirRect area;
};

__device__ inline void load_levels(const NadirPlane &input, NadirRect padded, float *levels)
{
    const NadirPlane plane = input;
    const bool is_inside = padded.x >= plane.area.x && padded.y >= plane.area.y &&
                           nadir_rect_right(padded) <= nadir_rect_right(plane.area) &&
                           nadir_rect_bottom(padded) <= nadir_rect_bottom(plane.area);
    for (int row = (int)threadIdx.y; row < padded.height; row += threads_down) {
        for (int column = (int)threadIdx.x; column < padded.width; column += threads_across) {
            const int x = padded.x + column;
            const int y = padded.y + row;
            const void *sample =
                is_inside ? nadir_plane_at(&plane, x, y) : nadir_sample_address(plane, x, y);
            levels[row * padded.width + column] =
                nadir_level_or_zero(*static_cast<const uint8_t *>(sample));
        }
    }
}

__device__ inline void store_pixel(const Job &job, int x, int y,
                                   const NadirSmoothedClasses &classes)
{
    const bool is_missing =
        *static_cast<const uint8_t *>(nadir_plane_at(job.inputs, x, y)) == NADIR_NO_CLASS;
    const float result = nadir_smoothed_result(job.settings, &classes);
    void *sample = nadir_plane_at(&job.output, x, y);
    if (nadir_output_has_classes(job.settings->output))
        *static_cast<uint8_t *>(sample) =
            is_missing ? (uint8_t)NADIR_NO_CLASS : nadir_smoothed_code(job.settings, result);
    else
        *static_cast<float *>(sample) = is_missing ? NAN : result;
}

__global__ void smooth_kernel(Job job)
{
    const NadirRect cell = nadir_rect_cell(job.area, side, side, (int)blockIdx.x);
    const int radius = job.settings->radius;
    const int pitch = side + 2 * radius;
    const int column = (int)threadIdx.x;
    float *levels = nadir_shared_memory<float>();
    float *lines = levels + pitch * pitch;
    NadirSmoothedClasses classes[rows_per_thread];
    for (NadirSmoothedClasses &of_row : classes)
        of_row = nadir_smoothed_begin();
    for (int index = 0; index < job.input_count; index++) {
        load_levels(job.inputs[index], {cell.x - radius, cell.y - radius, pitch, pitch}, levels);
        __syncthreads();
        /* The lines are as wide as the levels, so they are one run of them. */
        for (int i = (int)threadIdx.y * threads_across + column; i < side * pitch;
             i += threads_across * threads_down)
            lines[i] = nadir_blur_levels(job.settings, levels + radius * pitch + i, pitch);
        __syncthreads();
        NADIR_UNROLL
        for (int i = 0; i < rows_per_thread; i++) {
            const int row = i * threads_down + (int)threadIdx.y;
            nadir_smoothed_add(
                &classes[i], index,
                nadir_blur_levels(job.settings, lines + row * pitch + radius + column, 1));
        }
    }
    NADIR_UNROLL
    for (int i = 0; i < rows_per_thread; i++) {
        const int row = i * threads_down + (int)threadIdx.y;
        if (column < cell.width && row < cell.height)
            store_pixel(job, cell.x + column, cell.y + row, classes[i]);
    }
}

void smooth(const NadirTask *task)
{
    constexpr double steps_per_weight = 30; /* on both axes, with the halo */
    const auto &settings = nadir_settings<NadirSmoothingSettings>(task);
    const size_t pitch = side + 2 * settings.radius;
    Job job = {nadir_to_device(task, task->inputs, task->input_count), task->input_count,
               nadir_to_device(task, &settings, 1), task->outputs[0], task->area};
    nadir_launch_in_parts(
        task->area, steps_per_weight * (settings.radius + 1) * task->input_count,
        [&](NadirRect part) {
            job.area = part;
            nadir_launch_shared(smooth_kernel, dim3(nadir_rect_count_cells(part, side, side)),
                                nadir_block_threads(), sizeof(float) * pitch * (pitch + side), job);
        });
}
} // namespace

NADIR_KERNELS(smoothing, {"smooth-classes", smooth});
