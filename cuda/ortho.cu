#include "modules/ortho/ortho-maths.h"
#include "pixels.cuh"
#include "raster/resample/bounds-maths.h"

namespace
{
struct Offset {
    NadirHeightLevels levels;

    __device__ float operator()(const float *v) const
    {
        return nadir_offset_at_height(levels, v[0], v[1], v[2], v[3]);
    }
};

/* A block has a thread for each column of its cell. */
__global__ void bounds_kernel(Planes<2> offsets, NadirRect area, NadirOffsetRange *ranges)
{
    __shared__ NadirOffsetRange columns[NADIR_BOUNDS_CELL];
    NadirRect cell = nadir_rect_cell(area, NADIR_BOUNDS_CELL, NADIR_BOUNDS_CELL, (int)blockIdx.x);
    NadirOffsetRange range = nadir_offset_range_empty();
    const int x = cell.x + (int)threadIdx.x;
    for (int y = cell.y; x < nadir_rect_right(cell) && y < nadir_rect_bottom(cell); y++)
        nadir_offset_range_add(&range, nadir_load_value(offsets.at[0], x, y),
                               nadir_load_value(offsets.at[1], x, y));
    columns[threadIdx.x] = range;
    __syncthreads();
    if (threadIdx.x > 0)
        return;
    for (const NadirOffsetRange &column : columns) {
        nadir_offset_range_add(&range, column.low[0], column.low[1]);
        nadir_offset_range_add(&range, column.high[0], column.high[1]);
    }
    ranges[blockIdx.x] = range;
}

void offsets(const NadirTask *task)
{
    nadir_map<4>(task, Offset{nadir_settings<NadirHeightLevels>(task)});
}

void bounds(const NadirTask *task)
{
    nadir_launch(bounds_kernel,
                 dim3(nadir_rect_count_cells(task->area, NADIR_BOUNDS_CELL, NADIR_BOUNDS_CELL)),
                 dim3(NADIR_BOUNDS_CELL), nadir_planes<2>(task->inputs), task->area,
                 static_cast<NadirOffsetRange *>(task->partials));
}
} // namespace

NADIR_KERNELS(ortho, {"ortho-offsets", offsets}, {"ortho-bounds", bounds});
