/* One launch matches every tie point of a strip, with a block for each. The correlation is direct:
 * at these sizes multiply-adds on registers cost less than a transform's trips through memory. */
#include "team.cuh"

#include "geometry/patch-maths.h"

namespace
{
/* A thread correlates a tile of offsets: 55 of these cover the usual 33 × 33. */
constexpr int tile_width = 7, tile_height = 3, chunk = 8;
constexpr int most_blocks_in_global_memory = 1024;
constexpr size_t most_global_bytes = size_t{256} << 20;

struct Candidate {
    float score;
    int offset; /* along rows */
};

struct Tile {
    float products[tile_height][tile_width];
    float sums[tile_height][tile_width], squares[tile_height][tile_width];
};

/* The fragment is kept a second time, with zeros for no data and in rows of whole chunks. */
NADIR_INLINE int weights_pitch(int window)
{
    return nadir_divide_up(window, chunk) * chunk;
}

NADIR_INLINE int own_floats(int window)
{
    return window * weights_pitch(window) + 2 * NADIR_TEAM_SIZE;
}

/* Reads may run over a row's end, into anything, where the weights are 0. */
__device__ inline float or_zero(float value)
{
    return fabsf(value) < INFINITY ? value : 0.0F;
}

/* Adds a chunk of a row of the search window to the rows of the tile that it lies under. */
__device__ __forceinline__ void correlate_chunk(const float (&samples)[chunk + tile_width - 1],
                                                const float *weights, int row, int window,
                                                Tile &tile)
{
    NADIR_UNROLL
    for (int j = 0; j < tile_height; j++) {
        if (row - j < 0 || row - j >= window)
            continue;
        const auto *quads =
            reinterpret_cast<const Quad<float> *>(&weights[(row - j) * weights_pitch(window)]);
        const Quad<float> near[2] = {quads[0], quads[1]};
        NADIR_UNROLL
        for (int k = 0; k < chunk; k++) {
            NADIR_UNROLL
            for (int i = 0; i < tile_width; i++)
                tile.products[j][i] = fmaf(near[k / quad_size].at[k % quad_size], samples[k + i],
                                           tile.products[j][i]);
        }
    }
}

/* Slides the sums of a row, which start as those under the first offset, across the tile. */
__device__ __forceinline__ void add_boxes(const float *values, float sum, float squares, int row,
                                          int window, Tile &tile)
{
    NADIR_UNROLL
    for (int i = 0; i < tile_width; i++) {
        if (i > 0) {
            float leaving = or_zero(values[i - 1]), entering = or_zero(values[window + i - 1]);
            sum += entering - leaving;
            squares = fmaf(entering - leaving, entering + leaving, squares);
        }
        NADIR_UNROLL
        for (int j = 0; j < tile_height; j++) {
            if (row - j >= 0 && row - j < window) {
                tile.sums[j][i] += sum;
                tile.squares[j][i] += squares;
            }
        }
    }
}

__device__ __forceinline__ Tile correlate_tile(NadirPatch search, const float *weights, int window,
                                               int x, int y)
{
    Tile tile = {};
    for (int row = 0; row < window + tile_height - 1; row++) {
        const float *values = nadir_patch_at(search, x, y + row);
        float sum = 0, squares = 0, samples[chunk + tile_width - 1];
        NADIR_UNROLL
        for (int i = 0; i < tile_width - 1; i++)
            samples[chunk + i] = or_zero(values[i]);
        for (int first = 0; first < window; first += chunk) {
            NADIR_UNROLL
            for (int i = 0; i < chunk + tile_width - 1; i++)
                samples[i] = i < tile_width - 1 ? samples[chunk + i] : or_zero(values[first + i]);
            correlate_chunk(samples, weights + first, row, window, tile);
            NADIR_UNROLL
            for (int k = 0; k < chunk; k++) {
                if (first + k < window) {
                    sum += samples[k];
                    squares = fmaf(samples[k], samples[k], squares);
                }
            }
        }
        add_boxes(values, sum, squares, row, window, tile);
    }
    return tile;
}

__device__ inline Candidate better(Candidate a, Candidate b)
{
    return b.score > a.score || (b.score == a.score && b.offset < a.offset) ? b : a;
}

__device__ __forceinline__ NadirPeak nadir_find_peak(const NadirWork *work, bool either_sign)
{
    const int window = work->fragment.side, pitch = weights_pitch(window);
    auto *weights = static_cast<float *>(work->own);
    NADIR_EACH_ITEM(i, window * pitch)
    {
        int x = i % pitch;
        weights[i] = x < window ? or_zero(*nadir_patch_at(work->fragment, x, i / pitch)) : 0.0F;
    }
    __syncthreads();

    const int range = work->search.side - window + 1;
    const NadirRect offsets = {0, 0, range, range};
    Candidate best = {0, 0};
    NADIR_EACH_ITEM(index, nadir_rect_count_cells(offsets, tile_width, tile_height))
    {
        NadirRect part = nadir_rect_cell(offsets, tile_width, tile_height, index);
        Tile tile = correlate_tile(work->search, weights, window, part.x, part.y);
        NADIR_UNROLL
        for (int k = 0; k < tile_width * tile_height; k++) {
            int i = k % tile_width, j = k / tile_width;
            float score = nadir_peak_score(tile.products[j][i], tile.sums[j][i], tile.squares[j][i],
                                           (float)(window * window), either_sign);
            if (i < part.width && j < part.height)
                best = better(best, {score, (part.y + j) * range + part.x + i});
        }
    }

    auto *candidates = reinterpret_cast<Candidate *>(&weights[window * pitch]);
    candidates[threadIdx.x] = best;
    __syncthreads();
    for (int i = 0; i < NADIR_TEAM_SIZE; i++)
        best = better(best, candidates[i]);
    return {best.offset % range, best.offset / range};
}
} // namespace

#include "geometry/match-maths.h"

namespace
{
/* A multiple of four, which keeps every block's weights aligned. */
NADIR_INLINE int block_floats(const NadirTieGrid *grid)
{
    return nadir_divide_up(own_floats(grid->window) + nadir_work_floats(grid), quad_size) *
           quad_size;
}

/* Windows too large for shared memory lie in `memory`, and the blocks take points in turn. */
template <bool is_shared>
__global__ void __launch_bounds__(NADIR_TEAM_SIZE, 4)
    match_kernel(NadirTieGrid grid, NadirPlane reference, NadirPlane other, NadirRect area,
                 float *memory, NadirTiePoint *points, int count)
{
    float *own = is_shared ? nadir_shared_memory<float>()
                           : memory + (size_t)blockIdx.x * block_floats(&grid);
    const NadirWork work = nadir_work_new(&grid, own + own_floats(grid.window), own);
    for (int i = (int)blockIdx.x; i < count; i += (int)gridDim.x) {
        NadirTiePoint point = nadir_match_point(&grid, &work, &reference, &other, area, i);
        if (threadIdx.x == 0)
            points[i] = point;
    }
}

void tie_points(const NadirTask *task)
{
    const NadirTieGrid &grid = nadir_settings<NadirTieGrid>(task);
    int count = nadir_rect_count_cells(task->area, task->block_size, task->block_size) *
                grid.block_side * grid.block_side;
    size_t bytes = block_floats(&grid) * sizeof(float);
    bool is_shared = bytes <= nadir_most_shared_bytes;
    int blocks = count;
    float *memory = nullptr;
    if (!is_shared) {
        blocks = nadir_min(nadir_min(count, most_blocks_in_global_memory),
                           (int)(most_global_bytes / bytes));
        memory = nadir_scratch<float>(task, (size_t)blocks * block_floats(&grid));
        if (memory == nullptr)
            return;
    }
    nadir_launch_shared(is_shared ? match_kernel<true> : match_kernel<false>, dim3(blocks),
                        dim3(NADIR_TEAM_SIZE), is_shared ? bytes : 0, grid, task->inputs[0],
                        task->inputs[1], task->area, memory,
                        static_cast<NadirTiePoint *>(task->partials), count);
}
} // namespace

NADIR_KERNELS(match, {"tie-points", tie_points});
