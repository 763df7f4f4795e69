/* A kernel with any number of inputs, in which a thread has one pixel. The CPU's counterpart is
 * methods/time/sorting.h. */
#pragma once

#include "methods/statistics/measure-maths.h"
#include "pixels.cuh"

/* The values of a thread's pixel, in scratch memory where neighbours lie side by side. */
struct Dates {
    const float *first;
    ptrdiff_t stride;
    int count;

    __device__ float operator[](int index) const
    {
        return first[index * stride];
    }

    /* Hands out each value. */
    template <typename Take> __device__ void operator()(Take take) const
    {
        for (int index = 0; index < count; index++)
            take(first[index * stride]);
    }
};

/* The value that has `rank` smaller ones among those that `each` hands out. It needs no memory:
 * each pass settles one bit. */
template <typename Each> __device__ inline float nadir_find_rank(Each each, int rank)
{
    uint32_t order = 0;
    for (uint32_t bit = 1U << 31; bit > 0; bit /= 2) {
        int smaller = 0;
        each([&](float value) {
            smaller += !nadir_is_missing(value) && nadir_float_order(value) < (order | bit);
        });
        order |= smaller <= rank ? bit : 0;
    }
    return nadir_float_from_order(order);
}

/* The same in one pass, if `low` has that rank or the one before. */
template <typename Each>
__device__ inline float nadir_find_next_rank(Each each, float low, int rank)
{
    int reached = 0;
    float next = INFINITY;
    each([&](float value) {
        reached += value <= low;
        if (value > low)
            next = fminf(next, value);
    });
    return reached > rank ? low : next;
}

template <typename Each> __device__ inline float nadir_find_median(Each each)
{
    int valid = 0;
    each([&](float value) { valid += !nadir_is_missing(value); });
    if (valid == 0)
        return NAN;
    float low = nadir_find_rank(each, (valid - 1) / 2);
    return 0.5F * (low + nadir_find_next_rank(each, low, valid / 2));
}

/* A thread's scratch memory. The floats of each part lie `stride` apart. */
struct Column {
    float *values, *spare, *outputs;
    ptrdiff_t stride;
    int value_count;
};

struct ColumnPlanes {
    const NadirPlane *inputs, *outputs;
    int input_count, spare_count, output_count;
};

template <typename Function>
__global__ void nadir_dates_kernel(ColumnPlanes planes, float *memory, NadirRect area,
                                   Function function)
{
    int x, y;
    if (!nadir_thread_pixel(area, 1, x, y))
        return;
    const ptrdiff_t stride = (ptrdiff_t)area.width * area.height;
    float *values = memory + (ptrdiff_t)(y - area.y) * area.width + x - area.x;
    float *spare = values + planes.input_count * stride;
    float *outputs = spare + planes.spare_count * stride;
    for (int i = 0; i < planes.input_count; i++)
        values[i * stride] = nadir_load_value(planes.inputs[i], x, y);
    function(Column{values, spare, outputs, stride, planes.input_count});
    for (int i = 0; i < planes.output_count; i++)
        *static_cast<float *>(nadir_plane_at(&planes.outputs[i], x, y)) = outputs[i * stride];
}

/* `function` fills the outputs of a Column. `steps` is about the work for a pixel, which bounds
 * each launch. */
template <typename Function>
void nadir_map_columns(const NadirTask *task, double steps, int spare_count, Function function)
{
    const NadirRect area = task->area;
    const int count = task->input_count + spare_count + task->output_count;
    constexpr double max_steps = 4e9;
    constexpr double max_values = 8e6;
    constexpr double pixels_to_fill_a_card = 8192;
    const double fitting_pixels = fmax(max_values / count, pixels_to_fill_a_card);
    const int pixels = (int)fmax(fmin(max_steps / steps, fitting_pixels), 256);
    const int width = nadir_min(area.width, nadir_max(pixels / threads_down, 1));
    const int height = nadir_min(pixels / width, area.height);
    const ColumnPlanes planes = {nadir_to_device(task, task->inputs, task->input_count),
                                 nadir_to_device(task, task->outputs, task->output_count),
                                 task->input_count, spare_count, task->output_count};
    float *memory = nadir_scratch<float>(task, (size_t)width * height * count);
    for (int i = 0; i < nadir_rect_count_cells(area, width, height); i++) {
        NadirRect part = nadir_rect_cell(area, width, height, i);
        nadir_launch(nadir_dates_kernel<Function>, nadir_blocks_for(part, 1), nadir_block_threads(),
                     planes, memory, part, function);
    }
}

template <typename Function> struct SingleOutput {
    Function function;

    __device__ void operator()(Column column) const
    {
        *column.outputs = function(Dates{column.values, column.stride, column.value_count});
    }
};

/* The same for a `function` that makes the only output of a pixel's Dates. */
template <typename Function>
void nadir_map_dates(const NadirTask *task, double steps, Function function)
{
    nadir_map_columns(task, steps, 0, SingleOutput<Function>{function});
}

/* Settings that end in an array of `count` dates. */
template <typename Job> const Job *nadir_job_to_device(const NadirTask *task, int count)
{
    const size_t size = sizeof(Job) + count * sizeof *nadir_settings<Job>(task).dates;
    return reinterpret_cast<const Job *>(
        nadir_to_device(task, static_cast<const char *>(task->settings), size));
}
