#include "geometry/warp-maths.h"
#include "tile-load.cuh"

namespace
{
/* A block resamples a square, from a tile that has room for it turned by any angle. */
constexpr int square_side = threads_across, tile_floats = 64 * 64;

template <NadirResampling method>
__device__ inline float interpolate(const float *pixel, int pitch, float fx, float fy)
{
    float value = nadir_interpolate(method, pixel, pitch, fx, fy);
    return method == NADIR_RESAMPLE_NEAREST || fabsf(value) < INFINITY
               ? value
               : nadir_interpolate_by_gaps(method, pixel, pitch, fx, fy);
}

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
    return interpolate<method>(&near[before * taps + before], taps, fx, fy);
}

template <NadirResampling method>
__global__ void warp_kernel(NadirPlane input, NadirPlane output, NadirRect area,
                            const NadirWarp *warp)
{
    __shared__ float tile[tile_floats];
    __shared__ NadirRect shared_footprint;
    const int thread = (int)(threadIdx.y * threads_across + threadIdx.x);
    const int width = input.grid_width, height = input.grid_height;
    const NadirRect square = nadir_rect_cell(area, square_side, square_side, (int)blockIdx.x);
    if (thread == 0)
        shared_footprint = nadir_warp_footprint(warp, square, width, height);
    __syncthreads();

    const NadirRect part = nadir_warp_unfold(shared_footprint, width, height);
    const bool fits = (int64_t)part.width * part.height <= tile_floats;
    if (fits && !nadir_rect_is_empty(shared_footprint))
        nadir_load_tile(input, part, part, tile, part.width, thread, threads_across * threads_down);
    __syncthreads();

    const NadirAffine map = warp->map;
    const int x = square.x + (int)threadIdx.x;
    for (int y = square.y + (int)threadIdx.y;
         x < nadir_rect_right(square) && y < nadir_rect_bottom(square); y += threads_down) {
        NadirPosition drift = nadir_drift_at(&warp->drift, x, y);
        NadirPosition at = nadir_affine_apply(&map, x + drift.x, y + drift.y);
        float fx, fy, value = NAN;
        int column = nadir_split_position(at.x, &fx), row = nadir_split_position(at.y, &fy);
        if (nadir_falls_within(column, fx, width) && nadir_falls_within(row, fy, height))
            value = fits ? interpolate<method>(&tile[(row - part.y) * part.width + column - part.x],
                                               part.width, fx, fy)
                         : interpolate_unaided<method>(input, column, row, fx, fy);
        nadir_plane_store(&output, x, y, value);
    }
}

void warp(const NadirTask *task)
{
    static const decltype(&warp_kernel<NADIR_RESAMPLE_NEAREST>) kernels[] = {
        warp_kernel<NADIR_RESAMPLE_NEAREST>, warp_kernel<NADIR_RESAMPLE_BILINEAR>,
        warp_kernel<NADIR_RESAMPLE_CUBIC>, warp_kernel<NADIR_RESAMPLE_LANCZOS>};
    const NadirWarping &warping = nadir_settings<NadirWarping>(task);
    const NadirWarp own = nadir_warp_of(&warping, task->analysis);
    const NadirWarp *on_device = nadir_to_device(task, &own, 1);
    if (on_device != nullptr)
        nadir_launch(kernels[nadir_warp_method(&own, warping.method)],
                     dim3(nadir_rect_count_cells(task->area, square_side, square_side)),
                     nadir_block_threads(), task->inputs[0], task->outputs[0], task->area,
                     on_device);
}
} // namespace

NADIR_KERNELS(warp, {"warp", warp});
