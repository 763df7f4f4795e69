#include "methods/clouds/windows.h"
#include "modules/terrain/terrain-maths.h"

NADIR_INLINE void classify(const NadirTask *task, const NadirSpan *span, bool with_acca)
{
    const NadirTerrainThresholds thresholds = *(const NadirTerrainThresholds *)task->settings;
    const NadirSpan in = *span;

    /* Written straight to bytes, the compiler would narrow the result of every comparison. */
    _Alignas(64) int codes[NADIR_SPAN];
#pragma GCC ivdep
    for (int i = 0; i < in.count; i++) {
        NadirLandPixel pixel = nadir_land_pixel(in.inputs, i);
        codes[i] = with_acca ? nadir_terrain_with_acca(&thresholds, pixel)
                             : nadir_terrain_with_clouds(&thresholds, pixel, in.inputs[5][i]);
    }
    uint8_t *restrict output = in.output;
    for (int i = 0; i < in.count; i++)
        output[i] = (uint8_t)codes[i];
}

static void acca_span(const NadirTask *task, const NadirSpan *span)
{
    classify(task, span, true);
}

static void clouds_span(const NadirTask *task, const NadirSpan *span)
{
    classify(task, span, false);
}

NADIR_INLINE uint8_t majority(uint8_t setting, const uint8_t window[9])
{
    return nadir_majority(window);
}

NADIR_INLINE uint8_t median(uint8_t setting, const uint8_t window[9])
{
    return nadir_median(window);
}

static void terrain(const NadirTask *task)
{
    int smoothing = ((const NadirTerrainThresholds *)task->settings)->smoothing;
    NadirSpanFunc classes = task->input_count == NADIR_LAND_BANDS ? acca_span : clouds_span;
    if (task->input_count == 1)
        classes = NULL;
    if (smoothing == NADIR_SMOOTH_MAJORITY)
        nadir_map_windows(task, classes, NADIR_MIRRORED, majority, 0);
    else if (smoothing == NADIR_SMOOTH_MEDIAN)
        nadir_map_windows(task, classes, NADIR_MIRRORED, median, 0);
    else
        nadir_map_spans(task, classes);
}

NADIR_KERNELS(terrain, {"terrain", terrain});
