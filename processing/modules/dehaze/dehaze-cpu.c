#include "modules/dehaze/dehaze-maths.h"
#include "raster/operations/row.h"

static void flat_span(const NadirTask *task, const NadirSpan *span)
{
    const NadirPixelOptics optics = nadir_optics_of_task(task)->coefficients[0];
    const float *values = span->inputs[0];
    float *restrict output = span->output;
    for (int i = 0, count = span->count; i < count; i++)
        output[i] = nadir_surface_reflectance(optics, values[i]);
}

static void terrain_span(const NadirTask *task, const NadirSpan *span)
{
    const NadirOpticsByHeight band = *nadir_optics_of_task(task);
    const float *values = span->inputs[0];
    const float *heights = span->inputs[1];
    float *restrict output = span->output;
    for (int i = 0, count = span->count; i < count; i++)
        output[i] = nadir_surface_reflectance(nadir_optics_at_height(&band, heights[i]), values[i]);
}

static void dark_object_span(const NadirTask *task, const NadirSpan *span)
{
    const float haze = nadir_haze(*(const double *)task->analysis);
    const float *values = span->inputs[0];
    float *restrict output = span->output;
    for (int i = 0, count = span->count; i < count; i++)
        output[i] = values[i] - haze;
}

static void correct_flat(const NadirTask *task)
{
    nadir_map_spans(task, flat_span);
}

static void correct_terrain(const NadirTask *task)
{
    nadir_map_spans(task, terrain_span);
}

static void subtract_dark_object(const NadirTask *task)
{
    nadir_map_spans(task, dark_object_span);
}

NADIR_KERNELS(dehaze, {"dehaze", correct_flat}, {"dehaze-dem", correct_terrain},
              {"dark-object", subtract_dark_object});
