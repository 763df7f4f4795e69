/* The scenes are added to running means one after another, each with a few launches. */
#include "modules/mosaic/mosaic-maths.h"
#include "pixels.cuh"

namespace
{
constexpr int threads = threads_across * threads_down;
constexpr int segment = 1024;  /* of a row, whose distances a block finds */
constexpr int column_run = 32; /* rows of a column that a thread blends */

/* Items over a rectangle of the output. */
template <typename T> struct Buffer {
    T *items;
    NadirRect area;

    __device__ T &at(int x, int y) const
    {
        return items[(size_t)(y - area.y) * area.width + (x - area.x)];
    }
};

template <typename T> Buffer<T> new_buffer(const NadirTask *task, NadirRect area)
{
    return {nadir_scratch<T>(task, (size_t)area.width * area.height), area};
}

struct Scene {
    NadirPlane plane;
    NadirRect place, part; /* on the output: of the whole input, and of its plane */
    NadirBalance balance;

    __device__ float at(int x, int y) const
    {
        if (x < part.x || x >= nadir_rect_right(part) || y < part.y || y >= nadir_rect_bottom(part))
            return NAN;
        if (plane.encoding.type == NADIR_FLOAT32 && plane.transfer.kind == NADIR_TRANSFER_NONE)
            return *static_cast<const float *>(nadir_plane_at(&plane, x - place.x, y - place.y));
        return nadir_transfer_apply(plane.transfer.kind, plane.transfer,
                                    nadir_load_stored(plane, x - place.x, y - place.y));
    }
};

struct alignas(8) RunningMean {
    float mean, total;
};

__global__ void coverage_kernel(Scene scene, Buffer<uint8_t> covered)
{
    int x, y;
    if (nadir_thread_pixel(scene.part, 1, x, y) && !nadir_is_missing(scene.at(x, y)))
        covered.at(x, y) = 1;
}

/* Distances along rows, in steps that double. */
__global__ void across_kernel(Scene scene, Buffer<uint8_t> covered, Buffer<uint8_t> distances,
                              int feather)
{
    __shared__ uint8_t rows[2][segment + 2 * NADIR_MAX_FEATHER];
    const NadirRect own = nadir_rect_cell(distances.area, segment, 1, (int)blockIdx.x);
    const NadirRect wide =
        nadir_rect_intersect({own.x - feather, own.y, own.width + 2 * feather, 1}, distances.area);
    for (int i = (int)threadIdx.x; i < wide.width; i += threads)
        rows[0][i] =
            nadir_seam_seed(scene.at(wide.x + i, own.y), covered.at(wide.x + i, own.y), feather);
    __syncthreads();

    int from = 0;
    for (int step = 1; step < feather; step *= 2, from = 1 - from) {
        for (int i = (int)threadIdx.x; i < wide.width; i += threads) {
            uint8_t distance = rows[from][i];
            if (i >= step)
                distance = nadir_seam_nearer(distance, rows[from][i - step], (uint8_t)step);
            if (i + step < wide.width)
                distance = nadir_seam_nearer(distance, rows[from][i + step], (uint8_t)step);
            rows[1 - from][i] = distance;
        }
        __syncthreads();
    }
    for (int i = (int)threadIdx.x; i < own.width; i += threads)
        distances.at(own.x + i, own.y) = rows[from][own.x - wide.x + i];
}

/* The distance in row `y` from the seams up to `feather` rows above it, or below. */
__device__ inline uint8_t initial_distance(Buffer<uint8_t> distances, int x, int y, int direction,
                                           int feather)
{
    int last = direction < 0 ? distances.area.y : nadir_rect_bottom(distances.area) - 1;
    uint8_t distance = (uint8_t)feather;
    for (int k = 0; k < distance && k <= (last - y) * direction; k++)
        distance = nadir_seam_nearer(distance, distances.at(x, y + k * direction), (uint8_t)k);
    return distance;
}

/* Carries the distances down and up a run of a column, and adds the scene there. */
__global__ void add_kernel(Scene scene, NadirRect part, Buffer<uint8_t> distances, int feather,
                           NadirBlendMethod method, Buffer<RunningMean> running)
{
    __shared__ uint8_t from_above[column_run][threads];
    const NadirRect run = nadir_rect_cell(part, threads, column_run, (int)blockIdx.x);
    const int x = run.x + (int)threadIdx.x;
    const int last = nadir_rect_bottom(run) - 1;
    if (x >= nadir_rect_right(run))
        return;
    uint8_t distance = 1;
    for (int y = run.y; feather > 0 && y <= last; y++) {
        distance = y == run.y ? initial_distance(distances, x, y, -1, feather)
                              : nadir_seam_nearer(distances.at(x, y), distance, 1);
        from_above[y - run.y][threadIdx.x] = distance;
    }
    for (int y = last; y >= run.y; y--) {
        if (feather > 0)
            distance = nadir_seam_nearer(
                from_above[y - run.y][threadIdx.x],
                y == last ? initial_distance(distances, x, y, 1, feather) : distance, y != last);
        RunningMean pixel = running.at(x, y);
        nadir_blend_add(method, scene.at(x, y) * scene.balance.gain + scene.balance.offset,
                        distance, &pixel.mean, &pixel.total);
        running.at(x, y) = pixel;
    }
}

__global__ void finish_kernel(Buffer<RunningMean> running, NadirPlane output)
{
    int x, y;
    if (!nadir_thread_pixel(running.area, 1, x, y))
        return;
    RunningMean pixel = running.at(x, y);
    nadir_plane_store(&output, x, y, pixel.total > 0 ? pixel.mean : NAN);
}

Scene scene_of(const NadirTask *task, int input)
{
    const NadirPlane &plane = task->inputs[input];
    NadirRect place = nadir_blend_places(&nadir_settings<NadirBlending>(task))[input];
    return {plane,
            place,
            {plane.area.x + place.x, plane.area.y + place.y, plane.area.width, plane.area.height},
            nadir_balance_of(task->analysis, input)};
}

void blend_scenes(const NadirTask *task)
{
    const NadirBlending &blending = nadir_settings<NadirBlending>(task);
    const int feather = nadir_blend_reach(&blending, task->area);
    const NadirRect region =
        feather > 0 ? nadir_rect_grow(task->area, feather) : NadirRect{0, 0, 1, 1};
    auto running = new_buffer<RunningMean>(task, task->area);
    auto covered = new_buffer<uint8_t>(task, region);
    auto distances = new_buffer<uint8_t>(task, region);
    nadir_clear(running.items, (size_t)task->area.width * task->area.height);
    nadir_clear(covered.items, (size_t)region.width * region.height);

    for (int i = 0; feather > 0 && i < task->input_count; i++) {
        Scene scene = scene_of(task, i);
        if (!nadir_rect_is_empty(scene.part))
            nadir_launch(coverage_kernel, nadir_blocks_for(scene.part, 1), nadir_block_threads(),
                         scene, covered);
    }
    for (int i = 0; i < task->input_count; i++) {
        Scene scene = scene_of(task, i);
        NadirRect part = nadir_rect_intersect(scene.part, task->area);
        if (nadir_rect_is_empty(part))
            continue;
        distances.area = nadir_rect_intersect(nadir_rect_grow(scene.part, 1), region);
        if (feather > 0)
            nadir_launch(across_kernel, dim3(nadir_rect_count_cells(distances.area, segment, 1)),
                         dim3(threads), scene, covered, distances, feather);
        nadir_launch(add_kernel, dim3(nadir_rect_count_cells(part, threads, column_run)),
                     dim3(threads), scene, part, distances, feather, blending.method, running);
    }
    nadir_launch(finish_kernel, nadir_blocks_for(task->area, 1), nadir_block_threads(), running,
                 task->outputs[0]);
}

/* One block of threads sums one block of pixels, with a thread for each column. */
__global__ void overlap_kernel(Scene first, Scene second, NadirRect area, int block_size,
                               NadirOverlapSums *partials)
{
    __shared__ NadirOverlapSums columns[threads];
    const NadirRect block = nadir_rect_cell(area, block_size, block_size, (int)blockIdx.x);
    NadirOverlapSums sums = {};
    const int x = block.x + (int)threadIdx.x;
    for (int y = block.y; x < nadir_rect_right(block) && y < nadir_rect_bottom(block); y++)
        nadir_overlap_add(&sums, first.at(x, y), second.at(x, y));
    columns[threadIdx.x] = sums;
    __syncthreads();
    if (threadIdx.x != 0)
        return;
    for (int i = 1; i < block.width; i++)
        nadir_overlap_merge(&sums, &columns[i]);
    partials[blockIdx.x] = sums;
}

void sum_overlap(const NadirTask *task)
{
    const NadirPlane *planes = task->inputs;
    int side = task->block_size;
    nadir_launch(overlap_kernel, dim3(nadir_rect_count_cells(task->area, side, side)),
                 dim3(threads), Scene{planes[0], {}, planes[0].area, {}},
                 Scene{planes[1], {}, planes[1].area, {}}, task->area, side,
                 static_cast<NadirOverlapSums *>(task->partials));
}
} // namespace

NADIR_KERNELS(mosaic, {"mosaic-blend", blend_scenes}, {"mosaic-overlap", sum_overlap});
