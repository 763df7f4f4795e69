/* The input of a filter in shared memory: the counterpart of filters/patch.h. It serves blocks of
 * nadir_block_threads(), all of whose threads must make each call. */
#pragma once

#include "filters/gaps-maths.h"
#include "pixels.cuh"

constexpr int block_threads = threads_across * threads_down;
constexpr int most_patch_rows = 64;

__device__ inline int nadir_thread_number()
{
    return (int)(threadIdx.y * threads_across + threadIdx.x);
}

__device__ inline Quad<float> &nadir_quad_at(float *values)
{
    return *reinterpret_cast<Quad<float> *>(values);
}

struct PatchContents {
    bool has_gaps, has_data; /* among the samples that this thread loaded */
};

/* Loads `width` × `height` samples from (x, y) on, without waiting for the other threads. Quads are
 * read where the plane has them aligned, several at once to keep the memory busy. */
template <int width, int height, int pitch>
__device__ inline PatchContents nadir_load_patch(const NadirPlane &plane, int x, int y,
                                                 float *patch)
{
    constexpr int quads = (width + 2 * quad_size - 2) / quad_size, batch = 4;
    int size = nadir_sample_size(plane.encoding.type);
    int lead = (x - plane.area.x + (int)((uintptr_t)plane.data % 64) / size) & (quad_size - 1);
    NadirRect read = {x - lead, y, quads * quad_size, height};
    NadirRect common = nadir_rect_intersect(read, plane.area);
    bool is_plain = plane.encoding.type == NADIR_FLOAT32 &&
                    plane.transfer.kind == NADIR_TRANSFER_NONE && common.width == read.width &&
                    common.height == height;

    PatchContents contents = {false, false};
    auto store = [&](int item, const Quad<float> &values) {
        for (int i = 0; i < quad_size; i++) {
            int column = item % quads * quad_size + i - lead;
            if (column < 0 || column >= width)
                continue;
            patch[item / quads * pitch + column] = values.at[i];
            contents.has_gaps |= nadir_is_gap(values.at[i]);
            contents.has_data |= !nadir_is_gap(values.at[i]);
        }
    };
    if (!is_plain) {
        for (int item = nadir_thread_number(); item < quads * height; item += block_threads)
            store(item,
                  nadir_load_quad(plane, read.x + item % quads * quad_size, y + item / quads));
        return contents;
    }

    const char *corner = static_cast<const char *>(nadir_plane_at(&plane, read.x, y));
    for (int first = nadir_thread_number(); first < quads * height;
         first += batch * block_threads) {
        Quad<float> values[batch];
        NADIR_UNROLL
        for (int i = 0; i < batch; i++) {
            int item = nadir_min(first + i * block_threads, quads * height - 1);
            values[i] = reinterpret_cast<const Quad<float> *>(
                corner + item / quads * plane.pitch)[item % quads];
        }
        NADIR_UNROLL
        for (int i = 0; i < batch; i++)
            if (first + i * block_threads < quads * height)
                store(first + i * block_threads, values[i]);
    }
    return contents;
}

/* Fills the gaps of one column of a patch, which holds `height` samples from (x, y) down. */
static __device__ __noinline__ void nadir_fill_column(NadirPlane plane, int x, int y, int height,
                                                      int reach, float *column, int pitch)
{
    uint64_t gaps = 0;
    float sums[most_patch_rows], weights[most_patch_rows];
    for (int row = 0; row < height; row++) {
        gaps |= (uint64_t)nadir_is_gap(column[row * pitch]) << row;
        sums[row] = weights[row] = 0;
    }

    for (int source = -reach; gaps != 0 && source < height + reach; source++) {
        int first = nadir_max(source - reach, 0), last = nadir_min(source + reach, height - 1);
        if (gaps >> first << (most_patch_rows - 1 - last + first) == 0)
            continue;
        float sum = 0, weight = 0;
        for (int i = -reach; i <= reach; i++) {
            float value = nadir_load_value(plane, x + i, y + source);
            if (!nadir_is_gap(value)) {
                sum = fmaf(nadir_fill_weight(i), value, sum);
                weight += nadir_fill_weight(i);
            }
        }
        for (int row = first; row <= last; row++) {
            sums[row] = fmaf(nadir_fill_weight(source - row), sum, sums[row]);
            weights[row] = fmaf(nadir_fill_weight(source - row), weight, weights[row]);
        }
    }
    for (int row = 0; row < height; row++)
        if ((gaps >> row & 1) != 0)
            column[row * pitch] = nadir_fill_value(sums[row], weights[row]);
}

/* Loads a patch, fills its gaps, waits for the block, and tells whether there were any. With
 * `is_whole`, the patch holds all that its results depend on, so one without data needs no fill. */
template <int width, int height, int pitch>
__device__ inline bool nadir_load_filled(const NadirPlane &plane, int x, int y, int reach,
                                         bool is_whole, float *patch)
{
    static_assert(height <= most_patch_rows, "a column's gaps are the bits of one word");
    PatchContents contents = nadir_load_patch<width, height, pitch>(plane, x, y, patch);
    if (!__syncthreads_or(contents.has_gaps))
        return false;
    if (__syncthreads_or(contents.has_data) || !is_whole)
        for (int column = nadir_thread_number(); column < width; column += block_threads)
            nadir_fill_column(plane, x + column, y, height, reach, patch + column, pitch);
    __syncthreads();
    return true;
}

__device__ inline void nadir_put_gaps_back(const NadirPlane &input, int x, int y,
                                           Quad<float> &results)
{
    Quad<float> values = nadir_load_quad(input, x, y);
    for (int i = 0; i < quad_size; i++)
        results.at[i] = nadir_is_gap(values.at[i]) ? values.at[i] : results.at[i];
}

/* Float values of the task's area with a margin, as far as the band goes. Its data is NULL if
 * memory is short. */
inline NadirPlane nadir_scratch_plane(const NadirTask *task, int margin)
{
    NadirPlane plane = task->outputs[0];
    plane.area = nadir_rect_intersect(nadir_rect_grow(task->area, margin),
                                      {0, 0, plane.grid_width, plane.grid_height});
    plane.pitch = nadir_divide_up(plane.area.width, 16) * (ptrdiff_t)64;
    plane.data = nadir_scratch<char>(task, plane.pitch * plane.area.height);
    return plane;
}

template <int width, int height>
__global__ void nadir_fill_kernel(NadirPlane input, NadirPlane output, int reach)
{
    __shared__ __align__(16) float patch[height][width];
    NadirRect block = nadir_rect_cell(output.area, width, height, (int)blockIdx.x);
    nadir_load_filled<width, height, width>(input, block.x, block.y, reach, false, patch[0]);
    int x = (int)threadIdx.x * quad_size;
    for (int y = (int)threadIdx.y; x < block.width && y < block.height; y += threads_down)
        nadir_store_quad(output, block.x + x, block.y + y, nadir_quad_at(&patch[y][x]));
}

/* For a filter that takes several launches: its whole input with the gaps filled. */
template <int height = most_patch_rows>
NadirPlane nadir_filled_plane(const NadirTask *task, NadirReach reach)
{
    constexpr int width = threads_across * quad_size;
    NadirPlane filled = nadir_scratch_plane(task, reach.pixels);
    if (filled.data != nullptr)
        nadir_launch(nadir_fill_kernel<width, height>,
                     dim3(nadir_rect_count_cells(filled.area, width, height)),
                     nadir_block_threads(), task->inputs[0], filled, reach.into_gaps);
    return filled;
}
