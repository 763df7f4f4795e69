#include "methods/registration/correlation-cpu.h"

#include "methods/registration/match-maths.h"

static void tie_points(const NadirTask *task)
{
    const NadirTieGrid *grid = task->settings;
    size_t size = nadir_work_floats(grid) * sizeof(float);
    float *memory = task->scratch(task, size);
    void *correlator = nadir_correlator_new(task, grid);
    if (memory == NULL || correlator == NULL)
        return;

    /* Idle lanes would be slow on whatever denormal numbers lay there. */
    memset(memory, 0, size);
    const NadirMatchWorkspace work = nadir_work_new(grid, memory, correlator);
    NadirTiePoint *points = task->partials;
    for (int i = 0; i < grid->block_side * grid->block_side; i++)
        points[i] =
            nadir_match_point(grid, &work, &task->inputs[0], &task->inputs[1], task->area, i);
}

NADIR_KERNELS(match, {"tie-points", tie_points});
