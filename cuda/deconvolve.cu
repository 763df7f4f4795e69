#include "gaps.cuh"
#include "modules/deconvolve/deconvolve-maths.h"

namespace
{
/* A thread keeps the sums of a quad in each of its rows in registers. */
constexpr int thread_rows = 4;
constexpr int block_width = threads_across * quad_size;
constexpr int block_height = threads_down * thread_rows;
constexpr int small_side = 5;
constexpr int large_side = 11;

/* A square of the kernel. As an argument it lies in constant memory, where a multiply-add reads it
 * for nothing. A larger kernel takes a launch for each of its squares. */
template <int side> struct Square {
    float weights[side][side];
    int left, top; /* from the kernel's centre */
    bool adds_to_output;
};

template <int side>
__global__ void __launch_bounds__(block_threads)
    convolve_kernel(NadirPlane input, NadirPlane samples, NadirPlane output, Square<side> square,
                    GapPass pass)
{
    constexpr int window = (side - 1 + 2 * quad_size - 1) / quad_size * quad_size;
    constexpr int pitch = block_width + window - quad_size;
    constexpr int height = block_height + side - 1;
    __shared__ __align__(16) float patch[height][pitch];
    NadirRect block = nadir_rect_cell(output.area, block_width, block_height, (int)blockIdx.x);
    bool has_gaps;
    if (!nadir_load_for_pass<pitch, height, pitch>(samples, pass, block.x + square.left,
                                                   block.y + square.top, patch[0], has_gaps))
        return;

    int left = (int)threadIdx.x * quad_size;
    int top = (int)threadIdx.y * thread_rows;
    if (left >= block.width || top >= block.height)
        return;
    Quad<float> sums[thread_rows] = {};
    NADIR_UNROLL
    for (int row = 0; row < thread_rows + side - 1; row++) {
        Quad<float> values[window / quad_size];
        NADIR_UNROLL
        for (int i = 0; i < window / quad_size; i++)
            values[i] = nadir_quad_at(&patch[top + row][left + i * quad_size]);
        NADIR_UNROLL
        for (int r = 0; r < thread_rows; r++) {
            if (row - r < 0 || row - r >= side)
                continue;
            NADIR_UNROLL
            for (int column = 0; column < side; column++)
                for (int i = 0; i < quad_size; i++)
                    sums[r].at[i] =
                        fmaf(values[(column + i) / quad_size].at[(column + i) % quad_size],
                             square.weights[row - r][column], sums[r].at[i]);
        }
    }

    NADIR_UNROLL
    for (int r = 0; r < thread_rows; r++) {
        int x = block.x + left;
        int y = block.y + top + r;
        if (top + r >= block.height)
            continue;
        for (int i = 0; square.adds_to_output && i < quad_size; i++)
            if (left + i < block.width)
                sums[r].at[i] += *static_cast<const float *>(nadir_plane_at(&output, x + i, y));
        if (has_gaps)
            nadir_put_gaps_back(input, x, y, sums[r]);
        nadir_store_quad(output, x, y, sums[r]);
    }
}

template <int side>
void convolve_square(const NadirTask *task, const NadirPlane &samples, GapPass pass, int index)
{
    const NadirConvolution &kernel = nadir_settings<NadirConvolution>(task);
    NadirRect part = nadir_rect_cell({0, 0, kernel.columns, kernel.rows}, side, side, index);
    Square<side> square = {{}, part.x - kernel.columns / 2, part.y - kernel.rows / 2, index > 0};
    for (int y = 0; y < part.height; y++)
        memcpy(square.weights[y],
               nadir_convolution_weights(&kernel) + (part.y + y) * kernel.columns + part.x,
               part.width * sizeof(float));
    nadir_launch(convolve_kernel<side>,
                 dim3(nadir_rect_count_cells(task->area, block_width, block_height)),
                 nadir_block_threads(), task->inputs[0], samples, task->outputs[0], square, pass);
}

template <int side> void convolve_squares(const NadirTask *task)
{
    const NadirConvolution &kernel = nadir_settings<NadirConvolution>(task);
    NadirReach reach = nadir_convolution_reach(&kernel);
    int count = nadir_rect_count_cells({0, 0, kernel.columns, kernel.rows}, side, side);
    if (count == 1) {
        nadir_filter_around_gaps(task, reach,
                                 nadir_rect_count_cells(task->area, block_width, block_height),
                                 [&](const NadirPlane &samples, GapPass pass) {
                                     convolve_square<side>(task, samples, pass, 0);
                                 });
        return;
    }
    NadirPlane filled = nadir_filled_plane(task, reach, nullptr);
    for (int i = 0; i < count; i++)
        convolve_square<side>(task, filled, {GapPass::filled}, i);
}

void convolve(const NadirTask *task)
{
    if (nadir_convolution_reach(&nadir_settings<NadirConvolution>(task)).pixels <= small_side / 2)
        convolve_squares<small_side>(task);
    else
        convolve_squares<large_side>(task);
}
} // namespace

NADIR_KERNELS(deconvolve, {"convolve", convolve});
