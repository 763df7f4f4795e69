#include "modules/denoise/survey-maths.h"
#include "patch.cuh"

namespace
{
constexpr int sum_count = 1 + NADIR_DETAILS;

/* One block of threads surveys one level of one block of coefficients. */
__global__ void survey_kernel(Planes<NADIR_SUBBANDS> inputs, NadirSurvey survey, int level,
                              NadirRect area, int block_size, char *partials)
{
    __shared__ unsigned histogram[NADIR_SURVEY_BINS];
    __shared__ double warp_sums[threads_down][sum_count];
    bool has_histogram = survey.has_histogram && level == 0;
    int thread = nadir_thread_number();
    for (int bin = thread; has_histogram && bin < NADIR_SURVEY_BINS; bin += block_threads)
        histogram[bin] = 0;
    __syncthreads();

    NadirRect block = nadir_survey_area(
        nadir_rect_cell(area, block_size, block_size, (int)blockIdx.x), survey.levels - 1 - level,
        inputs.at[1].grid_width, inputs.at[1].grid_height);
    double sums[sum_count] = {};
    for (int y = block.y + (int)threadIdx.y; y < nadir_rect_bottom(block); y += threads_down) {
        for (int x = block.x + (int)threadIdx.x; x < nadir_rect_right(block); x += threads_across) {
            float peak = 0;
            for (int i = 0; i < 4; i++)
                peak += nadir_load_value(inputs.at[0], 2 * x + survey.peak_offset + i % 2,
                                         2 * y + survey.peak_offset + i / 2);
            sums[0] += !nadir_is_gap(peak);
            float detail = 0;
            NADIR_UNROLL
            for (int i = 1; i < sum_count; i++) {
                detail = nadir_survey_take(
                    *static_cast<const float *>(nadir_plane_at(&inputs.at[i], x, y)), peak);
                sums[i] += (double)detail * detail;
            }
            uint32_t bin = nadir_survey_bin(&survey, detail, peak);
            if (has_histogram && bin < NADIR_SURVEY_BINS)
                atomicAdd(&histogram[bin], 1U);
        }
    }
    for (int i = 0; i < sum_count; i++) {
        double sum = nadir_warp_sum(sums[i]);
        if (threadIdx.x == 0)
            warp_sums[threadIdx.y][i] = sum;
    }
    __syncthreads();

    auto *partial = reinterpret_cast<NadirSurveyBlock *>(
        partials + blockIdx.x * nadir_survey_partial_size(&survey));
    for (int warp = 0; thread < sum_count && warp < threads_down; warp++)
        (thread == 0 ? partial->counts[level] : partial->squares[level][thread - 1]) +=
            warp_sums[warp][thread];
    for (int bin = thread; has_histogram && bin < NADIR_SURVEY_BINS; bin += block_threads)
        partial->histogram[bin] = histogram[bin];
}

void survey(const NadirTask *task)
{
    const NadirSurvey &settings = nadir_settings<NadirSurvey>(task);
    int side = task->block_size;
    for (int level = 0; level < settings.levels; level++)
        nadir_launch(survey_kernel, dim3(nadir_rect_count_cells(task->area, side, side)),
                     nadir_block_threads(),
                     nadir_planes<NADIR_SUBBANDS>(nadir_survey_inputs(task, level)), settings,
                     level, task->area, side, static_cast<char *>(task->partials));
}
} // namespace

NADIR_KERNELS(survey, {"wavelet-survey", survey});
