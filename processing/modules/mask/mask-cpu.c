#include "modules/mask/mask-maths.h"
#include "raster/operations/row.h"

static void kept_span(const NadirTask *task, const NadirSpan *span)
{
    const int removed = *(const int *)task->settings;
    const float *codes = span->inputs[0];
    uint8_t *restrict kept = span->output;
    for (int i = 0, count = span->count; i < count; i++)
        kept[i] = nadir_mask_keeps(removed, codes[i]);
}

static void find_kept(const NadirTask *task)
{
    nadir_map_spans(task, kept_span);
}

NADIR_KERNELS(mask, {"mask-kept", find_kept});
