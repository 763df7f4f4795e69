/* Tie points, with a block of threads for each. Windows of the usual size are matched from start to
 * end in shared memory. Larger ones lie in global memory, and each step is a launch, since a single
 * point can take longer than a display's watchdog allows. */
#include "correlation.cuh"

namespace
{
/* About 50 ms of a small card. */
constexpr double max_products_per_launch = 5e10;
constexpr size_t max_global_bytes = size_t{256} << 20;
constexpr int warps = NADIR_GROUP_SIZE / threads_across;

/* The weights, the column sums and the warps' peaks take turns in the memory of the work's sums. */
__device__ inline NadirPeak nadir_find_peak(const NadirMatchWorkspace *work, bool either_sign)
{
    const NadirRect offsets = nadir_offsets_of(work);
    PackedPeak best = 0;
    const bool has_gaps = nadir_has_gaps(work->search);
    if (has_gaps)
        nadir_hide_gaps(work->search, true);
    for (int i = 0; i < nadir_rect_count_cells(offsets, offset_square, offset_square); i++) {
        nadir_copy_weights(work->fragment, work->sums);
        __syncthreads();
        PackedPeak found = nadir_search_square(work, work->sums, work->sums, i, either_sign);
        if (found > best)
            best = found;
    }
    auto *peaks = reinterpret_cast<PackedPeak *>(work->sums);
    if (threadIdx.x % threads_across == 0)
        peaks[threadIdx.x / threads_across] = best;
    __syncthreads();
    for (int warp = 0; warp < warps; warp++)
        if (peaks[warp] > best)
            best = peaks[warp];
    if (has_gaps)
        nadir_hide_gaps(work->search, false);
    __syncthreads();
    return nadir_unpack_peak(best, offsets.width);
}
} // namespace

#include "methods/registration/match-maths.h"

namespace
{
struct Matching {
    NadirTieGrid grid;
    NadirPlane reference, other;
    NadirRect area;
    NadirTiePoint *points;
    int first; /* the point of the first block */
};

/* A multiple of four, which keeps every block's memory aligned. */
NADIR_INLINE int block_floats(const NadirTieGrid *grid)
{
    int sums = nadir_sums_floats(grid);
    int window = grid->window;
    int correlation = nadir_max(nadir_weights_rows(window) * nadir_weights_pitch(window),
                                nadir_column_sum_floats(window));
    int floats = nadir_work_floats(grid) - sums + nadir_max(sums, correlation);
    return nadir_divide_up(floats, quad_size) * quad_size;
}

/* With the default sizes as constants, most addresses and loop counts are too. */
constexpr int usual_window = 32;
constexpr int usual_reach = 16;

template <bool is_usual>
__global__ void __launch_bounds__(NADIR_GROUP_SIZE, 4) match_kernel(Matching matching)
{
    if (is_usual) {
        matching.grid.window = usual_window;
        matching.grid.reach = usual_reach;
    }
    const NadirMatchWorkspace work =
        nadir_work_new(&matching.grid, nadir_shared_memory<float>(), nullptr);
    /* What lies between the window's rows must not look like a gap. */
    NADIR_EACH_ITEM(i, nadir_square_floats(work.search.side, NADIR_SEARCH_MARGIN) / quad_size)
    {
        reinterpret_cast<Quad<float> *>(work.search.values)[i] = {};
    }
    const int index = matching.first + (int)blockIdx.x;
    NadirTiePoint point = nadir_match_point(&matching.grid, &work, &matching.reference,
                                            &matching.other, matching.area, index);
    if (threadIdx.x == 0)
        matching.points[index] = point;
}

/* What a large point keeps between launches. */
struct Progress {
    NadirMatchWorkspace work;
    NadirTiePoint best;
    PackedPeak peak;
    int x, y;
    bool is_active; /* it takes part in the present pass */
};

/* Ends the pass before `pass`, if there was one, and prepares this one, if the point needs it. */
__global__ void __launch_bounds__(NADIR_GROUP_SIZE)
    step_kernel(Matching matching, float *memory, Progress *all, int pass)
{
    const NadirTieGrid *grid = &matching.grid;
    const int index = matching.first + (int)blockIdx.x;
    const NadirMatchWorkspace work =
        nadir_work_new(grid, memory + (size_t)blockIdx.x * block_floats(grid), nullptr);
    Progress state = pass > nadir_first_pass(grid) ? all[blockIdx.x] : Progress{};
    if (pass == nadir_first_pass(grid))
        state.is_active = nadir_locate_fragment(grid, &work, &matching.reference, matching.area,
                                                index, &state.x, &state.y);
    if (!state.is_active) {
        if (threadIdx.x == 0 && pass == nadir_first_pass(grid))
            all[blockIdx.x] = state;
        return;
    }
    if (pass > nadir_first_pass(grid)) {
        nadir_hide_gaps(state.work.search, false);
        NadirPeak peak = nadir_unpack_peak(state.peak, nadir_offsets_of(&work).width);
        state.best = nadir_finish_pass(grid, &state.work, (NadirPass)(pass - 1), peak, state.best);
    }
    state.work = work;
    state.peak = 0;
    state.is_active = nadir_needs_pass(grid, pass, state.best) &&
                      nadir_prepare_pass(grid, &state.work, &matching.reference, &matching.other,
                                         state.x, state.y, (NadirPass)pass);
    if (state.is_active) {
        nadir_hide_gaps(state.work.search, true);
        nadir_copy_weights(state.work.fragment, state.work.sums);
    }
    __syncthreads();
    if (threadIdx.x == 0) {
        all[blockIdx.x] = state;
        state.best.x += state.x;
        state.best.y += state.y;
        matching.points[index] = state.best;
    }
}

/* A block for each point, and for each square of offsets from `first` on. */
__global__ void __launch_bounds__(NADIR_GROUP_SIZE)
    search_kernel(Progress *all, int first, bool either_sign)
{
    Progress &state = all[blockIdx.x];
    if (!state.is_active)
        return;
    const NadirMatchWorkspace work = state.work;
    PackedPeak found = nadir_search_square(&work, work.sums, nadir_shared_memory<float>(),
                                           first + (int)blockIdx.y, either_sign);
    if (threadIdx.x % threads_across == 0)
        atomicMax(&state.peak, found);
}

int count_squares(const NadirTieGrid &grid)
{
    return nadir_rect_count_cells({0, 0, 2 * grid.reach + 1, 2 * grid.reach + 1}, offset_square,
                                  offset_square);
}

/* How many squares of offsets one launch may correlate. */
int squares_per_launch(const NadirTieGrid &grid)
{
    return (int)(max_products_per_launch / (offset_square * offset_square) /
                 (grid.window * grid.window));
}

void match_in_steps(Matching matching, int count, float *memory, Progress *progress)
{
    const NadirTieGrid &grid = matching.grid;
    const int squares = count_squares(grid);
    const int at_once = nadir_max(squares_per_launch(grid) / count, 1);
    for (int pass = nadir_first_pass(&grid);; pass++) {
        nadir_launch(step_kernel, dim3(count), dim3(NADIR_GROUP_SIZE), matching, memory, progress,
                     pass);
        if (!nadir_needs_pass(&grid, pass, NadirTiePoint{}))
            return;
        for (int first = 0; first < squares; first += at_once)
            nadir_launch_shared(search_kernel, dim3(count, nadir_min(at_once, squares - first)),
                                dim3(NADIR_GROUP_SIZE),
                                sizeof(float) * nadir_column_sum_floats(grid.window), progress,
                                first, nadir_takes_either_sign(&grid, (NadirPass)pass));
    }
}

void tie_points(const NadirTask *task)
{
    const NadirTieGrid &grid = nadir_settings<NadirTieGrid>(task);
    const int count = nadir_rect_count_cells(task->area, task->block_size, task->block_size) *
                      grid.block_side * grid.block_side;
    const size_t bytes = block_floats(&grid) * sizeof(float);
    Matching matching = {grid, task->inputs[0], task->inputs[1], task->area,
                         static_cast<NadirTiePoint *>(task->partials)};
    if (bytes <= nadir_max_shared_bytes) {
        const int batch = squares_per_launch(grid) / count_squares(grid) / (NADIR_PASS_TEXTURE + 1);
        const bool is_usual = grid.window == usual_window && grid.reach == usual_reach;
        for (; matching.first < count; matching.first += batch)
            nadir_launch_shared(is_usual ? match_kernel<true> : match_kernel<false>,
                                dim3(nadir_min(batch, count - matching.first)),
                                dim3(NADIR_GROUP_SIZE), bytes, matching);
        return;
    }
    const int batch = nadir_min(count, (int)(max_global_bytes / bytes));
    auto *memory = nadir_scratch<float>(task, (size_t)batch * block_floats(&grid));
    auto *progress = nadir_scratch<Progress>(task, batch);
    for (; matching.first < count; matching.first += batch)
        match_in_steps(matching, nadir_min(batch, count - matching.first), memory, progress);
}
} // namespace

NADIR_KERNELS(match, {"tie-points", tie_points});
