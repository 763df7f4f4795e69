#include "modules/denoise/denoise-maths.h"
#include "wavelet.cuh"

namespace
{
constexpr int smooth_width = 64;
constexpr int smooth_height = 16;

template <int taps> using Smoother = Analyser<taps, smooth_width, smooth_height, false>;

template <int taps>
__global__ void __launch_bounds__(block_threads)
    smooth_kernel(NadirPlane input, NadirPlane output, NadirWavelet wavelet)
{
    Smoother<taps> &analyser = *nadir_shared_memory<Smoother<taps>>();
    NadirRect block = nadir_rect_cell(output.area, smooth_width, smooth_height, (int)blockIdx.x);
    analyser.pass_down(input, wavelet, block.x, block.y);
    for (int item = nadir_thread_number(); item < block.height * smooth_width;
         item += block_threads) {
        int x = item % smooth_width;
        int y = item / smooth_width;
        if (x < block.width)
            *static_cast<float *>(nadir_plane_at(&output, block.x + x, block.y + y)) =
                analyser.across(wavelet, 0, x, y).low;
    }
}

/* A block's samples are as many as leave room for the halo of coefficients around them. Each stage
 * overwrites the one before the last. */
template <int taps> struct ShrinkMemory {
    static constexpr int width = taps <= 24 ? 64 : 32;
    static constexpr int height = taps <= 12 ? 64 : 32;
    static constexpr int columns = (width + taps) / 2 - 1;
    static constexpr int rows = (height + taps) / 2 - 1;
    using Stages = Analyser<taps, columns, rows, true>;
    using Noise = float[NADIR_SUBBANDS][rows][columns];
    using Halves = float[2][rows][width];

    Stages analyser;

    __device__ Noise &noise()
    {
        return reinterpret_cast<Noise &>(analyser.samples);
    }

    __device__ Halves &halves()
    {
        return reinterpret_cast<Halves &>(analyser.halves);
    }
};

struct ShrinkArguments {
    NadirPlane samples, coarser; /* the second has no data at the coarsest level */
    NadirThresholds thresholds;
    bool is_finest;
};

/* Blocks begin on a quad, and so on a pair of samples. */
NADIR_INLINE NadirRect shrink_cover(NadirRect area)
{
    return nadir_rect_between(area.x / quad_size * quad_size, area.y / 2 * 2,
                              nadir_rect_right(area), nadir_rect_bottom(area));
}

/* Coefficients beyond the plane give only to samples that nobody stores. */
__device__ inline float load_coarser(const NadirPlane &plane, int x, int y)
{
    if (plane.data == nullptr)
        return 0;
    x = nadir_min(nadir_max(x - plane.area.x, 0), plane.area.width - 1);
    y = nadir_min(y - plane.area.y, plane.area.height - 1);
    return reinterpret_cast<const float *>(plane.data + y * plane.pitch)[x];
}

template <int taps>
__device__ inline void find_noise(const ShrinkArguments &arguments, const NadirWavelet &wavelet,
                                  NadirRect block, ShrinkMemory<taps> &memory)
{
    using Memory = ShrinkMemory<taps>;
    const NadirThresholds &thresholds = arguments.thresholds;
    for (int item = nadir_thread_number(); item < Memory::rows * Memory::columns;
         item += block_threads) {
        int x = item % Memory::columns;
        int y = item / Memory::columns;
        NadirSubbands high = memory.analyser.across(wavelet, 1, x, y);
        const float details[NADIR_SUBBANDS] = {0, memory.analyser.across(wavelet, 0, x, y).high,
                                               high.low, high.high};
        memory.noise()[0][y][x] = load_coarser(arguments.coarser, block.x / 2 + x, block.y / 2 + y);
        NADIR_UNROLL
        for (int i = 1; i < NADIR_SUBBANDS; i++)
            memory.noise()[i][y][x] =
                nadir_detail_noise(details[i], thresholds.thresholds[i], thresholds.ceilings[i]);
    }
}

template <int taps>
__device__ inline void merge_across(const NadirWavelet &wavelet, ShrinkMemory<taps> &memory)
{
    constexpr int pairs = ShrinkMemory<taps>::width / 2;
    for (int item = nadir_thread_number(); item < ShrinkMemory<taps>::rows * pairs;
         item += block_threads) {
        int x = item % pairs;
        int y = item / pairs;
        NADIR_UNROLL
        for (int half = 0; half < 2; half++) {
            NadirSamplePair sums = {0, 0};
            NADIR_UNROLL
            for (int i = 0; i < taps / 2; i++)
                nadir_wavelet_synthesise(&wavelet, taps, i, memory.noise()[2 * half][y][x + i],
                                         memory.noise()[2 * half + 1][y][x + i], &sums);
            *reinterpret_cast<float2 *>(&memory.halves()[half][y][2 * x]) = {sums.even, sums.odd};
        }
    }
}

__device__ inline void store_merged(const ShrinkArguments &arguments, const NadirPlane &output,
                                    int x, int y, Quad<float> noise)
{
    if (y < output.area.y || y >= nadir_rect_bottom(output.area))
        return;
    if (arguments.is_finest) {
        Quad<float> values = nadir_load_quad(arguments.samples, x, y);
        for (int i = 0; i < quad_size; i++)
            noise.at[i] = values.at[i] - noise.at[i];
    }
    nadir_store_quad(output, x, y, noise);
}

template <int taps>
__global__ void __launch_bounds__(block_threads)
    shrink_kernel(ShrinkArguments arguments, NadirPlane output, NadirWavelet wavelet)
{
    using Memory = ShrinkMemory<taps>;
    constexpr int quads = Memory::width / quad_size;
    Memory &memory = *nadir_shared_memory<Memory>();
    NadirRect block =
        nadir_rect_cell(shrink_cover(output.area), Memory::width, Memory::height, (int)blockIdx.x);
    memory.analyser.pass_down(arguments.samples, wavelet, block.x / 2, block.y / 2);
    find_noise(arguments, wavelet, block, memory);
    __syncthreads();
    merge_across(wavelet, memory);
    __syncthreads();

    for (int item = nadir_thread_number(); item < Memory::height / 2 * quads;
         item += block_threads) {
        int x = item % quads * quad_size;
        int y = item / quads;
        if (x >= block.width || 2 * y >= block.height)
            continue;
        NadirSamplePair sums[quad_size] = {};
        NADIR_UNROLL
        for (int i = 0; i < taps / 2; i++) {
            Quad<float> low = nadir_quad_at(&memory.halves()[0][y + i][x]);
            Quad<float> high = nadir_quad_at(&memory.halves()[1][y + i][x]);
            for (int j = 0; j < quad_size; j++)
                nadir_wavelet_synthesise(&wavelet, taps, i, low.at[j], high.at[j], &sums[j]);
        }
        store_merged(arguments, output, block.x + x, block.y + 2 * y,
                     {{sums[0].even, sums[1].even, sums[2].even, sums[3].even}});
        store_merged(arguments, output, block.x + x, block.y + 2 * y + 1,
                     {{sums[0].odd, sums[1].odd, sums[2].odd, sums[3].odd}});
    }
}

void smooth(const NadirTask *task)
{
    const NadirWavelet &wavelet = nadir_settings<NadirWavelet>(task);
    nadir_with_taps(wavelet, [&](auto taps) {
        static_assert(sizeof(Smoother<taps>) <= nadir_max_shared_bytes, "too long a wavelet");
        nadir_launch_shared(smooth_kernel<taps>,
                            dim3(nadir_rect_count_cells(task->area, smooth_width, smooth_height)),
                            nadir_block_threads(), sizeof(Smoother<taps>), task->inputs[0],
                            task->outputs[0], wavelet);
    });
}

void shrink(const NadirTask *task)
{
    const NadirShrinkage &settings = nadir_settings<NadirShrinkage>(task);
    ShrinkArguments arguments = {task->inputs[0],
                                 task->input_count > 1 ? task->inputs[1] : NadirPlane{},
                                 nadir_thresholds_of(task), settings.level == 0};
    nadir_with_taps(settings.wavelet, [&](auto taps) {
        using Memory = ShrinkMemory<taps>;
        static_assert(sizeof(Memory) <= nadir_max_shared_bytes, "too long a wavelet");
        nadir_launch_shared(
            shrink_kernel<taps>,
            dim3(nadir_rect_count_cells(shrink_cover(task->area), Memory::width, Memory::height)),
            nadir_block_threads(), sizeof(Memory), arguments, task->outputs[0], settings.wavelet);
    });
}
} // namespace

NADIR_KERNELS(denoise, {"wavelet-smooth", smooth}, {"wavelet-shrink", shrink});
