#include "geometry/warp-maths.h"
#include "tile-load.cuh"

namespace
{
/* A block resamples a square, from a tile that has room for it turned by any angle. */
constexpr int tile_floats = 64 * 64;
static_assert(NADIR_WARP_SQUARE == threads_across);

/* For a source so much finer than the output that a square's footprint overflows the tile. */
template <NadirResampling method>
__device__ __noinline__ float interpolate_unaided(NadirPlane input, int x, int y, float fx,
                                                  float fy)
{
    const int taps = nadir_tap_count(method), before = taps / 2 - 1;
    float near[NADIR_MOST_TAPS * NADIR_MOST_TAPS];
    for (int i = 0; i < taps * taps; i++) {
        float stored = nadir_load_stored(input, x - before + i % taps, y - before + i / taps);
        near[i] = nadir_transfer_apply(input.transfer.kind, input.transfer, stored);
    }
    NadirTapWeights across = nadir_tap_weights(method, fx), down = nadir_tap_weights(method, fy);
    return nadir_interpolate(method, &near[before * taps + before], taps, &across, &down);
}

NADIR_INLINE NadirRect cover_with_squares(NadirRect area)
{
    return nadir_rect_between(area.x / NADIR_WARP_SQUARE * NADIR_WARP_SQUARE,
                              area.y / NADIR_WARP_SQUARE * NADIR_WARP_SQUARE,
                              nadir_rect_right(area), nadir_rect_bottom(area));
}

struct Placed {
    NadirWarpSquare square;
    NadirRect footprint;
};

/* One thread for each square. All the work in doubles is here. */
__global__ void place_kernel(const NadirWarp *warp, NadirRect area, int width, int height,
                             Placed *squares, int count)
{
    int index = (int)(blockIdx.x * blockDim.x + threadIdx.x);
    if (index >= count)
        return;
    NadirRect cell =
        nadir_rect_cell(cover_with_squares(area), NADIR_WARP_SQUARE, NADIR_WARP_SQUARE, index);
    Placed &placed = squares[index];
    nadir_square_place(&placed.square, warp, cell.x, cell.y);
    for (int line = 0; warp->drift.knot_count > 0 && line < NADIR_WARP_SQUARE; line++)
        nadir_square_drift(&placed.square, warp, cell.x, cell.y, line);
    placed.footprint = nadir_warp_footprint(warp, nadir_rect_intersect(cell, area), width, height);
}

enum class Drift {
    none,
    along_x,
    along_y
};

template <NadirResampling method>
__global__ void warp_kernel(NadirPlane input, NadirPlane output, NadirRect area,
                            const Placed *__restrict__ squares, Drift drift)
{
    __shared__ float tile[tile_floats];
    const int thread = (int)(threadIdx.y * threads_across + threadIdx.x);
    const NadirRect cell = nadir_rect_cell(cover_with_squares(area), NADIR_WARP_SQUARE,
                                           NADIR_WARP_SQUARE, (int)blockIdx.x);
    const NadirWarpSquare &square = squares[blockIdx.x].square;
    const NadirRect footprint = squares[blockIdx.x].footprint;
    const NadirRect part = nadir_warp_unfold(footprint, input.grid_width, input.grid_height);
    const bool fits = (int64_t)part.width * part.height <= tile_floats;
    if (fits && !nadir_rect_is_empty(footprint))
        nadir_load_tile(input, part, part, tile, part.width, thread, threads_across * threads_down);
    __syncthreads();

    const int column = (int)threadIdx.x;
    if (cell.x + column < area.x || column >= cell.width)
        return;
    for (int row = (int)threadIdx.y; row < cell.height; row += threads_down) {
        if (cell.y + row < area.y)
            continue;
        int line = drift == Drift::along_x ? column : row;
        NadirPlace x =
            nadir_square_find(&square, 0, (float)column, row,
                              drift != Drift::none ? square.drift[0][line] : 0, input.grid_width);
        NadirPlace y =
            nadir_square_find(&square, 1, (float)column, row,
                              drift != Drift::none ? square.drift[1][line] : 0, input.grid_height);
        float value = NAN;
        if (x.is_inside && y.is_inside) {
            int left = square.origin[0] + (int)x.pixel, top = square.origin[1] + (int)y.pixel;
            NadirTapWeights across = nadir_tap_weights(method, x.fraction);
            NadirTapWeights down = nadir_tap_weights(method, y.fraction);
            value =
                fits ? nadir_interpolate(method, &tile[(top - part.y) * part.width + left - part.x],
                                         part.width, &across, &down)
                     : interpolate_unaided<method>(input, left, top, x.fraction, y.fraction);
        }
        nadir_plane_store(&output, cell.x + column, cell.y + row, value);
    }
}

void warp(const NadirTask *task)
{
    static const decltype(&warp_kernel<NADIR_RESAMPLE_NEAREST>) kernels[] = {
        warp_kernel<NADIR_RESAMPLE_NEAREST>, warp_kernel<NADIR_RESAMPLE_BILINEAR>,
        warp_kernel<NADIR_RESAMPLE_CUBIC>, warp_kernel<NADIR_RESAMPLE_LANCZOS>};
    const NadirWarping &warping = nadir_settings<NadirWarping>(task);
    const NadirWarp own = nadir_warp_of(&warping, task->analysis);
    const NadirPlane &input = task->inputs[0];
    const int count = nadir_rect_count_cells(cover_with_squares(task->area), NADIR_WARP_SQUARE,
                                             NADIR_WARP_SQUARE);
    const NadirWarp *on_device = nadir_to_device(task, &own, 1);
    Placed *squares = nadir_scratch<Placed>(task, count);
    if (on_device == nullptr || squares == nullptr)
        return;
    constexpr int placers = 128;
    nadir_launch(place_kernel, dim3(nadir_divide_up(count, placers)), dim3(placers), on_device,
                 task->area, input.grid_width, input.grid_height, squares, count);
    Drift drift = own.drift.along_x ? Drift::along_x : Drift::along_y;
    nadir_launch(kernels[nadir_warp_method(&own, warping.method)], dim3(count),
                 nadir_block_threads(), input, task->outputs[0], task->area, squares,
                 own.drift.knot_count > 0 ? drift : Drift::none);
}
} // namespace

NADIR_KERNELS(warp, {"warp", warp});
