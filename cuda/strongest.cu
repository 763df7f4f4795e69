#include "methods/spectra/strongest-maths.h"
#include "pixels.cuh"

namespace
{
__global__ void strongest_kernel(const NadirPlane *inputs, int count, float sign, float start,
                                 NadirRect area, NadirPlane output)
{
    int x, y;
    if (!nadir_thread_pixel(area, quad_size, x, y))
        return;
    Quad<float> best = {{start, start, start, start}};
    int winners[quad_size] = {};
    for (int input = 0; input < count; input++) {
        const Quad<float> scores = nadir_load_quad(inputs[input], x, y);
        for (int i = 0; i < quad_size; i++)
            nadir_update_best_score(sign * scores.at[i], input + 1, &best.at[i], &winners[i]);
    }
    Quad<uint8_t> classes;
    for (int i = 0; i < quad_size; i++)
        classes.at[i] = (uint8_t)winners[i];
    nadir_store_quad(output, x, y, classes);
}

void strongest(const NadirTask *task)
{
    const auto ranking = nadir_settings<NadirScoreRanking>(task);
    nadir_launch(strongest_kernel, nadir_blocks_for(task->area, quad_size), nadir_block_threads(),
                 nadir_to_device(task, task->inputs, task->input_count), task->input_count,
                 ranking.sign, nextafterf(ranking.min_score, -INFINITY), task->area,
                 task->outputs[0]);
}
} // namespace

NADIR_KERNELS(strongest, {"strongest", strongest});
