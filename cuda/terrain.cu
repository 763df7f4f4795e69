#include "modules/terrain/terrain-maths.h"
#include "pixels.cuh"

namespace
{
struct WithAcca {
    NadirTerrainLimits limits;

    __device__ uint8_t operator()(const float *v) const
    {
        return nadir_terrain_with_acca(&limits, {v[0], v[1], v[2], v[3], v[4]});
    }
};

struct WithClouds {
    NadirTerrainLimits limits;

    __device__ uint8_t operator()(const float *v) const
    {
        return nadir_terrain_with_clouds(&limits, {v[0], v[1], v[2], v[3], v[4]}, v[5]);
    }
};

template <bool by_majority> __global__ void smooth_kernel(NadirPlane input, NadirPlane output)
{
    constexpr int width = threads_across * quad_size + 2, height = threads_down + 2;
    __shared__ uint8_t tile[height][width];
    NadirRect block = nadir_block_area(output.area, quad_size);
    for (int row = (int)threadIdx.y; row < height; row += threads_down)
        for (int column = (int)threadIdx.x; column < width; column += threads_across)
            tile[row][column] = *static_cast<const uint8_t *>(
                nadir_sample_address(input, block.x + column - 1, block.y + row - 1));
    __syncthreads();

    int x, y;
    if (!nadir_thread_pixel(output.area, quad_size, x, y))
        return;
    Quad<uint8_t> codes;
    for (int i = 0; i < quad_size; i++) {
        uint8_t window[9];
        for (int j = 0; j < 9; j++)
            window[j] = tile[y - block.y + j / 3][x - block.x + i + j % 3];
        codes.at[i] = by_majority ? nadir_majority(window) : nadir_median(window);
    }
    nadir_store_quad(output, x, y, codes);
}

void with_acca(const NadirTask *task)
{
    nadir_map<NADIR_LAND_BANDS>(task, WithAcca{nadir_settings<NadirTerrainLimits>(task)});
}

void with_clouds(const NadirTask *task)
{
    nadir_map<NADIR_LAND_BANDS + 1>(task, WithClouds{nadir_settings<NadirTerrainLimits>(task)});
}

template <bool by_majority> void smooth(const NadirTask *task)
{
    nadir_launch(smooth_kernel<by_majority>, nadir_blocks_for(task->area, quad_size),
                 nadir_block_threads(), task->inputs[0], task->outputs[0]);
}
} // namespace

NADIR_KERNELS(terrain, {"terrain-with-acca", with_acca}, {"terrain-with-clouds", with_clouds},
              {"terrain-majority", smooth<true>}, {"terrain-median", smooth<false>});
