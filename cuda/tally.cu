#include "pixels.cuh"
#include "raster/operations/tally-maths.h"

namespace
{
constexpr int code_count = 256;

/* One block of threads counts one block of pixels, with a thread for each code. */
__global__ void tally_kernel(NadirPlane classes, int block_size, NadirTally *partials)
{
    __shared__ unsigned counts[code_count];
    counts[threadIdx.x] = 0;
    __syncthreads();

    /* A thread walks down a column, and adds each run of equal codes at once. */
    NadirRect block = nadir_rect_cell(classes.area, block_size, block_size, (int)blockIdx.x);
    for (int x = block.x + (int)threadIdx.x; x < nadir_rect_right(block); x += code_count) {
        unsigned code = 0;
        unsigned run = 0;
        for (int y = block.y; y < nadir_rect_bottom(block); y++) {
            unsigned next = *static_cast<const uint8_t *>(nadir_plane_at(&classes, x, y));
            if (next != code) {
                atomicAdd(&counts[code], run);
                code = next;
                run = 0;
            }
            run++;
        }
        atomicAdd(&counts[code], run);
    }
    __syncthreads();
    partials[blockIdx.x].pixels[threadIdx.x] = counts[threadIdx.x];
}

void tally(const NadirTask *task)
{
    int side = task->block_size;
    nadir_launch(tally_kernel, dim3(nadir_rect_count_cells(task->area, side, side)),
                 dim3(code_count), task->inputs[0], side,
                 static_cast<NadirTally *>(task->partials));
}
} // namespace

NADIR_KERNELS(tally, {"tally", tally});
