/* The input of a filter in shared memory: the counterpart of methods/filters/patch.h. It serves
 * blocks of nadir_block_threads(), all of whose threads must make each call. */
#pragma once

#include "pixels.cuh"
#include "raster/operations/gaps-maths.h"

constexpr int block_threads = threads_across * threads_down;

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
    constexpr int quads = (width + 2 * quad_size - 2) / quad_size;
    constexpr int batch = 4;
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
