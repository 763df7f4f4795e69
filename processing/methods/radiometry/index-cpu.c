#include "methods/radiometry/index-maths.h"
#include "raster/operations/row.h"

/* The last band stands in for those that an index does not have. There it weighs nothing. */
NADIR_INLINE void compute_span(NadirIndexKind kind, const NadirTask *task, const NadirSpan *span)
{
    const NadirIndexFormula formula = *(const NadirIndexFormula *)task->settings;
    const int last = task->input_count - 1;
    const float *a = span->inputs[0];
    const float *b = span->inputs[1];
    const float *c = span->inputs[nadir_min(2, last)];
    const float *d = span->inputs[last];
    float *restrict output = span->output;
    for (int i = 0, count = span->count; i < count; i++)
        output[i] = nadir_index(kind, formula, a[i], b[i], c[i], d[i]);
}

static void index_span(const NadirTask *task, const NadirSpan *span)
{
    const NadirIndexFormula *formula = task->settings;
    if (formula->kind == NADIR_INDEX_SUMS)
        compute_span(NADIR_INDEX_SUMS, task, span);
    else if (formula->kind == NADIR_INDEX_MSAVI)
        compute_span(NADIR_INDEX_MSAVI, task, span);
    else
        compute_span(NADIR_INDEX_RATIO, task, span);
}

static void compute_index(const NadirTask *task)
{
    nadir_map_spans(task, index_span);
}

NADIR_KERNELS(index, {"index", compute_index});
