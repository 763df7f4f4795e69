#include "methods/radiometry/index-maths.h"
#include "raster/operations/row.h"

static void index_span(const NadirTask *task, const NadirSpan *span)
{
    const NadirIndexFormula formula = *(const NadirIndexFormula *)task->settings;
    const float *a = span->inputs[0];
    const float *b = span->inputs[1];
    const float *c = span->inputs[task->input_count - 1]; /* weighs nothing if it is b again */
    float *restrict output = span->output;
    for (int i = 0, count = span->count; i < count; i++)
        output[i] = nadir_index(formula, a[i], b[i], c[i]);
}

static void compute_index(const NadirTask *task)
{
    nadir_map_spans(task, index_span);
}

NADIR_KERNELS(index, {"index", compute_index});
