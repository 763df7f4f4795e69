#include "pixels.cuh"
#include "spectra/moments-maths.h"

namespace
{
/* A block of threads sums one tile of the matrix over one block of pixels, a batch at a time. Each
 * thread has four entries. */
constexpr int tile_side = 32, half = tile_side / 2, thread_count = half * half;
constexpr int batch = 64;

/* The odd length keeps a column out of one bank. */
using Tile = double[tile_side][batch + 1];

/* Pixels that do not count are zeros. */
__device__ void load_tile(const NadirPlane *planes, int side, int first_plane, NadirRect run,
                          Tile &tile)
{
    constexpr int quads = batch / quad_size;
    int column = (int)threadIdx.x % quads * quad_size;
    if (column >= run.width)
        return;
    Quad<float> energies = nadir_load_quad(planes[side - 1], run.x + column, run.y);
    for (int row = (int)threadIdx.x / quads; row < tile_side; row += thread_count / quads) {
        Quad<float> values = {{1, 1, 1, 1}};
        if (first_plane + row < side - 1)
            values = nadir_load_quad(planes[first_plane + row], run.x + column, run.y);
        for (int i = 0; i < quad_size; i++)
            tile[row][column + i] = nadir_is_usable(energies.at[i]) ? values.at[i] : 0;
    }
}

__global__ void moments_kernel(const NadirPlane *planes, NadirMomentShape shape, NadirRect area,
                               int block_size, double *partials)
{
    __shared__ Tile down, across;
    int top = shape.first_row + (int)blockIdx.y * tile_side, left = (int)blockIdx.z * tile_side;
    if (left >= top + tile_side)
        return;

    int row = (int)threadIdx.x / half, column = (int)threadIdx.x % half;
    bool has_work = top + row < shape.side && left + column < shape.side;
    double sums[2][2] = {};
    NadirRect block = nadir_rect_cell(area, block_size, block_size, (int)blockIdx.x);
    for (int index = 0; index < nadir_rect_count_cells(block, batch, 1); index++) {
        NadirRect run = nadir_rect_cell(block, batch, 1, index);
        load_tile(planes, shape.side, top, run, down);
        load_tile(planes, shape.side, left, run, across);
        __syncthreads();
        for (int pixel = 0; has_work && pixel < run.width; pixel++)
            for (int i = 0; i < 2; i++)
                for (int j = 0; j < 2; j++)
                    sums[i][j] = fma(down[row + i * half][pixel], across[column + j * half][pixel],
                                     sums[i][j]);
        __syncthreads();
    }

    partials += blockIdx.x * nadir_moment_count(shape);
    for (int i = 0; i < 2; i++) {
        for (int j = 0; j < 2; j++) {
            int y = top + row + i * half, x = left + column + j * half;
            if (y < shape.side && x <= y)
                partials[nadir_moment_index(shape, y, x)] = sums[i][j];
        }
    }
}

void moments(const NadirTask *task)
{
    NadirMomentShape shape = nadir_settings<NadirMomentShape>(task);
    const NadirPlane *planes = nadir_to_device(task, task->inputs, shape.side);
    dim3 blocks(nadir_rect_count_cells(task->area, task->block_size, task->block_size),
                nadir_divide_up(shape.side - shape.first_row, tile_side),
                nadir_divide_up(shape.side, tile_side));
    if (planes != nullptr)
        nadir_launch(moments_kernel, blocks, dim3(thread_count), planes, shape, task->area,
                     task->block_size, static_cast<double *>(task->partials));
}
} // namespace

NADIR_KERNELS(moments, {"moments", moments});
