#include "engine/task.h"
#include "raster/operations/tally-maths.h"

static void tally(const NadirTask *task)
{
    nadir_tally_add(task->partials, task->inputs);
}

NADIR_KERNELS(tally, {"tally", tally});
