#include "methods/spectra/panel-cpu.h"
#include "methods/spectra/strongest-maths.h"

static void strongest(const NadirTask *task)
{
    const NadirScoreRanking ranking = *(const NadirScoreRanking *)task->settings;
    for (int index = 0; index < nadir_count_runs(task->area); index++) {
        const NadirRect run = nadir_run_at(task->area, index);
        _Alignas(64) float buffer[NADIR_PANEL], best[NADIR_PANEL] = {0};
        int winners[NADIR_PANEL] = {0};
        const float start = nextafterf(ranking.min_score, -INFINITY);
        for (int i = 0; i < run.width; i++)
            best[i] = start;
        for (int input = 0; input < task->input_count; input++) {
            const float *scores =
                nadir_row_values(&task->inputs[input], run.x, run.y, run.width, buffer);
            for (int i = 0; i < run.width; i++)
                nadir_update_best_score(ranking.sign * scores[i], input + 1, &best[i], &winners[i]);
        }
        uint8_t *restrict output = nadir_plane_at(task->outputs, run.x, run.y);
        for (int i = 0; i < run.width; i++)
            output[i] = (uint8_t)winners[i];
    }
}

NADIR_KERNELS(strongest, {"strongest", strongest});
