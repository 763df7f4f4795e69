#include "raster/resample/averaging-maths.h"
#include "tile-load.cuh"

namespace
{
/* A block resamples a square, from a tile that has room for it turned by any angle. */
constexpr int tile_floats = 64 * 64;
static_assert(NADIR_WARP_SQUARE == threads_across);

/* For a source so much finer than the output that a square's footprint overflows the tile. */
template <NadirResampling method>
__device__ __noinline__ float interpolate_untiled(NadirPlane input, int x, int y, float fx,
                                                  float fy)
{
    const int taps = nadir_tap_count(method);
    const int before = taps / 2 - 1;
    float near[NADIR_MAX_WARP_TAPS * NADIR_MAX_WARP_TAPS];
    for (int i = 0; i < taps * taps; i++) {
        float stored = nadir_load_stored(input, x - before + i % taps, y - before + i / taps);
        near[i] = nadir_transfer_apply(input.transfer.kind, input.transfer, stored);
    }
    NadirTapWeights across = nadir_tap_weights(method, fx);
    NadirTapWeights down = nadir_tap_weights(method, fy);
    return nadir_interpolate(method, &near[before * taps + before], taps, &across, &down);
}

NADIR_INLINE NadirRect cover_with_squares(NadirRect area)
{
    return nadir_rect_between(area.x / NADIR_WARP_SQUARE * NADIR_WARP_SQUARE,
                              area.y / NADIR_WARP_SQUARE * NADIR_WARP_SQUARE,
                              nadir_rect_right(area), nadir_rect_bottom(area));
}

struct PlacedSquare {
    NadirWarpSquare square;
    NadirRect footprint;
};

/* One thread for each square. All the work in doubles is here. */
__global__ void place_kernel(const NadirWarp *warp, NadirRect area, int width, int height,
                             PlacedSquare *squares, int count)
{
    int index = (int)(blockIdx.x * blockDim.x + threadIdx.x);
    if (index >= count)
        return;
    NadirRect cell =
        nadir_rect_cell(cover_with_squares(area), NADIR_WARP_SQUARE, NADIR_WARP_SQUARE, index);
    PlacedSquare &placed = squares[index];
    nadir_warp_square_place(&placed.square, warp, cell.x, cell.y);
    for (int line = 0; warp->drift.knot_count > 0 && line < NADIR_WARP_SQUARE; line++)
        nadir_warp_square_drift(&placed.square, warp, cell.x, cell.y, line);
    placed.footprint =
        nadir_warp_footprint(warp, nadir_rect_intersect(cell, area), 0, width, height);
}

enum class Drift {
    none,
    along_x,
    along_y,
    planes,
};

struct WarpArguments {
    NadirPlane input, offsets[2], output;
    NadirRect area;
    const PlacedSquare *squares;
    Drift drift;
    int sizes[2]; /* of the source; 0 if the area does not touch it */

    __device__ NadirRect cell() const
    {
        return nadir_rect_cell(cover_with_squares(area), NADIR_WARP_SQUARE, NADIR_WARP_SQUARE,
                               (int)blockIdx.x);
    }

    __device__ bool wants(NadirRect cell, int row) const
    {
        return cell.x + (int)threadIdx.x >= area.x && (int)threadIdx.x < cell.width &&
               cell.y + row >= area.y && row < cell.height;
    }

    /* Of this thread's column. */
    __device__ NadirAxisPosition find(NadirRect cell, int axis, int row) const
    {
        const NadirWarpSquare &square = squares[blockIdx.x].square;
        const int column = (int)threadIdx.x;
        float offset = 0;
        if (drift == Drift::planes)
            offset = *static_cast<const float *>(
                nadir_plane_at(&offsets[axis], cell.x + column, cell.y + row));
        else if (drift != Drift::none)
            offset = square.drift[axis][drift == Drift::along_x ? column : row];
        return nadir_warp_square_find(&square, axis, (float)column, row, offset, sizes[axis]);
    }
};

constexpr int thread_rows = NADIR_WARP_SQUARE / threads_down;

/* Where offsets decide, the block finds what it reads from its own positions. */
__device__ inline NadirRect find_footprint(const WarpArguments &arguments,
                                           const NadirAxisPosition (&places)[thread_rows][2])
{
    __shared__ int bounds[4]; /* left, top, −right and −bottom, so that all are minima */
    const int *origin = arguments.squares[blockIdx.x].square.origin;
    if (threadIdx.y == 0 && threadIdx.x < 4)
        bounds[threadIdx.x] = INT32_MAX;
    __syncthreads();
    int own[4] = {INT32_MAX, INT32_MAX, INT32_MAX, INT32_MAX};
    for (const auto &place : places) {
        for (int i = 0; place[0].is_inside && place[1].is_inside && i < 4; i++)
            own[i] =
                nadir_min(own[i], (i < 2 ? 1 : -1) * (origin[i % 2] + (int)place[i % 2].pixel));
    }
    for (int i = 0; i < 4 && own[0] != INT32_MAX; i++)
        atomicMin(&bounds[i], own[i]);
    __syncthreads();
    if (bounds[0] == INT32_MAX)
        return {};
    NadirRect under = nadir_rect_between(bounds[0], bounds[1], 1 - bounds[2], 1 - bounds[3]);
    return nadir_rect_intersect(nadir_rect_grow(under, NADIR_WARP_MARGIN),
                                {0, 0, arguments.sizes[0], arguments.sizes[1]});
}

template <NadirResampling method> __global__ void warp_kernel(WarpArguments arguments)
{
    __shared__ float tile[tile_floats];
    const NadirRect cell = arguments.cell();
    NadirAxisPosition places[thread_rows][2] = {};
    NADIR_UNROLL
    for (int i = 0; i < thread_rows; i++) {
        const int row = (int)threadIdx.y + i * threads_down;
        for (int axis = 0; axis < 2 && arguments.wants(cell, row); axis++)
            places[i][axis] = arguments.find(cell, axis, row);
    }
    const PlacedSquare &placed = arguments.squares[blockIdx.x];
    const NadirRect footprint =
        arguments.drift == Drift::planes ? find_footprint(arguments, places) : placed.footprint;
    const NadirRect part = nadir_warp_add_border(footprint, NADIR_MIRRORED_BORDER,
                                                 arguments.sizes[0], arguments.sizes[1]);
    const bool fits = (int64_t)part.width * part.height <= tile_floats;
    if (fits && !nadir_rect_is_empty(footprint))
        nadir_load_tile(arguments.input, part, part, tile, part.width,
                        (int)(threadIdx.y * threads_across + threadIdx.x),
                        threads_across * threads_down);
    __syncthreads();

    NADIR_UNROLL
    for (int i = 0; i < thread_rows; i++) {
        const int row = (int)threadIdx.y + i * threads_down;
        const NadirAxisPosition x = places[i][0];
        const NadirAxisPosition y = places[i][1];
        float value = NAN;
        if (x.is_inside && y.is_inside) {
            int left = placed.square.origin[0] + (int)x.pixel;
            int top = placed.square.origin[1] + (int)y.pixel;
            NadirTapWeights across = nadir_tap_weights(method, x.fraction);
            NadirTapWeights down = nadir_tap_weights(method, y.fraction);
            value =
                fits ? nadir_interpolate(method, &tile[(top - part.y) * part.width + left - part.x],
                                         part.width, &across, &down)
                     : interpolate_untiled<method>(arguments.input, left, top, x.fraction,
                                                   y.fraction);
        }
        if (arguments.wants(cell, row))
            nadir_plane_store(&arguments.output, cell.x + (int)threadIdx.x, cell.y + row, value);
    }
}

/* The position is pixel (x, y) of the source and `fractions` beyond it. */
__device__ inline float average_at(NadirResampling method, const NadirWideKernel kernels[2],
                                   const NadirWideSource *source, int x, int y,
                                   const float fractions[2])
{
    if (method == NADIR_RESAMPLE_MODE)
        return nadir_resample_mode(kernels, source, x, y, fractions);
    const NadirRect nearest = {x + (fractions[0] >= 0.5F), y + (fractions[1] >= 0.5F), 1, 1};
    if (method != NADIR_RESAMPLE_AVERAGE &&
        (nadir_rect_is_empty(nadir_rect_intersect(nearest, source->area)) ||
         nadir_is_gap(*nadir_wide_at(source, nearest.x, nearest.y))))
        return NAN;

    const NadirRect taps = {x + (int)nadir_wide_first_tap(&kernels[0], fractions[0]),
                            y + (int)nadir_wide_first_tap(&kernels[1], fractions[1]),
                            kernels[0].tap_count, kernels[1].tap_count};
    const NadirRect box = nadir_rect_intersect(taps, source->area);
    float across[NADIR_MAX_WIDE_TAPS];
    for (int i = 0; i < box.width; i++)
        across[i] = nadir_wide_weight(method, &kernels[0], (float)(box.x + i - x) - fractions[0]);
    float sum = 0;
    float weight_sum = 0;
    for (int row = box.y; box.width > 0 && row < nadir_rect_bottom(box); row++) {
        const float *values = nadir_wide_at(source, box.x, row);
        float row_sum = 0;
        float row_weight_sum = 0;
        for (int i = 0; i < box.width; i++) {
            if (nadir_is_gap(values[i]))
                continue;
            row_sum = fmaf(across[i], values[i], row_sum);
            row_weight_sum += across[i];
        }
        float down = nadir_wide_weight(method, &kernels[1], (float)(row - y) - fractions[1]);
        sum = fmaf(down, row_sum, sum);
        weight_sum = fmaf(down, row_weight_sum, weight_sum);
    }
    return nadir_wide_mean(sum, weight_sum);
}

/* The input holds plain floats. */
__global__ void average_kernel(WarpArguments arguments, NadirWarping settings)
{
    const NadirRect cell = arguments.cell();
    const int *origin = arguments.squares[blockIdx.x].square.origin;
    const NadirWideSource source = {reinterpret_cast<const float *>(arguments.input.data),
                                    arguments.input.pitch / (ptrdiff_t)sizeof(float),
                                    arguments.input.area};
    const NadirWideKernel kernels[2] = {nadir_wide_kernel(&settings, 0),
                                        nadir_wide_kernel(&settings, 1)};
    for (int row = (int)threadIdx.y; row < cell.height; row += threads_down) {
        if (!arguments.wants(cell, row))
            continue;
        const NadirAxisPosition x = arguments.find(cell, 0, row);
        const NadirAxisPosition y = arguments.find(cell, 1, row);
        const float fractions[2] = {x.fraction, y.fraction};
        float value = NAN;
        if (fabsf(x.pixel) < 1e8F && fabsf(y.pixel) < 1e8F)
            value = average_at(settings.method, kernels, &source, origin[0] + (int)x.pixel,
                               origin[1] + (int)y.pixel, fractions);
        nadir_plane_store(&arguments.output, cell.x + (int)threadIdx.x, cell.y + row, value);
    }
}

void warp(const NadirTask *task)
{
    static const decltype(&warp_kernel<NADIR_RESAMPLE_NEAREST>) kernels[] = {
        warp_kernel<NADIR_RESAMPLE_NEAREST>, warp_kernel<NADIR_RESAMPLE_BILINEAR>,
        warp_kernel<NADIR_RESAMPLE_CUBIC>, warp_kernel<NADIR_RESAMPLE_LANCZOS>};
    const NadirWarping &settings = nadir_settings<NadirWarping>(task);
    const NadirWarp own = nadir_warp_of(&settings, task->analysis);
    const NadirPlane &input = task->inputs[0];
    const int count = nadir_rect_count_cells(cover_with_squares(task->area), NADIR_WARP_SQUARE,
                                             NADIR_WARP_SQUARE);
    const NadirWarp *on_device = nadir_to_device(task, &own, 1);
    PlacedSquare *squares = nadir_scratch<PlacedSquare>(task, count);
    constexpr int placing_threads = 128;
    nadir_launch(place_kernel, dim3(nadir_divide_up(count, placing_threads)), dim3(placing_threads),
                 on_device, task->area, input.grid_width, input.grid_height, squares, count);

    WarpArguments arguments = {input,
                               {},
                               task->outputs[0],
                               task->area,
                               squares,
                               Drift::none,
                               {input.grid_width, input.grid_height}};
    if (own.drift.knot_count > 0)
        arguments.drift = own.drift.along_x ? Drift::along_x : Drift::along_y;
    for (int axis = 0; settings.has_offsets && axis < 2; axis++) {
        arguments.drift = Drift::planes;
        arguments.offsets[axis] = task->inputs[1 + axis];
    }
    if (settings.widths[0] > 0)
        nadir_launch(average_kernel, dim3(count), nadir_block_threads(), arguments, settings);
    else
        nadir_launch(kernels[nadir_warp_method(&own, &settings)], dim3(count),
                     nadir_block_threads(), arguments);
}
} // namespace

NADIR_KERNELS(warp, {"warp", warp});
