#include "modules/mnf/mnf-maths.h"
#include "raster/operations/row.h"

static void pair_span(const NadirTask *task, const NadirSpan *span)
{
    const int are_energies = *(const int *)task->settings;
    float *restrict output = span->output;
    for (int i = 0, count = span->count; i < count; i++)
        output[i] = nadir_pair_neighbours(are_energies, span->inputs[0][i], span->inputs[1][i]);
}

static void pair(const NadirTask *task)
{
    nadir_map_spans(task, pair_span);
}

NADIR_KERNELS(mnf, {"pair-neighbours", pair});
