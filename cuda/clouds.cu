#include "methods/clouds/acca-maths.h"
#include "methods/clouds/fmask-maths.h"
#include "methods/clouds/shadow-maths.h"
#include "windows.cuh"

namespace
{
struct Acca2000 {
    NadirAccaThresholds thresholds;

    __device__ uint8_t operator()(const float *v) const
    {
        return nadir_acca_2000(&thresholds, {v[0], v[1], v[2], v[3], v[4]});
    }
};

struct Merge {
    bool uses_codes;

    __device__ uint8_t operator()(const float *codes) const
    {
        return nadir_clouds_merge(uses_codes, codes[0], codes[1]);
    }
};

struct Quality {
    NadirQualityLayout layout;

    __device__ uint8_t operator()(const float *words) const
    {
        return nadir_quality_code(&layout, words[0]);
    }
};

struct AccaKey {
    NadirAccaPassOneThresholds thresholds;

    __device__ uint16_t operator()(const float *v) const
    {
        return nadir_acca_key(&thresholds, {v[0], v[1], v[2], v[3], v[4]});
    }
};

struct AccaCode {
    NadirAccaDecision decision;

    __device__ uint8_t operator()(const float *keys) const
    {
        return nadir_acca_code(decision, (int)keys[0]);
    }
};

struct AccaFill {
    uint8_t needed;

    __device__ uint8_t operator()(const uint8_t *window) const
    {
        return nadir_acca_fill(needed, window);
    }
};

struct FmaskPassOneKey {
    NadirFmaskThresholds thresholds;

    __device__ uint16_t operator()(const float *v) const
    {
        return (uint16_t)nadir_fmask_pass_one_key(&thresholds,
                                                  {v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7]});
    }
};

struct FmaskKey {
    NadirFmaskThresholds thresholds;
    NadirFmaskStatistics statistics;

    __device__ uint16_t operator()(const float *v) const
    {
        return (uint16_t)nadir_fmask_key(&thresholds, statistics,
                                         {v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7]});
    }
};

struct Candidate {
    NadirFmaskLevels levels;

    __device__ uint8_t operator()(const float *keys) const
    {
        return nadir_fmask_candidate(levels, (int)keys[0]);
    }
};

struct MarkCore {
    __device__ uint8_t operator()(const uint8_t *window) const
    {
        return nadir_fmask_mark_core(window);
    }
};

struct RoundEdges {
    __device__ uint8_t operator()(const uint8_t *window) const
    {
        return nadir_fmask_round_edges(window);
    }
};

struct Light {
    NadirGroundLight usual;

    __device__ uint8_t operator()(const float *v) const
    {
        return (uint8_t)nadir_light_level(usual, v[0], v[1], v[2]);
    }
};

struct Copy {
    __device__ uint8_t operator()(const float *flags) const
    {
        return (uint8_t)flags[0];
    }
};

struct DropSmall {
    uint8_t needed;

    __device__ uint8_t operator()(const uint8_t *window) const
    {
        return nadir_fmask_drop_small(needed, window);
    }
};

/* One block of threads counts one kind of key, in one block of pixels. */
__global__ void count_kernel(NadirPlane keys, int block_size, int key_count, uint64_t *counters)
{
    constexpr int thread_count = threads_across * threads_down;
    __shared__ unsigned counts[NADIR_BINS];
    int thread = (int)(threadIdx.y * threads_across + threadIdx.x);
    for (int bin = thread; bin < NADIR_BINS; bin += thread_count)
        counts[bin] = 0;
    __syncthreads();

    int first = (int)blockIdx.y * NADIR_BINS;
    int bins = nadir_min(key_count - first, NADIR_BINS);
    NadirRect block = nadir_rect_cell(keys.area, block_size, block_size, (int)blockIdx.x);
    for (int y = block.y + (int)threadIdx.y; y < nadir_rect_bottom(block); y += threads_down) {
        for (int x = block.x + (int)threadIdx.x * quad_size; x < nadir_rect_right(block);
             x += threads_across * quad_size) {
            Quad<float> values = nadir_load_quad(keys, x, y);
            for (int i = 0; i < quad_size; i++) {
                int bin = (int)values.at[i] - first;
                if (x + i < nadir_rect_right(block) && bin >= 0 && bin < bins)
                    atomicAdd(&counts[bin], 1U);
            }
        }
    }
    __syncthreads();
    for (int bin = thread; bin < bins; bin += thread_count)
        nadir_count(&counters[first + bin], counts[bin]);
}

/* Marks the pixels that have cloud within the radius above or below them. */
__global__ void near_kernel(NadirPlane codes, int radius, NadirPlane near)
{
    int x, y;
    if (!nadir_thread_pixel(near.area, quad_size, x, y))
        return;
    Quad<uint8_t> found = {};
    for (int row = y - radius; row <= y + radius; row++) {
        Quad<float> values = nadir_load_quad(codes, x, row);
        for (int i = 0; i < quad_size; i++)
            found.at[i] |= nadir_is_cloud(values.at[i]);
    }
    nadir_store_quad(near, x, y, found);
}

__global__ void buffer_kernel(NadirPlane codes, NadirPlane near, int radius, NadirPlane output)
{
    int x, y;
    if (!nadir_thread_pixel(output.area, quad_size, x, y))
        return;
    Quad<uint8_t> found = {};
    int end = nadir_min(x + quad_size + radius, nadir_rect_right(near.area));
    for (int column = nadir_max(x - radius, near.area.x); column < end; column++) {
        bool is_near = *static_cast<const uint8_t *>(nadir_plane_at(&near, column, y)) != 0;
        for (int i = 0; i < quad_size; i++)
            found.at[i] |= is_near && column >= x + i - radius && column <= x + i + radius;
    }
    for (int i = 0; i < quad_size; i++)
        found.at[i] = nadir_cloud_over(
            *static_cast<const uint8_t *>(nadir_sample_address(codes, x + i, y)), found.at[i] != 0);
    nadir_store_quad(output, x, y, found);
}

__global__ void threshold_kernel(const NadirPlane *bands, const NadirBandTest *tests,
                                 int band_count, NadirPlane output)
{
    int x, y;
    if (!nadir_thread_pixel(output.area, quad_size, x, y))
        return;
    Quad<uint8_t> codes;
    for (uint8_t &code : codes.at)
        code = NADIR_WARM_CLOUD;
    for (int band = 0; band < band_count; band++) {
        Quad<float> values = nadir_load_quad(bands[band], x, y);
        for (int i = 0; i < quad_size; i++)
            codes.at[i] = nadir_cloud_threshold(tests[band], values.at[i], codes.at[i]);
    }
    nadir_store_quad(output, x, y, codes);
}

__global__ void ground_keys_kernel(Planes<3> inputs, NadirPlane output)
{
    int x, y;
    if (!nadir_thread_pixel(output.area, quad_size, x, y))
        return;
    Quad<float> codes = nadir_load_quad(inputs.at[0], x, y);
    Quad<float> nir = nadir_load_quad(inputs.at[1], x, y);
    Quad<float> swir = nadir_load_quad(inputs.at[2], x, y);
    Quad<uint16_t> keys;
    for (int i = 0; i < quad_size; i++)
        keys.at[i] = nadir_ground_key(x + i + y, codes.at[i], nir.at[i], swir.at[i]);
    nadir_store_quad(output, x, y, keys);
}

/* `words` begin with the output's first row. */
__global__ void shadows_kernel(Planes<2> inputs, const uint64_t *words, int pitch,
                               int dark_threshold, NadirPlane output)
{
    int x, y;
    if (!nadir_thread_pixel(output.area, quad_size, x, y))
        return;
    Quad<float> codes = nadir_load_quad(inputs.at[0], x, y);
    Quad<float> levels = nadir_load_quad(inputs.at[1], x, y);
    const uint64_t *row = words + (ptrdiff_t)(y - output.area.y) * pitch;
    Quad<uint8_t> shaded;
    for (int i = 0; i < quad_size; i++) {
        const uint64_t word = row[nadir_min((x + i) / 64, pitch - 1)];
        shaded.at[i] = nadir_shade(
            (uint8_t)(nadir_is_missing(codes.at[i]) ? NADIR_NO_CLASS : (int)codes.at[i]),
            levels.at[i] < (float)dark_threshold, (word >> (x + i) % 64 & 1) != 0);
    }
    nadir_store_quad(output, x, y, shaded);
}

void light(const NadirTask *task)
{
    nadir_map<3>(task, Light{*static_cast<const NadirGroundLight *>(task->analysis)});
}

void shadows(const NadirTask *task)
{
    const auto *footprints = static_cast<const NadirFootprints *>(task->analysis);
    const uint64_t *words = nadir_to_device(task, nadir_footprints_row(footprints, task->area.y),
                                            (size_t)footprints->pitch * task->area.height);
    nadir_launch(shadows_kernel, nadir_blocks_for(task->area, quad_size), nadir_block_threads(),
                 nadir_planes<2>(task->inputs), words, footprints->pitch, nadir_settings<int>(task),
                 task->outputs[0]);
}

void acca_2000(const NadirTask *task)
{
    nadir_map<NADIR_LAND_BANDS>(task, Acca2000{nadir_settings<NadirAccaThresholds>(task)});
}

void threshold(const NadirTask *task)
{
    int count = task->input_count;
    const auto *bands = nadir_to_device(task, task->inputs, count);
    const auto *tests = nadir_to_device(task, &nadir_settings<NadirBandTest>(task), count);
    nadir_launch(threshold_kernel, nadir_blocks_for(task->area, quad_size), nadir_block_threads(),
                 bands, tests, count, task->outputs[0]);
}

void merge(const NadirTask *task)
{
    nadir_map<2>(task, Merge{nadir_settings<int>(task) != 0});
}

void quality(const NadirTask *task)
{
    nadir_map<1>(task, Quality{nadir_settings<NadirQualityLayout>(task)});
}

void count_keys_in(const NadirTask *task, const NadirPlane &keys, int key_count)
{
    int side = 512;
    dim3 blocks(nadir_rect_count_cells(task->area, side, side),
                nadir_divide_up(key_count, NADIR_BINS));
    nadir_launch(count_kernel, blocks, nadir_block_threads(), keys, side, key_count,
                 task->counters);
}

void count_keys(const NadirTask *task)
{
    count_keys_in(task, task->inputs[0], nadir_settings<int>(task));
}

NadirPlane scratch_keys(const NadirTask *task)
{
    NadirPlane keys = nadir_keys_plane(task->area);
    keys.data = nadir_scratch<char>(task, keys.pitch * keys.area.height);
    return keys;
}

void ground_survey(const NadirTask *task)
{
    NadirPlane keys = scratch_keys(task);
    nadir_launch(ground_keys_kernel, nadir_blocks_for(task->area, quad_size), nadir_block_threads(),
                 nadir_planes<3>(task->inputs), keys);
    count_keys_in(task, keys, NADIR_GROUND_KEYS);
}

void acca_keys(const NadirTask *task)
{
    nadir_map<NADIR_LAND_BANDS>(task, AccaKey{nadir_settings<NadirAccaPassOneThresholds>(task)});
}

void acca_codes(const NadirTask *task)
{
    nadir_map_windows<1, NADIR_CLEAR>(task, AccaCode{nadir_acca_decision(task->analysis)},
                                      AccaFill{nadir_settings<uint8_t>(task)});
}

void fmask_pass_one(const NadirTask *task)
{
    NadirPlane keys = scratch_keys(task);
    NadirTask keying = *task;
    keying.outputs = &keys;
    nadir_map<NADIR_FMASK_BANDS>(&keying,
                                 FmaskPassOneKey{nadir_settings<NadirFmaskThresholds>(task)});
    count_keys_in(task, keys, NADIR_PASS_ONE_KEYS);
}

void fmask_keys(const NadirTask *task)
{
    const auto *statistics = static_cast<const NadirFmaskStatistics *>(task->analysis);
    nadir_map<NADIR_FMASK_BANDS>(task,
                                 FmaskKey{nadir_settings<NadirFmaskThresholds>(task), *statistics});
}

void fmask_cores(const NadirTask *task)
{
    const auto *clear = static_cast<const NadirFmaskLevels *>(task->analysis);
    const auto &choice = nadir_settings<NadirFmaskSettings>(task);
    Candidate candidate{nadir_fmask_raise(*clear, choice.threshold)};
    if (!clear->has_kelvin && !choice.is_coarse)
        nadir_map_windows<1, NADIR_CLEAR>(task, candidate, RoundEdges{});
    else
        nadir_map_windows<1, NADIR_CLEAR>(task, candidate, MarkCore{});
}

void fmask_codes(const NadirTask *task)
{
    nadir_map_windows<1, NADIR_CLEAR>(task, Copy{}, DropSmall{nadir_settings<uint8_t>(task)});
}

void buffer(const NadirTask *task)
{
    int radius = nadir_settings<int>(task);
    NadirPlane codes = task->inputs[0];
    NadirPlane near = codes;
    near.area.y = task->area.y;
    near.area.height = task->area.height;
    near.pitch = (ptrdiff_t)nadir_divide_up(near.area.width, quad_size) * quad_size;
    near.data = nadir_scratch<char>(task, near.pitch * near.area.height);
    nadir_launch(near_kernel, nadir_blocks_for(near.area, quad_size), nadir_block_threads(), codes,
                 radius, near);
    nadir_launch(buffer_kernel, nadir_blocks_for(task->area, quad_size), nadir_block_threads(),
                 codes, near, radius, task->outputs[0]);
}
} // namespace

NADIR_KERNELS(clouds, {"clouds-ground-survey", ground_survey}, {"clouds-light", light},
              {"clouds-shadows", shadows}, {"clouds-acca-2000", acca_2000},
              {"clouds-threshold", threshold}, {"clouds-merge", merge}, {"clouds-quality", quality},
              {"clouds-count-keys", count_keys}, {"clouds-acca-keys", acca_keys},
              {"clouds-acca-codes", acca_codes}, {"clouds-fmask-survey", fmask_pass_one},
              {"clouds-fmask-keys", fmask_keys}, {"clouds-fmask-cores", fmask_cores},
              {"clouds-fmask-codes", fmask_codes}, {"clouds-buffer", buffer});
