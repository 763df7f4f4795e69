/* A kernel that gives each pixel a code and then looks at 3 × 3 windows of them, with the codes
 * never leaving shared memory. Its node has a halo of 1. The CPU's is methods/clouds/windows.h. */
#pragma once

#include "methods/clouds/clouds-maths.h"
#include "pixels.cuh"

/* A tile has a row of halo above and below, and a whole quad at each side to keep loads aligned. */
constexpr int window_tile_rows = 16 * threads_down;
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

    __device__ Quad<float> look_up(unsigned bytes) const
    {
        auto at = [&](unsigned offset) {
            return *reinterpret_cast<const float *>(reinterpret_cast<const char *>(values) +
                                                    (offset & 255 * sizeof(float)));
        };
        return {{at(bytes << 2), at(bytes >> 6), at(bytes >> 14), at(bytes >> 22)}};
    }
};

template <int input_count, typename Load, typename Classify>
__device__ inline unsigned nadir_classify_quad(Load load, const Classify &classify)
{
    float pixels[quad_size][input_count];
    NADIR_UNROLL
    for (int input = 0; input < input_count; input++) {
        Quad<float> values = load(input);
        for (int i = 0; i < quad_size; i++)
            pixels[i][input] = values.at[i];
    }
    unsigned codes = 0;
    NADIR_UNROLL
    for (int i = 0; i < quad_size; i++)
        codes |= (unsigned)classify(pixels[i]) << 8 * i;
    return codes;
}

/* Each word holds the codes of a quad, the first lowest. */
using CodeTile = unsigned[window_tile_rows][threads_across];

/* Classifies the quads of the tile that the planes hold plainly, and says which those are. */
template <int input_count, typename Classify>
__device__ inline NadirRect nadir_classify_inside(const Planes<input_count> &inputs,
                                                  const ByteTable *tables, NadirRect area,
                                                  const Classify &classify, CodeTile &tile)
{
    const NadirRect held = nadir_rect_intersect(area, inputs.at[0].area);
    const int first = nadir_divide_up(held.x - area.x, quad_size);
    const NadirRect quads = {first, held.y - area.y,
                             (nadir_rect_right(held) - area.x) / quad_size - first, held.height};
    const NadirRect pixels = {area.x + first * quad_size, held.y, quads.width * quad_size,
                              held.height};
    bool is_plain = quads.width > 0;
    bool are_bytes = true;
    NADIR_UNROLL
    for (int input = 0; input < input_count; input++) {
        is_plain = is_plain && nadir_is_aligned_rect(inputs.at[input], pixels);
        are_bytes = are_bytes && inputs.at[input].encoding.type == NADIR_UINT8;
    }
    if (!is_plain)
        return {0, 0, area.width / quad_size, 0};
    if ((int)threadIdx.x >= quads.width)
        return quads;

    const char *samples[input_count];
    NADIR_UNROLL
    for (int input = 0; input < input_count; input++)
        samples[input] = static_cast<const char *>(
            nadir_plane_at(&inputs.at[input], pixels.x + (int)threadIdx.x * quad_size,
                           pixels.y + (int)threadIdx.y));
    auto classify_rows = [&](auto load) {
        for (int row = quads.y + (int)threadIdx.y; row < nadir_rect_bottom(quads);
             row += threads_down) {
            tile[row][first + threadIdx.x] = nadir_classify_quad<input_count>(load, classify);
            NADIR_UNROLL
            for (int input = 0; input < input_count; input++)
                samples[input] += threads_down * inputs.at[input].pitch;
        }
    };
    auto look_up = [&](int input) {
        return tables[input].look_up(*reinterpret_cast<const unsigned *>(samples[input]));
    };
    if (are_bytes)
        classify_rows(look_up);
    else
        classify_rows([&](int input) {
            return inputs.at[input].encoding.type == NADIR_UINT8
                       ? look_up(input)
                       : nadir_load_aligned_quad(inputs.at[input], samples[input]);
        });
    return quads;
}

/* The quads beside those that are `done`, and then the ones above and below them. */
template <int input_count, int outside, typename Classify>
__device__ inline void nadir_classify_edges(const Planes<input_count> &inputs, NadirRect area,
                                            NadirRect done, const Classify &classify,
                                            CodeTile &tile)
{
    const int beside = (area.width / quad_size - done.width) * area.height;
    for (int item = (int)(threadIdx.y * threads_across + threadIdx.x);
         item < beside + (area.height - done.height) * done.width;
         item += threads_across * threads_down) {
        int column = item / area.height;
        int row = item % area.height;
        if (column >= done.x)
            column += done.width;
        if (item >= beside) {
            column = done.x + (item - beside) % done.width;
            row = (item - beside) / done.width;
            if (row >= done.y)
                row += done.height;
        }
        const int x = area.x + column * quad_size;
        const int y = area.y + row;
        unsigned codes = nadir_classify_quad<input_count>(
            [&](int input) { return nadir_load_quad(inputs.at[input], x, y); }, classify);
        for (int i = 0; outside != NADIR_MIRRORED && i < quad_size; i++)
            if (x + i < 0 || x + i >= inputs.at[0].grid_width || y < 0 ||
                y >= inputs.at[0].grid_height)
                codes = (codes & ~(255U << 8 * i)) | (unsigned)(uint8_t)outside << 8 * i;
        tile[row][column] = codes;
    }
}

template <int input_count, int outside, typename Classify, typename Filter>
__global__ void nadir_window_kernel(Planes<input_count> inputs, NadirPlane output,
                                    Classify classify, Filter filter)
{
    __shared__ ByteTable tables[input_count];
    __shared__ CodeTile tile;
    NADIR_UNROLL
    for (int input = 0; input < input_count; input++)
        tables[input].fill(inputs.at[input]);
    __syncthreads();

    NadirRect block =
        nadir_rect_cell(output.area, window_block_width, window_block_height, (int)blockIdx.x);
    int column = (int)threadIdx.x;
    int x = block.x + (column - 1) * quad_size;
    NadirRect area = {block.x - quad_size, block.y - 1,
                      (nadir_divide_up(block.width, quad_size) + 2) * quad_size, block.height + 2};
    NadirRect done = nadir_classify_inside(inputs, tables, area, classify, tile);
    nadir_classify_edges<input_count, outside>(inputs, area, done, classify, tile);
    __syncthreads();
    if (column == 0 || x >= nadir_rect_right(block))
        return;

    /* A thread goes down its rows, so that what it has found of one row serves three. */
    constexpr int rows = window_tile_rows / threads_down;
    const int top = (int)threadIdx.y * rows;
    const bool is_whole = nadir_is_whole_quad<uint8_t>(output, x, block.y);
    char *target = static_cast<char *>(nadir_plane_at(&output, x, block.y + top));
    uint8_t around[rows + 2][quad_size + 2];
    NADIR_UNROLL
    for (int row = 0; row < rows + 2; row++) {
        if (top + row >= area.height)
            return;
        const unsigned *codes = &tile[top + row][column];
        around[row][0] = (uint8_t)(codes[-1] >> 24);
        around[row][quad_size + 1] = (uint8_t)codes[1];
        for (int i = 0; i < quad_size; i++)
            around[row][i + 1] = (uint8_t)(codes[0] >> 8 * i);
        if (row < 2)
            continue;
        Quad<uint8_t> results;
        NADIR_UNROLL
        for (int i = 0; i < quad_size; i++) {
            uint8_t window[9];
            NADIR_UNROLL
            for (int j = 0; j < 9; j++)
                window[j] = around[row - 2 + j / 3][i + j % 3];
            results.at[i] = filter(window);
        }
        if (is_whole)
            *reinterpret_cast<Quad<uint8_t> *>(target) = results;
        else
            nadir_store_quad(output, x, block.y + top + row - 2, results);
        target += output.pitch;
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
