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

template <typename Each> __device__ inline float nadir_find_median(Each each)
{
    int valid = 0;
    int reached = 0;
    each([&](float value) { valid += !nadir_is_missing(value); });
    if (valid == 0)
        return NAN;
    float low = nadir_find_rank(each, (valid - 1) / 2);
    float high = INFINITY;
    each([&](float value) {
        reached += value <= low;
        high = value > low && value < high ? value : high;
    });
    return 0.5F * (low + (reached > valid / 2 ? low : high));
}

template <typename Function>
__global__ void nadir_dates_kernel(const NadirPlane *inputs, int count, float *values,
                                   NadirRect area, NadirPlane output, Function function)
{
    int x, y;
    if (!nadir_thread_pixel(area, 1, x, y))
        return;
    const ptrdiff_t stride = (ptrdiff_t)area.width * area.height;
    float *own = values + (ptrdiff_t)(y - area.y) * area.width + x - area.x;
    for (int input = 0; input < count; input++)
        own[input * stride] = nadir_load_value(inputs[input], x, y);
    *static_cast<float *>(nadir_plane_at(&output, x, y)) = function(Dates{own, stride, count});
}

/* `steps` is about the work for a pixel, which bounds each launch. */
template <typename Function>
void nadir_map_dates(const NadirTask *task, double steps, Function function)
{
    const NadirRect area = task->area;
    const int count = task->input_count;
    constexpr double max_steps = 4e9;
    constexpr double max_values = 8e6;
    const int pixels = (int)fmax(fmin(max_steps / steps, max_values / count), 256);
    const int width = nadir_min(area.width, nadir_max(pixels / threads_down, 1));
    const int height = nadir_min(pixels / width, area.height);
    const NadirPlane *inputs = nadir_to_device(task, task->inputs, count);
    float *values = nadir_scratch<float>(task, (size_t)width * height * count);
    for (int i = 0; i < nadir_rect_count_cells(area, width, height); i++) {
        NadirRect part = nadir_rect_cell(area, width, height, i);
        nadir_launch(nadir_dates_kernel<Function>, nadir_blocks_for(part, 1), nadir_block_threads(),
                     inputs, count, values, part, task->outputs[0], function);
    }
}
