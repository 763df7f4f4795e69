/* A kernel that looks at a small square of each input around a pixel, in shared memory. The CPU's
 * is raster/operations/stencil.h. */
#pragma once

#include "pixels.cuh"

template <int input_count, int reach, typename Stencil>
__global__ void nadir_stencil_kernel(Planes<input_count> inputs, NadirPlane output, Stencil stencil)
{
    /* A whole quad at each side keeps loads aligned. */
    constexpr int quads = threads_across + 2;
    constexpr int pitch = quads * quad_size;
    constexpr int rows = threads_down + 2 * reach;
    static_assert(reach <= quad_size);
    __shared__ float tiles[input_count][rows * pitch];
    NadirRect block = nadir_block_area(output.area, quad_size);
    for (int item = (int)(threadIdx.y * threads_across + threadIdx.x); item < rows * quads;
         item += threads_across * threads_down) {
        NADIR_UNROLL
        for (int input = 0; input < input_count; input++) {
            Quad<float> values =
                nadir_load_quad(inputs.at[input], block.x + (item % quads - 1) * quad_size,
                                block.y + item / quads - reach);
            for (int i = 0; i < quad_size; i++)
                tiles[input][item * quad_size + i] = values.at[i];
        }
    }
    __syncthreads();
    int x, y;
    if (!nadir_thread_pixel(output.area, quad_size, x, y))
        return;
    Quad<float> results;
    for (int i = 0; i < quad_size; i++) {
        const float *centres[input_count];
        for (int input = 0; input < input_count; input++)
            centres[input] =
                &tiles[input][(y - block.y + reach) * pitch + x - block.x + quad_size + i];
        results.at[i] = stencil(centres, pitch, x + i, y);
    }
    nadir_store_quad(output, x, y, results);
}

template <int input_count, int reach, typename Stencil>
void nadir_map_stencil(const NadirTask *task, Stencil stencil)
{
    nadir_launch(nadir_stencil_kernel<input_count, reach, Stencil>,
                 nadir_blocks_for(task->area, quad_size), nadir_block_threads(),
                 nadir_planes<input_count>(task->inputs), task->outputs[0], stencil);
}
