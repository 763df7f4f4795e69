#include "engine/task.h"
#include "methods/classes/proximity-maths.h"

NADIR_INLINE void compute(bool is_buffer, const NadirTask *task)
{
    const NadirDistanceJob job = {.targets = nadir_targets_view(task->analysis, task->analysis),
                                  .settings = *(const NadirDistanceSettings *)task->settings,
                                  .map = *task->inputs,
                                  .output = *task->outputs,
                                  .area = task->area};
    const int end = nadir_divide_up(nadir_rect_bottom(job.area), NADIR_DISTANCE_BAND);
    for (int band = job.area.y / NADIR_DISTANCE_BAND; band < end; band++) {
        for (int x = job.area.x; x < nadir_rect_right(job.area); x++) {
            if (job.targets.head.is_uniform)
                nadir_distance_column(is_buffer, true, &job, x, band);
            else
                nadir_distance_column(is_buffer, false, &job, x, band);
        }
    }
}

static void distance(const NadirTask *task)
{
    compute(false, task);
}

static void buffer(const NadirTask *task)
{
    compute(true, task);
}

NADIR_KERNELS(proximity, {"distance", distance}, {"buffer", buffer});
