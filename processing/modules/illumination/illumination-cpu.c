#include "modules/illumination/illumination-maths.h"
#include "raster/operations/row.h"

static void illumination_span(const NadirTask *task, const NadirSpan *span)
{
    const float flat_cosine = *(const float *)task->settings;
    const float c = nadir_illumination_c(task->analysis);
    const float *values = span->inputs[0];
    const float *cosines = span->inputs[1];
    float *restrict output = span->output;
    for (int i = 0, count = span->count; i < count; i++)
        output[i] = nadir_illuminate(flat_cosine, c, values[i], cosines[i]);
}

static void illumination(const NadirTask *task)
{
    nadir_map_spans(task, illumination_span);
}

NADIR_KERNELS(illumination, {"illumination", illumination});
