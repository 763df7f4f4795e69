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
__global__ void reduce_kernel(NadirPlane fine, const NadirPsf *psf, NadirPlane output)
{
    constexpr int max_columns = threads_across * NADIR_MAX_PAN_RATIO + NADIR_MAX_PSF_TAPS;
    __shared__ float sums[threads_down][2][max_columns];
    int x, y;
    bool is_inside = nadir_thread_pixel(output.area, 1, x, y);
    NadirRect block = nadir_block_area(output.area, 1);
    NadirRect source = nadir_psf_source(psf, {block.x, y, block.width, 1});
    float(*own)[max_columns] = sums[threadIdx.y];
    for (int column = (int)threadIdx.x; y < nadir_rect_bottom(block) && column < source.width;
         column += threads_across) {
        float sum = 0;
        float weight = 0;
        for (int tap = 0; tap < psf->count; tap++) {
            float value = nadir_load_value(fine, source.x + column, source.y + tap);
            sum += nadir_is_missing(value) ? 0 : psf->weights[1][tap] * value;
            weight += nadir_is_missing(value) ? 0 : psf->weights[1][tap];
        }
        own[0][column] = sum;
        own[1][column] = weight;
    }
    __syncthreads();
    if (!is_inside)
        return;
    float sum = 0;
    float weight = 0;
    for (int tap = 0, first = (x - block.x) * psf->ratio; tap < psf->count; tap++) {
        sum += psf->weights[0][tap] * own[0][first + tap];
        weight += psf->weights[0][tap] * own[1][first + tap];
    }
    *static_cast<float *>(nadir_plane_at(&output, x, y)) = sum / weight;
}

/* The bases and gains under a block are loaded once. The ratio is at least 2. */
__global__ void sharpen_kernel(Planes<3> inputs, const NadirUpsampling *upsampling,
                               NadirPlane output)
{
    constexpr int columns = threads_across * quad_size / 2 + 6;
    constexpr int rows = threads_down / 2 + 6;
    __shared__ float coarse[2][rows][columns];
    const NadirRect source =
        nadir_upsampling_source(upsampling, nadir_block_area(output.area, quad_size));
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
    const int ratio = upsampling->ratio;
    const int top = y / ratio + upsampling->first[1][y % ratio] - source.y;
    Quad<float> pixels = nadir_load_quad(inputs.at[0], x, y);
    for (int i = 0; i < quad_size && x + i < nadir_rect_right(output.area); i++) {
        const int phase = (x + i) % ratio;
        const int left = (x + i) / ratio + upsampling->first[0][phase] - source.x;
        float values[2][4][4];
        NADIR_UNROLL
        for (int j = 0; j < 16; j++) {
            values[0][j / 4][j % 4] = coarse[0][top + j / 4][left + j % 4];
            values[1][j / 4][j % 4] = coarse[1][top + j / 4][left + j % 4];
        }
        pixels.at[i] = nadir_sharpen(upsampling->weights[0][phase],
                                     upsampling->weights[1][y % ratio], values, pixels.at[i]);
    }
    nadir_store_quad(output, x, y, pixels);
}

void reduce(const NadirTask *task)
{
    const NadirPsf *psf = nadir_to_device(task, nadir_psf_of(task->settings, task->analysis), 1);
    nadir_launch(reduce_kernel, nadir_blocks_for(task->area, 1), nadir_block_threads(),
                 task->inputs[0], psf, task->outputs[0]);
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
                            Base{nadir_psf_leak(static_cast<const NadirPsf *>(task->analysis))});
}

void sharpen(const NadirTask *task)
{
    const NadirUpsampling *upsampling =
        nadir_to_device(task, &nadir_settings<NadirUpsampling>(task), 1);
    nadir_launch(sharpen_kernel, nadir_blocks_for(task->area, quad_size), nadir_block_threads(),
                 nadir_planes<3>(task->inputs), upsampling, task->outputs[0]);
}
} // namespace

NADIR_KERNELS(pansharpen, {"pansharpen-reduce", reduce}, {"pansharpen-details", details},
              {"pansharpen-gain", gain}, {"pansharpen-base", base}, {"pansharpen", sharpen});
