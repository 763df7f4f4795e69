/* A kernel that gives each pixel a code and then looks at 3 × 3 windows of them, with the codes
 * never leaving shared memory. Its node has a halo of 1. The CPU's is modules/clouds/windows.h. */
#pragma once

#include "modules/clouds/clouds-maths.h"
#include "pixels.cuh"

/* A tile has a row of halo above and below, and a whole quad at each side to keep loads aligned. */
constexpr int window_tile_rows = 8 * threads_down;
constexpr int window_block_width = (threads_across - 2) * quad_size;
constexpr int window_block_height = window_tile_rows - 2;

/* Bytes have 256 values, so a table in shared memory replaces their conversion and transfer. */
struct ByteTable {
    float values[256];

    __device__ void fill(const NadirPlane &plane)
    {
        static_assert(threads_across * threads_down == 256);
        auto byte = (uint8_t)(threadIdx.y * threads_across + threadIdx.x);
        if (plane.encoding.type == NADIR_UINT8)
            values[byte] = nadir_transfer_apply(plane.transfer.kind, plane.transfer,
                                                nadir_decode(plane, byte));
    }

    __device__ Quad<float> load(const NadirPlane &plane, int x, int y) const
    {
        if (plane.encoding.type != NADIR_UINT8 || !nadir_is_whole_quad<uint8_t>(plane, x, y))
            return nadir_load_quad(plane, x, y);
        Quad<uint8_t> bytes = *static_cast<const Quad<uint8_t> *>(nadir_plane_at(&plane, x, y));
        return {
            {values[bytes.at[0]], values[bytes.at[1]], values[bytes.at[2]], values[bytes.at[3]]}};
    }
};

template <int input_count, int outside, typename Classify>
__device__ inline Quad<uint8_t> nadir_classify_quad(const Planes<input_count> &inputs,
                                                    const ByteTable *tables, int x, int y,
                                                    const Classify &classify)
{
    float pixels[quad_size][input_count];
    NADIR_UNROLL
    for (int input = 0; input < input_count; input++) {
        Quad<float> values = tables[input].load(inputs.at[input], x, y);
        for (int i = 0; i < quad_size; i++)
            pixels[i][input] = values.at[i];
    }
    Quad<uint8_t> codes;
    NADIR_UNROLL
    for (int i = 0; i < quad_size; i++) {
        bool is_inside =
            x + i >= 0 && x + i < inputs.at[0].grid_width && y >= 0 && y < inputs.at[0].grid_height;
        codes.at[i] = outside == NADIR_MIRRORED || is_inside ? classify(pixels[i]) : outside;
    }
    return codes;
}

template <int input_count, int outside, typename Classify, typename Filter>
__global__ void nadir_window_kernel(Planes<input_count> inputs, NadirPlane output,
                                    Classify classify, Filter filter)
{
    __shared__ ByteTable tables[input_count];
    __shared__ Quad<uint8_t> tile[window_tile_rows][threads_across];
    NADIR_UNROLL
    for (int input = 0; input < input_count; input++)
        tables[input].fill(inputs.at[input]);
    __syncthreads();

    NadirRect block =
        nadir_rect_cell(output.area, window_block_width, window_block_height, (int)blockIdx.x);
    int column = (int)threadIdx.x, x = block.x + (column - 1) * quad_size;
    for (int row = (int)threadIdx.y; row < block.height + 2; row += threads_down)
        tile[row][column] = x <= nadir_rect_right(block)
                                ? nadir_classify_quad<input_count, outside>(
                                      inputs, tables, x, block.y + row - 1, classify)
                                : Quad<uint8_t>{};
    __syncthreads();

    if (column == 0 || x >= nadir_rect_right(block))
        return;
    for (int row = (int)threadIdx.y; row < block.height; row += threads_down) {
        uint8_t around[3][quad_size + 2];
        NADIR_UNROLL
        for (int j = 0; j < 3; j++) {
            Quad<uint8_t> middle = tile[row + j][column];
            around[j][0] = tile[row + j][column - 1].at[quad_size - 1];
            around[j][quad_size + 1] = tile[row + j][column + 1].at[0];
            for (int i = 0; i < quad_size; i++)
                around[j][i + 1] = middle.at[i];
        }
        Quad<uint8_t> codes;
        NADIR_UNROLL
        for (int i = 0; i < quad_size; i++) {
            uint8_t window[9];
            NADIR_UNROLL
            for (int j = 0; j < 9; j++)
                window[j] = around[j / 3][i + j % 3];
            codes.at[i] = filter(window);
        }
        nadir_store_quad(output, x, block.y + row, codes);
    }
}

/* `classify` is as for nadir_map. `outside` is the code past the band's edges, or NADIR_MIRRORED.
 */
template <int input_count, int outside, typename Classify, typename Filter>
void nadir_map_windows(const NadirTask *task, Classify classify, Filter filter)
{
    nadir_launch(nadir_window_kernel<input_count, outside, Classify, Filter>,
                 dim3(nadir_rect_count_cells(task->area, window_block_width, window_block_height)),
                 nadir_block_threads(), nadir_planes<input_count>(task->inputs), task->outputs[0],
                 classify, filter);
}
