#include "modules/lasso/lasso-maths.h"
#include "raster/operations/row.h"

static void lasso_span(const NadirTask *task, const NadirSpan *span)
{
    const NadirLasso *lasso = task->settings;
    const NadirSpan in = *span;
    int is_inside[NADIR_SPAN] = {0};
    for (int edge = 0; edge < lasso->count; edge++)
        for (int i = 0; i < in.count; i++)
            is_inside[i] ^=
                nadir_lasso_crosses(lasso->edges[edge], in.inputs[0][i], in.inputs[1][i]);
    uint8_t *restrict codes = in.output;
    for (int i = 0; i < in.count; i++)
        codes[i] = is_inside[i] ? 1 : NADIR_NO_CLASS;
}

static void lasso(const NadirTask *task)
{
    nadir_map_spans(task, lasso_span);
}

NADIR_KERNELS(lasso, {"lasso", lasso});
