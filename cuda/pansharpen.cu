#include "modules/pansharpen/pansharpen-maths.h"
#include "stencil.cuh"

namespace
{
struct Details {
    __device__ float operator()(const float *const *centres, ptrdiff_t pitch, int x, int y) const
    {
        return nadir_high_pass(nullptr, centres, pitch, x, y);
    }
};

struct Gain {
    NadirGainPrior prior;

    __device__ float operator()(const float *const *centres, ptrdiff_t pitch, int x, int y) const
    {
        return nadir_local_gain(&prior, centres, pitch, x, y);
    }
};

struct Base {
    float leak;

    __device__ float operator()(const float *const *centres, ptrdiff_t pitch, int x, int y) const
    {
        return nadir_sharpening_base(&leak, centres, pitch, x, y);
    }
};

/* A block weighs the columns under its row of coarse pixels once, and then sums along them. */
__global__ void reduce_kernel(NadirPlane fine, const NadirFoot *foot, NadirPlane output)
{
    constexpr int most_columns = threads_across * NADIR_MOST_RATIO + NADIR_MOST_FOOT;
    __shared__ float sums[threads_down][2][most_columns];
    int x, y;
    bool is_inside = nadir_thread_pixel(output.area, 1, x, y);
    NadirRect block = nadir_block_area(output.area, 1),
              source = nadir_foot_source(foot, {block.x, y, block.width, 1});
    float(*own)[most_columns] = sums[threadIdx.y];
    for (int column = (int)threadIdx.x; y < nadir_rect_bottom(block) && column < source.width;
         column += threads_across) {
        float sum = 0, weight = 0;
        for (int tap = 0; tap < foot->count; tap++) {
            float value = nadir_load_value(fine, source.x + column, source.y + tap);
            sum += nadir_is_missing(value) ? 0 : foot->weights[1][tap] * value;
            weight += nadir_is_missing(value) ? 0 : foot->weights[1][tap];
        }
        own[0][column] = sum;
        own[1][column] = weight;
    }
    __syncthreads();
    if (!is_inside)
        return;
    float sum = 0, weight = 0;
    for (int tap = 0, first = (x - block.x) * foot->ratio; tap < foot->count; tap++) {
        sum += foot->weights[0][tap] * own[0][first + tap];
        weight += foot->weights[0][tap] * own[1][first + tap];
    }
    *static_cast<float *>(nadir_plane_at(&output, x, y)) = sum / weight;
}

/* The bases and gains under a block are loaded once. The ratio is at least 2. */
__global__ void sharpen_kernel(Planes<3> inputs, const NadirEnlarging *enlarging, NadirPlane output)
{
    constexpr int columns = threads_across * quad_size / 2 + 6, rows = threads_down / 2 + 6;
    __shared__ float coarse[2][rows][columns];
    const NadirRect source =
        nadir_enlarging_source(enlarging, nadir_block_area(output.area, quad_size));
    for (int row = (int)threadIdx.y; row < source.height; row += threads_down) {
        for (int column = (int)threadIdx.x; column < source.width; column += threads_across) {
            coarse[0][row][column] =
                nadir_load_value(inputs.at[1], source.x + column, source.y + row);
            coarse[1][row][column] =
                nadir_load_value(inputs.at[2], source.x + column, source.y + row);
        }
    }
    __syncthreads();
    int x, y;
    if (!nadir_thread_pixel(output.area, quad_size, x, y))
        return;
    const int ratio = enlarging->ratio, top = y / ratio + enlarging->first[1][y % ratio] - source.y;
    Quad<float> pixels = nadir_load_quad(inputs.at[0], x, y);
    for (int i = 0; i < quad_size && x + i < nadir_rect_right(output.area); i++) {
        const int phase = (x + i) % ratio,
                  left = (x + i) / ratio + enlarging->first[0][phase] - source.x;
        float values[2][4][4];
        NADIR_UNROLL
        for (int j = 0; j < 16; j++) {
            values[0][j / 4][j % 4] = coarse[0][top + j / 4][left + j % 4];
            values[1][j / 4][j % 4] = coarse[1][top + j / 4][left + j % 4];
        }
        pixels.at[i] = nadir_sharpen(enlarging->weights[0][phase], enlarging->weights[1][y % ratio],
                                     values, pixels.at[i]);
    }
    nadir_store_quad(output, x, y, pixels);
}

void reduce(const NadirTask *task)
{
    const NadirFoot *foot = nadir_to_device(task, nadir_foot_of(task->settings, task->analysis), 1);
    nadir_launch(reduce_kernel, nadir_blocks_for(task->area, 1), nadir_block_threads(),
                 task->inputs[0], foot, task->outputs[0]);
}

void details(const NadirTask *task)
{
    nadir_map_stencil<1, 1>(task, Details{});
}

void gain(const NadirTask *task)
{
    nadir_map_stencil<2, 2>(
        task, Gain{nadir_gain_prior(static_cast<const NadirRegression *>(task->analysis))});
}

void base(const NadirTask *task)
{
    nadir_map_stencil<3, 1>(task,
                            Base{nadir_foot_leak(static_cast<const NadirFoot *>(task->analysis))});
}

void sharpen(const NadirTask *task)
{
    const NadirEnlarging *enlarging =
        nadir_to_device(task, &nadir_settings<NadirEnlarging>(task), 1);
    nadir_launch(sharpen_kernel, nadir_blocks_for(task->area, quad_size), nadir_block_threads(),
                 nadir_planes<3>(task->inputs), enlarging, task->outputs[0]);
}
} // namespace

NADIR_KERNELS(pansharpen, {"pansharpen-reduce", reduce}, {"pansharpen-details", details},
              {"pansharpen-gain", gain}, {"pansharpen-base", base}, {"pansharpen", sharpen});
