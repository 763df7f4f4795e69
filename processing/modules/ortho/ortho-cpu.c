#include "modules/ortho/ortho-maths.h"
#include "raster/operations/row.h"
#include "raster/resample/bounds-maths.h"

static void offsets_span(const NadirTask *task, const NadirSpan *span)
{
    const NadirHeightLevels levels = *(const NadirHeightLevels *)task->settings;
    const NadirSpan in = *span;
    float *restrict output = in.output;
#pragma GCC ivdep
    for (int i = 0; i < in.count; i++)
        output[i] = nadir_offset_at_height(levels, in.inputs[0][i], in.inputs[1][i],
                                           in.inputs[2][i], in.inputs[3][i]);
}

static void offsets(const NadirTask *task)
{
    nadir_map_spans(task, offsets_span);
}

static void bounds(const NadirTask *task)
{
    const NadirRect area = task->area;
    NadirOffsetRange range = nadir_offset_range_empty();
    for (int y = area.y; y < nadir_rect_bottom(area); y++) {
        const float *across = nadir_plane_at(&task->inputs[0], area.x, y);
        const float *down = nadir_plane_at(&task->inputs[1], area.x, y);
        for (int i = 0; i < area.width; i++)
            if (!(across[i] >= range.low[0] && across[i] <= range.high[0] &&
                  down[i] >= range.low[1] && down[i] <= range.high[1]))
                nadir_offset_range_add(&range, across[i], down[i]);
    }
    *(NadirOffsetRange *)task->partials = range;
}

NADIR_KERNELS(ortho, {"ortho-offsets", offsets}, {"ortho-bounds", bounds});
