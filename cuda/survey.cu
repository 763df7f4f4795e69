#include "modules/denoise/survey-maths.h"
#include "wavelet.cuh"

namespace
{
constexpr int part_width = threads_across, part_height = 2 * threads_down;

template <int taps> struct SurveyMemory {
    Analyser<taps, part_width, part_height, true> analyser;
    unsigned histogram[NADIR_SURVEY_BINS / 2]; /* two bins to a word */
    double warp_sums[threads_down][NADIR_SUBBANDS];
};

static_assert((NADIR_SURVEY_BLOCK + NADIR_MOST_TAPS) * (NADIR_SURVEY_BLOCK + NADIR_MOST_TAPS) / 4 <
                  1 << 16,
              "a bin holds all of a block's coefficients in half a word");

struct Surveying {
    NadirDetailSums survey;
    NadirRect area;
    int level, width, height; /* the last two are those of the first level's samples */
    bool has_histogram;
};

template <int taps>
__device__ inline void add_coefficient(const Surveying &surveying, int x, int y,
                                       SurveyMemory<taps> &memory, float (&sums)[NADIR_SUBBANDS])
{
    const NadirDetailSums &survey = surveying.survey;
    const float *upper = &memory.analyser.samples[2 * y + survey.peak][2 * x + survey.peak];
    const float *lower = &memory.analyser.samples[2 * y + survey.peak + 1][2 * x + survey.peak];
    float peak = (upper[0] + lower[0]) + (upper[1] + lower[1]);
    NadirSubbands high = memory.analyser.across(survey.wavelet, 1, x, y);
    const float details[NADIR_DETAILS] = {memory.analyser.across(survey.wavelet, 0, x, y).high,
                                          high.low, high.high};
    sums[0] += nadir_is_gap(peak) ? 0.0F : 1.0F;
    float size = 0;
    NADIR_UNROLL
    for (int i = 0; i < NADIR_DETAILS; i++) {
        size = nadir_survey_size(details[i], peak);
        sums[1 + i] = fmaf(size, size, sums[1 + i]);
    }
    uint32_t bin = nadir_survey_bin(survey.first_bits, survey.bin_shift, size, peak);
    if (surveying.has_histogram && bin < NADIR_SURVEY_BINS)
        atomicAdd(&memory.histogram[bin / 2], 1U << bin % 2 * 16);
}

/* One block of threads surveys one level of one block of the reduction. */
template <int taps>
__global__ void __launch_bounds__(block_threads)
    survey_kernel(NadirPlane samples, Surveying surveying, NadirSurveyBlock *partials,
                  uint64_t *counters)
{
    SurveyMemory<taps> &memory = *nadir_shared_memory<SurveyMemory<taps>>();
    const int thread = nadir_thread_number();
    const int words = surveying.has_histogram ? NADIR_SURVEY_BINS / 2 : 0;
    for (int word = thread; word < words; word += block_threads)
        memory.histogram[word] = 0;

    NadirRect block = nadir_survey_area(
        nadir_rect_cell(surveying.area, NADIR_SURVEY_BLOCK, NADIR_SURVEY_BLOCK, (int)blockIdx.x),
        surveying.level, surveying.width, surveying.height, taps);
    float sums[NADIR_SUBBANDS] = {};
    for (int i = 0; i < nadir_rect_count_cells(block, part_width, part_height); i++) {
        NadirRect part = nadir_rect_cell(block, part_width, part_height, i);
        memory.analyser.pass_down(samples, surveying.survey.wavelet, part.x, part.y);
        for (int y = (int)threadIdx.y; (int)threadIdx.x < part.width && y < part.height;
             y += threads_down)
            add_coefficient(surveying, (int)threadIdx.x, y, memory, sums);
        __syncthreads();
    }
    for (int i = 0; i < NADIR_SUBBANDS; i++) {
        double sum = nadir_warp_sum((double)sums[i]);
        if (threadIdx.x == 0)
            memory.warp_sums[threadIdx.y][i] = sum;
    }
    __syncthreads();

    for (int warp = 0; thread < NADIR_SUBBANDS && warp < threads_down; warp++)
        partials[blockIdx.x].squares[surveying.level][thread] += memory.warp_sums[warp][thread];
    for (int bin = thread; bin < 2 * words; bin += block_threads)
        nadir_count(&counters[bin], memory.histogram[bin / 2] >> bin % 2 * 16 & 0xffff);
}

void survey(const NadirTask *task)
{
    const NadirDetailSums &settings = nadir_settings<NadirDetailSums>(task);
    dim3 blocks(nadir_rect_count_cells(task->area, NADIR_SURVEY_BLOCK, NADIR_SURVEY_BLOCK));
    for (int level = 0; level < task->input_count; level++) {
        Surveying surveying = {settings,
                               task->area,
                               level,
                               task->inputs->grid_width,
                               task->inputs->grid_height,
                               settings.has_histogram && level == 0};
        nadir_with_taps(settings.wavelet, [&](auto taps) {
            static_assert(sizeof(SurveyMemory<taps>) <= nadir_most_shared_bytes, "too long");
            nadir_launch_shared(survey_kernel<taps>, blocks, nadir_block_threads(),
                                sizeof(SurveyMemory<taps>), task->inputs[level], surveying,
                                static_cast<NadirSurveyBlock *>(task->partials), task->counters);
        });
    }
}
} // namespace

NADIR_KERNELS(survey, {"wavelet-survey", survey});
