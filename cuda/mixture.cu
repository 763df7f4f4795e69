/* A solver needs more memory than a thread can have to itself, and the number of its rounds depends
 * on the pixel. So the area is done in batches, whose solvers lie interleaved in scratch memory,
 * and a launch takes only so many rounds. */
#include "bands.cuh"
#include "methods/spectra/active-set-maths.h"
#include "methods/spectra/pivoting-maths.h"

#include <algorithm>

namespace
{
constexpr int row_group = 8;
constexpr int solver_threads = 64;
constexpr double max_work_bytes = 192 << 20;
constexpr double max_batch_pixels = 1 << 18;

/* Of one thread in one launch, since each may wait for memory. */
constexpr double max_thread_operations = 2e5;

constexpr int finished = -1; /* as an active count */

struct Batch {
    const NadirMixture *mixture;
    NadirRect area;

    /* Each array has an item for every pixel, and then the next item for every pixel. */
    double *squares, *dots, *work;
    int *active, *active_counts;

    const NadirPlane *outputs;
    int output_count;

    __host__ __device__ int pixel_count() const
    {
        return area.width * area.height;
    }
};

/* The grid's second dimension counts groups of spectra. */
template <typename Bands> NADIR_BAND_KERNEL dots_kernel(Bands bands, Batch batch)
{
    int x, y;
    if (!nadir_thread_pixel(batch.area, quad_size, x, y))
        return;
    const NadirMixture *mixture = batch.mixture;
    const int first = (int)blockIdx.y * row_group;
    const int row_count = mixture->count - first;
    const ExactProducts<row_group> sums = nadir_exact_products<row_group, true>(
        bands, mixture->band_count, x, y, nadir_mixture_spectrum(mixture, first),
        mixture->band_count, row_count);

    const ptrdiff_t stride = batch.pixel_count();
    const int pixel = (y - batch.area.y) * batch.area.width + x - batch.area.x;
    NADIR_UNROLL
    for (int i = 0; i < quad_size; i++) {
        if (x + i >= nadir_rect_right(batch.area))
            continue;
        if (first == 0)
            batch.squares[pixel + i] = sums.squares[i];
        NADIR_UNROLL
        for (int row = 0; row < row_group; row++)
            if (row < row_count)
                batch.dots[(first + row) * stride + pixel + i] = sums.dots[row][i];
    }
}

__device__ inline void finish_pixel(const Batch &batch, int pixel, NadirMixedPixels mixed)
{
    const int x = batch.area.x + pixel % batch.area.width;
    const int y = batch.area.y + pixel / batch.area.width;
    const float rmse = (float)nadir_mixture_finish(batch.mixture, mixed, batch.squares[pixel]);
    for (int output = 0; output < batch.output_count; output++) {
        float value = rmse;
        if (output < batch.mixture->count)
            value = (float)mixed.abundances[output * mixed.stride];
        else if (output < batch.output_count - 1)
            value = nadir_absent_abundance(rmse);
        *static_cast<float *>(nadir_plane_at(&batch.outputs[output], x, y)) = value;
    }
    batch.active_counts[pixel] = finished;
}

/* Sets the abundances, unless it takes too many pivots. */
__device__ inline bool solve_by_pivoting(const NadirMixture *mixture, NadirMixedPixels mixed)
{
    double values[NADIR_MAX_TABLEAU_PITCH];
    unsigned subset = mixture->tableau_count - 1;
    for (int round = 0; round < NADIR_MAX_PIVOTS; round++) {
        const unsigned infeasible =
            nadir_tableau_apply(mixture, mixture->count, subset, mixed.dots, mixed.stride, values);
        if (infeasible == 0) {
            for (int j = 0; j < mixture->count; j++)
                mixed.abundances[j * mixed.stride] = nadir_tableau_abundance(values[j], subset, j);
            return true;
        }
        subset = nadir_pivot(subset, infeasible, round);
    }
    return false;
}

/* Sets the abundances where no active sets are needed. */
__device__ inline bool solve_directly(const NadirMixture *mixture, NadirMixedPixels mixed,
                                      double squares)
{
    if (!isfinite(squares))
        return true;
    if (mixture->method != NADIR_UNMIX_LS)
        return mixture->tableau_count > 0 && solve_by_pivoting(mixture, mixed);
    nadir_mixture_solve_freely(mixture, mixed);
    return true;
}

/* A thread takes the rounds of one pixel from `first_round` up to `end_round`. */
__global__ void solve_kernel(Batch batch, int first_round, int end_round)
{
    const int pixel = (int)(blockIdx.x * solver_threads + threadIdx.x);
    if (pixel >= batch.pixel_count() || (first_round > 0 && batch.active_counts[pixel] == finished))
        return;
    NadirSolver solver = nadir_solver_new(batch.mixture, batch.work + pixel, batch.active + pixel,
                                          batch.pixel_count());
    solver.dots = batch.dots + pixel;
    const NadirMixedPixels mixed = {solver.dots, solver.abundances, solver.stride};
    const double squares = batch.squares[pixel];
    if (first_round == 0 && solve_directly(batch.mixture, mixed, squares)) {
        finish_pixel(batch, pixel, mixed);
        return;
    }

    if (first_round == 0)
        nadir_solver_start(&solver, squares);
    else
        solver.active_count = batch.active_counts[pixel];
    bool has_converged = nadir_solver_iterate(&solver, squares, end_round - first_round);
    if (!has_converged && end_round < nadir_solver_max_rounds(batch.mixture)) {
        batch.active_counts[pixel] = solver.active_count;
        return;
    }
    nadir_solver_finish(&solver);
    finish_pixel(batch, pixel, mixed);
}

/* Operations on doubles for one pixel: for `ls` all of them, and otherwise those of a round in
 * which every spectrum is active and one is dropped, so that the factor is made again. */
double count_round_operations(const NadirMixture *mixture)
{
    const double count = mixture->count;
    const double active = mixture->max_active;
    if (mixture->method == NADIR_UNMIX_LS)
        return 4 * count * count;
    return 2 * count * (active + 3) + active * active * (4 + active / 3);
}

double count_batch_pixels(const NadirMixture *mixture)
{
    const size_t doubles = 1 + mixture->count + nadir_solver_doubles(mixture);
    const size_t bytes = sizeof(double) * doubles + sizeof(int) * (mixture->max_active + 1);
    const double dot_operations =
        (row_group + 2.0) * nadir_divide_up(mixture->count, row_group) * mixture->band_count;
    const double steps =
        nadir_steps_per_double * std::max(dot_operations, count_round_operations(mixture));
    return std::min({max_batch_pixels, max_work_bytes / (double)bytes, NADIR_LAUNCH_STEPS / steps});
}

/* The launches are queued without waiting. Those after a pixel's last round pass over it. */
void solve(const Batch &batch, const NadirMixture *mixture)
{
    const int max_rounds = mixture->method == NADIR_UNMIX_LS ? 1 : nadir_solver_max_rounds(mixture);
    const double operations = std::min(
        max_thread_operations, NADIR_LAUNCH_STEPS / nadir_steps_per_double / batch.pixel_count());
    const int at_once = (int)std::max(operations / count_round_operations(mixture), 1.0);
    for (int round = 0; round < max_rounds; round += at_once)
        nadir_launch(solve_kernel, dim3(nadir_divide_up(batch.pixel_count(), solver_threads)),
                     dim3(solver_threads), batch, round, std::min(round + at_once, max_rounds));
}

Batch allocate_batch(const NadirTask *task, const NadirMixture *mixture, size_t pixels)
{
    const char *bytes = reinterpret_cast<const char *>(mixture);
    Batch batch = {};
    batch.mixture = reinterpret_cast<const NadirMixture *>(
        nadir_to_device(task, bytes, nadir_mixture_size(mixture)));
    batch.squares = nadir_scratch<double>(task, pixels);
    batch.dots = nadir_scratch<double>(task, pixels * mixture->count);
    batch.work = nadir_scratch<double>(task, pixels * nadir_solver_doubles(mixture));
    batch.active = nadir_scratch<int>(task, pixels * mixture->max_active);
    batch.active_counts = nadir_scratch<int>(task, pixels);
    batch.outputs = nadir_to_device(task, task->outputs, task->output_count);
    batch.output_count = task->output_count;
    return batch;
}

void unmix(const NadirTask *task)
{
    const NadirMixture *mixture = static_cast<const NadirMixture *>(task->analysis);
    const NadirRect shape = nadir_part_shape(task->area, count_batch_pixels(mixture));
    Batch batch = allocate_batch(task, mixture, (size_t)shape.width * shape.height);
    nadir_with_bands(task, 0, task->input_count, [&](auto bands) {
        for (int i = 0; i < nadir_rect_count_cells(task->area, shape.width, shape.height); i++) {
            batch.area = nadir_rect_cell(task->area, shape.width, shape.height, i);
            dim3 blocks = nadir_blocks_for(batch.area, quad_size);
            blocks.y = nadir_divide_up(mixture->count, row_group);
            nadir_launch(dots_kernel<decltype(bands)>, blocks, nadir_block_threads(), bands, batch);
            solve(batch, mixture);
        }
    });
}
} // namespace

NADIR_KERNELS(mixture, {"unmix", unmix});
