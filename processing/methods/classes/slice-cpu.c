#include "methods/classes/slice-maths.h"
#include "raster/operations/row.h"

static void slice_span(const NadirTask *task, const NadirSpan *span)
{
    const NadirSliceThresholds *thresholds = task->settings;
    const float *values = span->inputs[0];
    const int count = span->count;
    int codes[NADIR_SPAN];
    for (int i = 0; i < count; i++)
        codes[i] = nadir_is_missing(values[i]) ? NADIR_NO_CLASS : 1;
    for (int threshold = 0; threshold < thresholds->count; threshold++)
        for (int i = 0; i < count; i++)
            codes[i] += values[i] >= thresholds->at[threshold];
    for (int i = 0; i < count; i++)
        ((uint8_t *restrict)span->output)[i] = (uint8_t)codes[i];
}

static void slice(const NadirTask *task)
{
    nadir_map_spans(task, slice_span);
}

NADIR_KERNELS(slice, {"slice", slice});
