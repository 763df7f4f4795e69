#include "modules/clouds/clouds-maths.h"
#include "pixels.cuh"

namespace
{
struct Acca {
    NadirAccaLimits limits;

    __device__ uint8_t operator()(const float *v) const
    {
        return nadir_acca_2000(&limits, {v[0], v[1], v[2], v[3], v[4]});
    }
};

struct Merge {
    bool uses_codes;

    __device__ uint8_t operator()(const float *codes) const
    {
        return nadir_clouds_merge(uses_codes, codes[0], codes[1]);
    }
};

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

void acca(const NadirTask *task)
{
    nadir_map<NADIR_LAND_BANDS>(task, Acca{nadir_settings<NadirAccaLimits>(task)});
}

void threshold(const NadirTask *task)
{
    int count = task->input_count;
    const auto *bands = nadir_to_device(task, task->inputs, count);
    const auto *tests = nadir_to_device(task, &nadir_settings<NadirBandTest>(task), count);
    if (bands != nullptr && tests != nullptr)
        nadir_launch(threshold_kernel, nadir_blocks_for(task->area, quad_size),
                     nadir_block_threads(), bands, tests, count, task->outputs[0]);
}

void merge(const NadirTask *task)
{
    nadir_map<2>(task, Merge{nadir_settings<int>(task) != 0});
}
} // namespace

NADIR_KERNELS(clouds, {"clouds-acca-2000", acca}, {"clouds-threshold", threshold},
              {"clouds-merge", merge});
