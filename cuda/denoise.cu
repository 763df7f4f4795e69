#include "modules/denoise/denoise-maths.h"
#include "patch.cuh"

namespace
{
template <int taps>
__device__ __noinline__ NadirSubbands analyse_gaps(NadirWavelet wavelet, const float *even,
                                                   const float *odd, int step)
{
    float window[taps];
    for (int i = 0; i < taps; i++)
        window[i] = i % 2 == 0 ? even[i / 2 * step] : odd[i / 2 * step];
    nadir_wavelet_bridge(window, taps);
    return nadir_wavelet_analyse(&wavelet, taps, window);
}

/* The window's even and odd samples each lie `step` apart. */
template <int taps>
__device__ inline NadirSubbands analyse(const NadirWavelet &wavelet, const float *even,
                                        const float *odd, int step)
{
    float window[taps];
    NADIR_UNROLL
    for (int i = 0; i < taps; i++)
        window[i] = i % 2 == 0 ? even[i / 2 * step] : odd[i / 2 * step];
    NadirSubbands sums = nadir_wavelet_analyse(&wavelet, taps, window);
    return nadir_is_gap(sums.low) ? analyse_gaps<taps>(wavelet, even, odd, step) : sums;
}

/* A block's coefficients. Between the two passes even and odd columns lie apart, half of the banks
 * from each other, so that neither pass has a conflict. */
constexpr int split_width = 64, split_height = 16, odd_columns = split_width + 16;

template <int taps> struct SplitMemory {
    static constexpr int width = 2 * split_width + taps - 2, height = 2 * split_height + taps - 2;
    float samples[height][width];
    float halves[2][split_height][2 * odd_columns];
};

template <int taps>
__global__ void __launch_bounds__(block_threads)
    split_kernel(NadirPlane input, Planes<NADIR_SUBBANDS> outputs, NadirWavelet wavelet)
{
    using Memory = SplitMemory<taps>;
    Memory &memory = *nadir_shared_memory<Memory>();
    NadirRect block =
        nadir_rect_cell(outputs.at[0].area, split_width, split_height, (int)blockIdx.x);
    NadirRect samples = nadir_wavelet_samples(block, taps);
    nadir_load_patch<Memory::width, Memory::height, Memory::width>(input, samples.x, samples.y,
                                                                   memory.samples[0]);
    __syncthreads();

    for (int item = nadir_thread_number(); item < block.height * Memory::width;
         item += block_threads) {
        int x = item % Memory::width, y = item / Memory::width;
        NadirSubbands sums = analyse<taps>(wavelet, &memory.samples[2 * y][x],
                                           &memory.samples[2 * y + 1][x], 2 * Memory::width);
        memory.halves[0][y][x % 2 * odd_columns + x / 2] = sums.low;
        memory.halves[1][y][x % 2 * odd_columns + x / 2] = sums.high;
    }
    __syncthreads();

    for (int item = nadir_thread_number(); item < block.height * split_width;
         item += block_threads) {
        int x = item % split_width, y = item / split_width;
        if (x >= block.width)
            continue;
        /* The subbands are laid out alike. */
        ptrdiff_t place = (block.y + y - outputs.at[0].area.y) * outputs.at[0].pitch +
                          (block.x + x - outputs.at[0].area.x) * (ptrdiff_t)sizeof(float);
        NADIR_UNROLL
        for (int half = 0; half < 2; half++) {
            const float *even = &memory.halves[half][y][x];
            NadirSubbands sums = analyse<taps>(wavelet, even, even + odd_columns, 1);
            *reinterpret_cast<float *>(outputs.at[2 * half].data + place) = sums.low;
            *reinterpret_cast<float *>(outputs.at[2 * half + 1].data + place) = sums.high;
        }
    }
}

constexpr int merge_side = 64; /* of a block's samples */

template <int taps> struct MergeMemory {
    static constexpr int side = merge_side / 2 + taps / 2 - 1;
    float halves[2][side][merge_side];
    float noise[NADIR_SUBBANDS][side][side];
};

struct Merging {
    NadirPlane subbands[NADIR_SUBBANDS]; /* the first has no data at the coarsest level */
    NadirPlane band;                     /* has data only at the finest level */
    float thresholds[NADIR_SUBBANDS], ceilings[NADIR_SUBBANDS];
};

/* Blocks begin on a quad, and so on a pair of samples. */
NADIR_INLINE NadirRect merge_cover(NadirRect area)
{
    return nadir_rect_between(area.x / quad_size * quad_size, area.y / 2 * 2,
                              nadir_rect_right(area), nadir_rect_bottom(area));
}

/* Coefficients beyond the planes give only to samples that nobody stores. */
template <int taps>
__device__ inline void load_noise(const Merging &merging, NadirRect block,
                                  MergeMemory<taps> &memory)
{
    constexpr int side = MergeMemory<taps>::side;
    NadirRect area = merging.subbands[NADIR_DETAIL_DIAGONAL].area;
    NADIR_UNROLL
    for (int first = 0; first < side * side; first += block_threads) {
        int item = nadir_min(first + nadir_thread_number(), side * side - 1);
        int x = nadir_min(nadir_max(block.x / 2 + item % side - area.x, 0), area.width - 1);
        int y = nadir_min(block.y / 2 + item / side - area.y, area.height - 1);
        NADIR_UNROLL
        for (int i = 0; i < NADIR_SUBBANDS; i++) {
            const NadirPlane &plane = merging.subbands[i];
            float value = i == NADIR_APPROXIMATION && plane.data == nullptr
                              ? 0
                              : reinterpret_cast<const float *>(plane.data + y * plane.pitch)[x];
            if (i != NADIR_APPROXIMATION)
                value = nadir_detail_noise(value, merging.thresholds[i], merging.ceilings[i]);
            if (first + nadir_thread_number() < side * side)
                memory.noise[i][item / side][item % side] = value;
        }
    }
}

__device__ inline void store_merged(const NadirPlane &band, const NadirPlane &output, int x, int y,
                                    Quad<float> noise)
{
    if (y < output.area.y || y >= nadir_rect_bottom(output.area))
        return;
    if (band.data != nullptr) {
        Quad<float> values = nadir_load_quad(band, x, y);
        for (int i = 0; i < quad_size; i++)
            noise.at[i] = values.at[i] - noise.at[i];
    }
    nadir_store_quad(output, x, y, noise);
}

template <int taps>
__global__ void __launch_bounds__(block_threads)
    merge_kernel(Merging merging, NadirPlane output, NadirWavelet wavelet)
{
    constexpr int pairs = merge_side / 2, quads = merge_side / quad_size;
    MergeMemory<taps> &memory = *nadir_shared_memory<MergeMemory<taps>>();
    NadirRect block =
        nadir_rect_cell(merge_cover(output.area), merge_side, merge_side, (int)blockIdx.x);
    load_noise(merging, block, memory);
    __syncthreads();

    for (int item = nadir_thread_number(); item < MergeMemory<taps>::side * pairs;
         item += block_threads) {
        int x = item % pairs, y = item / pairs;
        for (int half = 0; half < 2; half++) {
            NadirSamplePair sums = {0, 0};
            NADIR_UNROLL
            for (int i = 0; i < taps / 2; i++)
                nadir_wavelet_synthesise(&wavelet, taps, i, memory.noise[2 * half][y][x + i],
                                         memory.noise[2 * half + 1][y][x + i], &sums);
            *reinterpret_cast<float2 *>(&memory.halves[half][y][2 * x]) = {sums.even, sums.odd};
        }
    }
    __syncthreads();

    for (int item = nadir_thread_number(); item < pairs * quads; item += block_threads) {
        int x = item % quads * quad_size, y = item / quads;
        if (x >= block.width || 2 * y >= block.height)
            continue;
        NadirSamplePair sums[quad_size] = {};
        NADIR_UNROLL
        for (int i = 0; i < taps / 2; i++) {
            Quad<float> low = nadir_quad_at(&memory.halves[0][y + i][x]);
            Quad<float> high = nadir_quad_at(&memory.halves[1][y + i][x]);
            for (int j = 0; j < quad_size; j++)
                nadir_wavelet_synthesise(&wavelet, taps, i, low.at[j], high.at[j], &sums[j]);
        }
        store_merged(merging.band, output, block.x + x, block.y + 2 * y,
                     {{sums[0].even, sums[1].even, sums[2].even, sums[3].even}});
        store_merged(merging.band, output, block.x + x, block.y + 2 * y + 1,
                     {{sums[0].odd, sums[1].odd, sums[2].odd, sums[3].odd}});
    }
}

template <int taps> void launch_split(const NadirTask *task)
{
    static_assert(sizeof(SplitMemory<taps>) <= nadir_most_shared_bytes, "too long a wavelet");
    nadir_launch_shared(
        split_kernel<taps>, dim3(nadir_rect_count_cells(task->area, split_width, split_height)),
        nadir_block_threads(), sizeof(SplitMemory<taps>), task->inputs[0],
        nadir_planes<NADIR_SUBBANDS>(task->outputs), nadir_settings<NadirWavelet>(task));
}

template <int taps> void launch_merge(const NadirTask *task)
{
    static_assert(sizeof(MergeMemory<taps>) <= nadir_most_shared_bytes, "too long a wavelet");
    const NadirMerge &settings = nadir_settings<NadirMerge>(task);
    Merging merging = {};
    if (settings.has_coarser)
        merging.subbands[NADIR_APPROXIMATION] = task->inputs[0];
    if (settings.level == 0)
        merging.band = task->inputs[task->input_count - 1];
    for (int i = 1; i < NADIR_SUBBANDS; i++) {
        merging.subbands[i] = task->inputs[settings.has_coarser + i - 1];
        merging.thresholds[i] = nadir_merge_threshold(task, i - 1);
        merging.ceilings[i] = settings.is_hard ? 0 : merging.thresholds[i];
    }
    nadir_launch_shared(
        merge_kernel<taps>,
        dim3(nadir_rect_count_cells(merge_cover(task->area), merge_side, merge_side)),
        nadir_block_threads(), sizeof(MergeMemory<taps>), merging, task->outputs[0],
        settings.wavelet);
}

void split(const NadirTask *task)
{
#define SPLIT(taps)                                                                                \
    case taps:                                                                                     \
        return launch_split<taps>(task);
    switch (nadir_settings<NadirWavelet>(task).taps) {
        NADIR_EACH_TAP_COUNT(SPLIT)
    }
}

void merge(const NadirTask *task)
{
#define MERGE(taps)                                                                                \
    case taps:                                                                                     \
        return launch_merge<taps>(task);
    switch (nadir_settings<NadirMerge>(task).wavelet.taps) {
        NADIR_EACH_TAP_COUNT(MERGE)
    }
}
} // namespace

NADIR_KERNELS(denoise, {"wavelet-split", split}, {"wavelet-merge", merge});
