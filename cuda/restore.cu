#include "gaps.cuh"
#include "modules/restore/restore-maths.h"

namespace
{
/* A block iterates on a patch that stays in its threads' registers. Each iteration spoils one more
 * pixel at the patch's halo, so a launch does only so many. */
constexpr int thread_rows = 8;
constexpr int patch_width = threads_across * quad_size;
constexpr int patch_height = threads_down * thread_rows;
constexpr int max_iterations = 12;

using Cell = Quad<float>[thread_rows];

struct Launch {
    NadirRestoration settings;
    int iterations;
    NadirPlane earlier; /* the result of the launch before; without data in the first */
    bool is_last;
    GapPass pass;
};

/* The halo is whole quads wide, so that the stores are aligned. */
NADIR_INLINE NadirRect kept_part(int iterations)
{
    int halo = nadir_divide_up(iterations, quad_size) * quad_size;
    return nadir_rect_between(halo, iterations, patch_width - halo, patch_height - iterations);
}

/* Columns pass between lanes by shuffles, and rows between warps through two of the warp's own rows
 * of `patch`. Iterations take turns with two such pairs, so one barrier each is enough. Warps
 * below the patch's first `rows` have nothing to do. */
template <bool has_base>
__device__ inline void apply(NadirStencil stencil, const Cell &base, int turn, int rows,
                             float (*patch)[patch_width], Cell &cell)
{
    int x = (int)threadIdx.x * quad_size;
    int warp = (int)threadIdx.y;
    int pair = turn % 2 * 2;
    nadir_quad_at(&patch[warp * thread_rows + pair][x]) = cell[0];
    nadir_quad_at(&patch[warp * thread_rows + pair + 1][x]) = cell[thread_rows - 1];
    __syncthreads();
    if (warp * thread_rows >= rows)
        return;
    Quad<float> above = nadir_quad_at(&patch[nadir_max(warp - 1, 0) * thread_rows + pair + 1][x]);
    Quad<float> under =
        nadir_quad_at(&patch[nadir_min(warp + 1, threads_down - 1) * thread_rows + pair][x]);

    NADIR_UNROLL
    for (int row = 0; row < thread_rows; row++) {
        Quad<float> middle = cell[row],
                    below = row + 1 < thread_rows ? cell[(row + 1) % thread_rows] : under;
        float own[quad_size], beside[quad_size + 2];
        for (int i = 0; i < quad_size; i++) {
            NadirStencilColumn column = nadir_stencil_column(
                stencil, above.at[i], middle.at[i], below.at[i], has_base ? base[row].at[i] : 0);
            own[i] = column.own;
            beside[i + 1] = column.beside;
        }
        beside[0] = __shfl_up_sync(~0U, beside[quad_size], 1);
        beside[quad_size + 1] = __shfl_down_sync(~0U, beside[1], 1);
        for (int i = 0; i < quad_size; i++)
            cell[row].at[i] = nadir_stencil_sum(beside[i], own[i], beside[i + 2]);
        above = middle;
    }
}

__device__ inline void take_cell(float (*patch)[patch_width], Cell &cell)
{
    NADIR_UNROLL
    for (int row = 0; row < thread_rows; row++)
        cell[row] = nadir_quad_at(&patch[threadIdx.y * thread_rows + row][threadIdx.x * quad_size]);
}

__global__ void __launch_bounds__(block_threads, 2)
    restore_kernel(NadirPlane input, NadirPlane samples, NadirPlane output, Launch launch)
{
    __shared__ __align__(16) float patch[patch_height][patch_width];
    NadirRect kept = kept_part(launch.iterations);
    NadirRect block = nadir_rect_cell(output.area, kept.width, kept.height, (int)blockIdx.x);
    int left = block.x - kept.x;
    int top = block.y - kept.y;
    bool has_gaps;
    if (!nadir_load_for_pass<patch_width, patch_height, patch_width>(samples, launch.pass, left,
                                                                     top, patch[0], has_gaps))
        return;

    int rows = block.height + 2 * kept.y;
    Cell drive, cell;
    take_cell(patch, drive);
    apply<false>(launch.settings.drive, drive, 0, rows, patch, drive);
    int remaining = launch.iterations;
    if (launch.earlier.data != nullptr) {
        __syncthreads();
        nadir_load_patch<patch_width, patch_height, patch_width>(launch.earlier, left, top,
                                                                 patch[0]);
        __syncthreads();
        take_cell(patch, cell);
    } else {
        NADIR_UNROLL
        for (int row = 0; row < thread_rows; row++)
            cell[row] = drive[row];
        remaining--;
    }
    for (int turn = 1; turn <= remaining; turn++)
        apply<true>(launch.settings.feedback, drive, turn, rows, patch, cell);

    int x = left + (int)threadIdx.x * quad_size;
    NADIR_UNROLL
    for (int row = 0; row < thread_rows; row++) {
        int y = top + (int)threadIdx.y * thread_rows + row;
        if (x < block.x || x >= nadir_rect_right(block) || y < block.y ||
            y >= nadir_rect_bottom(block))
            continue;
        if (has_gaps && launch.is_last)
            nadir_put_gaps_back(input, x, y, cell[row]);
        nadir_store_quad(output, x, y, cell[row]);
    }
}

void start(const NadirTask *task, NadirPlane samples, NadirPlane output, Launch launch)
{
    NadirRect kept = kept_part(launch.iterations);
    nadir_launch(restore_kernel, dim3(nadir_rect_count_cells(output.area, kept.width, kept.height)),
                 nadir_block_threads(), task->inputs[0], samples, output, launch);
}

void restore(const NadirTask *task)
{
    const NadirRestoration &settings = nadir_settings<NadirRestoration>(task);
    int remaining = settings.reach.pixels;
    if (remaining <= max_iterations) {
        NadirRect kept = kept_part(remaining);
        nadir_filter_around_gaps(
            task, settings.reach, nadir_rect_count_cells(task->area, kept.width, kept.height),
            [&](const NadirPlane &samples, GapPass pass) {
                start(task, samples, task->outputs[0], {settings, remaining, {}, true, pass});
            });
        return;
    }

    NadirPlane filled = nadir_filled_plane(task, settings.reach, nullptr);
    NadirPlane earlier = {};
    NadirPlane spare[2] = {nadir_scratch_plane(task, remaining),
                           nadir_scratch_plane(task, remaining)};
    if (spare[1].data == nullptr)
        return;
    for (int turn = 0; remaining > max_iterations; turn++) {
        remaining -= max_iterations;
        NadirPlane output = spare[turn % 2];
        output.area = nadir_rect_intersect(output.area, nadir_rect_grow(task->area, remaining));
        start(task, filled, output, {settings, max_iterations, earlier, false, {GapPass::filled}});
        earlier = output;
    }
    start(task, filled, task->outputs[0], {settings, remaining, earlier, true, {GapPass::filled}});
}
} // namespace

NADIR_KERNELS(restore, {"restore", restore});
