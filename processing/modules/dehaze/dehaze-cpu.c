#include "modules/dehaze/dehaze-maths.h"
#include "raster/operations/row.h"

static void dehaze_span(const NadirTask *task, const NadirSpan *span)
{
    const float haze = nadir_haze(*(const double *)task->analysis);
    const float *values = span->inputs[0];
    float *restrict output = span->output;
    for (int i = 0, count = span->count; i < count; i++)
        output[i] = values[i] - haze;
}

static void dehaze(const NadirTask *task)
{
    nadir_map_spans(task, dehaze_span);
}

NADIR_KERNELS(dehaze, {"dehaze", dehaze});
