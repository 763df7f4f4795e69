#include "modules/denoise/detail-sums-maths.h"
#include "wavelet.cuh"

namespace
{
constexpr int part_width = threads_across;
constexpr int part_height = 2 * threads_down;

template <int taps> struct SharedMemory {
    Analyser<taps, part_width, part_height, true> analyser;
    unsigned histogram[NADIR_DETAIL_BINS / 2]; /* two bins to a word */
    double warp_sums[threads_down][NADIR_SUBBANDS];
};

static_assert((NADIR_DETAIL_BLOCK + NADIR_MAX_TAPS) * (NADIR_DETAIL_BLOCK + NADIR_MAX_TAPS) / 4 <
                  1 << 16,
              "a bin holds all of a block's coefficients in half a word");

struct Arguments {
    NadirDetailSettings settings;
    NadirRect area;
    int level, width, height; /* the last two are those of the first level's samples */
    bool has_histogram;
};

template <int taps>
__device__ inline void add_coefficient(const Arguments &arguments, int x, int y,
                                       SharedMemory<taps> &memory, float (&sums)[NADIR_SUBBANDS])
{
    const NadirDetailSettings &settings = arguments.settings;
    const float *upper = &memory.analyser.samples[2 * y + settings.peak][2 * x + settings.peak];
    const float *lower = &memory.analyser.samples[2 * y + settings.peak + 1][2 * x + settings.peak];
    float peak = (upper[0] + lower[0]) + (upper[1] + lower[1]);
    NadirSubbands high = memory.analyser.across(settings.wavelet, 1, x, y);
    const float details[NADIR_DETAILS] = {memory.analyser.across(settings.wavelet, 0, x, y).high,
                                          high.low, high.high};
    sums[0] += nadir_is_gap(peak) ? 0.0F : 1.0F;
    float size = 0;
    NADIR_UNROLL
    for (int i = 0; i < NADIR_DETAILS; i++) {
        size = nadir_detail_magnitude(details[i], peak);
        sums[1 + i] = fmaf(size, size, sums[1 + i]);
    }
    uint32_t bin = nadir_detail_bin(settings.first_bits, settings.bin_shift, size, peak);
    if (arguments.has_histogram && bin < NADIR_DETAIL_BINS)
        atomicAdd(&memory.histogram[bin / 2], 1U << bin % 2 * 16);
}

/* One block of threads sums one level of one block of the reduction. */
template <int taps>
__global__ void __launch_bounds__(block_threads)
    sum_details_kernel(NadirPlane samples, Arguments arguments, NadirDetailSums *partials,
                       uint64_t *counters)
{
    SharedMemory<taps> &memory = *nadir_shared_memory<SharedMemory<taps>>();
    const int thread = nadir_thread_number();
    const int words = arguments.has_histogram ? NADIR_DETAIL_BINS / 2 : 0;
    for (int word = thread; word < words; word += block_threads)
        memory.histogram[word] = 0;

    NadirRect block = nadir_detail_area(
        nadir_rect_cell(arguments.area, NADIR_DETAIL_BLOCK, NADIR_DETAIL_BLOCK, (int)blockIdx.x),
        arguments.level, arguments.width, arguments.height, taps);
    float sums[NADIR_SUBBANDS] = {};
    for (int i = 0; i < nadir_rect_count_cells(block, part_width, part_height); i++) {
        NadirRect part = nadir_rect_cell(block, part_width, part_height, i);
        memory.analyser.pass_down(samples, arguments.settings.wavelet, part.x, part.y);
        for (int y = (int)threadIdx.y; (int)threadIdx.x < part.width && y < part.height;
             y += threads_down)
            add_coefficient(arguments, (int)threadIdx.x, y, memory, sums);
        __syncthreads();
    }
    for (int i = 0; i < NADIR_SUBBANDS; i++) {
        double sum = nadir_warp_sum((double)sums[i]);
        if (threadIdx.x == 0)
            memory.warp_sums[threadIdx.y][i] = sum;
    }
    __syncthreads();

    for (int warp = 0; thread < NADIR_SUBBANDS && warp < threads_down; warp++)
        partials[blockIdx.x].squares[arguments.level][thread] += memory.warp_sums[warp][thread];
    for (int bin = thread; bin < 2 * words; bin += block_threads)
        nadir_count(&counters[bin], memory.histogram[bin / 2] >> bin % 2 * 16 & 0xffff);
}

void sum_details(const NadirTask *task)
{
    const NadirDetailSettings &settings = nadir_settings<NadirDetailSettings>(task);
    dim3 blocks(nadir_rect_count_cells(task->area, NADIR_DETAIL_BLOCK, NADIR_DETAIL_BLOCK));
    for (int level = 0; level < task->input_count; level++) {
        Arguments arguments = {settings,
                               task->area,
                               level,
                               task->inputs->grid_width,
                               task->inputs->grid_height,
                               settings.has_histogram && level == 0};
        nadir_with_taps(settings.wavelet, [&](auto taps) {
            static_assert(sizeof(SharedMemory<taps>) <= nadir_max_shared_bytes, "too long");
            nadir_launch_shared(sum_details_kernel<taps>, blocks, nadir_block_threads(),
                                sizeof(SharedMemory<taps>), task->inputs[level], arguments,
                                static_cast<NadirDetailSums *>(task->partials), task->counters);
        });
    }
}
} // namespace

NADIR_KERNELS(detail_sums, {"wavelet-survey", sum_details});
