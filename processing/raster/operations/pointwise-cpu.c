#include "raster/operations/pointwise-maths.h"
#include "raster/operations/row.h"

static void resolve(const NadirTask *task)
{
    NadirRect area = task->area;
    for (int y = area.y; y < nadir_rect_bottom(area); y++)
        nadir_row_copy(task->inputs, area.x, y, area.width,
                       nadir_plane_at(task->outputs, area.x, y));
}

static void mask_span(const NadirTask *task, const NadirSpan *span)
{
    float *restrict output = span->output;
    for (int i = 0; i < span->count; i++)
        output[i] = nadir_mask_out(span->inputs[0][i], span->inputs[1][i]);
}

static void mask_out(const NadirTask *task)
{
    nadir_map_spans(task, mask_span);
}

NADIR_KERNELS(pointwise, {"resolve", resolve}, {"mask-out", mask_out});
