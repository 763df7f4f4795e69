#include "modules/terrain/terrain-maths.h"
#include "operations/row.h"

NADIR_INLINE void classify(const NadirTask *task, const NadirSpan *span, bool with_acca)
{
    const NadirTerrainLimits limits = *(const NadirTerrainLimits *)task->settings;
    const NadirSpan in = *span;
    uint8_t *restrict codes = in.output;
#pragma GCC ivdep
    for (int i = 0; i < in.count; i++) {
        NadirLandPixel pixel = {in.inputs[0][i], in.inputs[1][i], in.inputs[2][i], in.inputs[3][i],
                                in.inputs[4][i]};
        codes[i] = with_acca ? nadir_terrain_with_acca(&limits, pixel)
                             : nadir_terrain_with_clouds(&limits, pixel, in.inputs[5][i]);
    }
}

static void acca_span(const NadirTask *task, const NadirSpan *span)
{
    classify(task, span, true);
}

static void clouds_span(const NadirTask *task, const NadirSpan *span)
{
    classify(task, span, false);
}

static void with_acca(const NadirTask *task)
{
    nadir_map_spans(task, acca_span);
}

static void with_clouds(const NadirTask *task)
{
    nadir_map_spans(task, clouds_span);
}

NADIR_INLINE void smooth_row(const uint8_t *above, const uint8_t *row, const uint8_t *below,
                             int count, uint8_t *restrict output, bool by_majority)
{
    for (int i = 0; i < count; i++) {
        const uint8_t window[9] = {above[i],   above[i + 1], above[i + 2], row[i],      row[i + 1],
                                   row[i + 2], below[i],     below[i + 1], below[i + 2]};
        output[i] = by_majority ? nadir_majority(window) : nadir_median(window);
    }
}

NADIR_INLINE void smooth(const NadirTask *task, bool by_majority)
{
    NadirRect area = task->area;
    int padded = area.width + 2;
    uint8_t *buffers = task->scratch(task, (size_t)3 * padded);
    for (int y = area.y; buffers != NULL && y < nadir_rect_bottom(area); y++) {
        const uint8_t *rows[3];
        for (int i = 0; i < 3; i++)
            rows[i] = nadir_row_classes(task->inputs, area.x - 1, y + i - 1, padded,
                                        buffers + (ptrdiff_t)i * padded);
        smooth_row(rows[0], rows[1], rows[2], area.width, nadir_plane_at(task->outputs, area.x, y),
                   by_majority);
    }
}

static void majority(const NadirTask *task)
{
    smooth(task, true);
}

static void median(const NadirTask *task)
{
    smooth(task, false);
}

NADIR_KERNELS(terrain, {"terrain-with-acca", with_acca}, {"terrain-with-clouds", with_clouds},
              {"terrain-majority", majority}, {"terrain-median", median});
