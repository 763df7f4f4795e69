#include "methods/spectra/purify-maths.h"
#include "pixels.cuh"

namespace
{
/* What a pixel's abundances add up to, or NaN if it is not to be used. */
__global__ void total_kernel(const NadirPlane *abundances, int count, NadirRect area, float *totals)
{
    int x, y;
    if (!nadir_thread_pixel(area, 1, x, y))
        return;
    float total = 0;
    for (int i = 0; i < count; i++)
        total += nadir_load_value(abundances[i], x, y);
    totals[(ptrdiff_t)(y - area.y) * area.width + x - area.x] =
        nadir_is_usable(nadir_load_value(abundances[count], x, y)) ? total : NAN;
}

/* A warp has one spectrum in one block. It looks at 32 pixels at a time, and then its lanes share
 * the bands of those that are pure. So the sums are in the CPU's order. */
__global__ void sum_kernel(const NadirPlane *inputs, NadirPurifySettings job, NadirRect area,
                           int side, const float *totals, void *partials)
{
    const NadirRect block = nadir_rect_cell(area, side, side, (int)blockIdx.x / job.count);
    const NadirPlane abundances = inputs[job.band_count + blockIdx.x % job.count];
    NadirPurity *purity = nadir_purity_at(job, partials, blockIdx.x);
    NadirPurity purest = {};
    double *sums = nadir_purity_sums(purity);
    const int lane = (int)threadIdx.x;
    int pure_count = 0;
    for (int y = block.y; y < nadir_rect_bottom(block); y++) {
        for (int left = block.x; left < nadir_rect_right(block); left += threads_across) {
            const int x = left + lane;
            const float share = x < nadir_rect_right(block)
                                    ? nadir_load_value(abundances, x, y) /
                                          totals[(ptrdiff_t)(y - area.y) * area.width + x - area.x]
                                    : NAN;
            nadir_purity_update(&purest, share, x, y);
            for (unsigned pure = __ballot_sync(~0U, share >= NADIR_PURE_SHARE); pure != 0;
                 pure &= pure - 1, pure_count++)
                for (int band = lane; band < job.band_count; band += threads_across)
                    sums[band] += nadir_load_value(inputs[band], left + __ffs((int)pure) - 1, y);
        }
    }
    for (int distance = threads_across / 2; distance > 0; distance /= 2) {
        const float share = __shfl_down_sync(~0U, purest.largest_share, distance);
        const int x = __shfl_down_sync(~0U, purest.x, distance);
        const int y = __shfl_down_sync(~0U, purest.y, distance);
        if (share > purest.largest_share ||
            (share == purest.largest_share && (y < purest.y || (y == purest.y && x < purest.x))))
            purest = {0, share, x, y};
    }
    purest.pure_count = pure_count;
    if (lane == 0)
        *purity = purest;
}

void sum_pure(const NadirTask *task)
{
    const auto job = nadir_settings<NadirPurifySettings>(task);
    const NadirRect area = task->area;
    const NadirPlane *inputs = nadir_to_device(task, task->inputs, task->input_count);
    float *totals = nadir_scratch<float>(task, (size_t)area.width * area.height);
    if (inputs == nullptr || totals == nullptr)
        return;
    nadir_launch(total_kernel, nadir_blocks_for(area, 1), nadir_block_threads(),
                 inputs + job.band_count, job.count, area, totals);
    nadir_launch(sum_kernel,
                 dim3(nadir_rect_count_cells(area, task->block_size, task->block_size) * job.count),
                 dim3(threads_across), inputs, job, area, task->block_size, totals, task->partials);
}
} // namespace

NADIR_KERNELS(purify, {"sum-pure", sum_pure});
