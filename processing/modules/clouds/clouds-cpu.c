#include "modules/clouds/clouds-maths.h"
#include "operations/row.h"

static void acca_span(const NadirTask *task, const NadirSpan *span)
{
    const NadirAccaLimits limits = *(const NadirAccaLimits *)task->settings;
    const NadirSpan in = *span;
    uint8_t *restrict codes = in.output;
#pragma GCC ivdep
    for (int i = 0; i < in.count; i++) {
        NadirLandPixel pixel = {in.inputs[0][i], in.inputs[1][i], in.inputs[2][i], in.inputs[3][i],
                                in.inputs[4][i]};
        codes[i] = nadir_acca_2000(&limits, pixel);
    }
}

static void acca(const NadirTask *task)
{
    nadir_map_spans(task, acca_span);
}

static void test_band(NadirBandTest test, const float *restrict values, int count,
                      uint8_t *restrict codes)
{
    for (int i = 0; i < count; i++)
        codes[i] = nadir_cloud_threshold(test, values[i], codes[i]);
}

static void threshold(const NadirTask *task)
{
    const NadirBandTest *tests = task->settings;
    NadirRect area = task->area;
    float *buffer = task->scratch(task, area.width * sizeof(float));
    for (int y = area.y; buffer != NULL && y < nadir_rect_bottom(area); y++) {
        uint8_t *codes = nadir_plane_at(task->outputs, area.x, y);
        memset(codes, NADIR_WARM_CLOUD, area.width);
        for (int band = 0; band < task->input_count; band++)
            test_band(tests[band],
                      nadir_row_values(&task->inputs[band], area.x, y, area.width, buffer),
                      area.width, codes);
    }
}

static void merge_span(const NadirTask *task, const NadirSpan *span)
{
    const bool uses_codes = *(const int *)task->settings;
    const float *found = span->inputs[0], *existing = span->inputs[1];
    uint8_t *restrict codes = span->output;
    for (int i = 0, count = span->count; i < count; i++)
        codes[i] = nadir_clouds_merge(uses_codes, found[i], existing[i]);
}

static void merge(const NadirTask *task)
{
    nadir_map_spans(task, merge_span);
}

NADIR_KERNELS(clouds, {"clouds-acca-2000", acca}, {"clouds-threshold", threshold},
              {"clouds-merge", merge});
