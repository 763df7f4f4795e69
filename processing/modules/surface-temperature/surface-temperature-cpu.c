#include "modules/surface-temperature/surface-temperature-maths.h"
#include "raster/operations/row.h"

static void surface_span(const NadirTask *task, const NadirSpan *span)
{
    const NadirLstSettings settings = *(const NadirLstSettings *)task->settings;
    const NadirSpan in = *span;
    const float *radiances = in.inputs[NADIR_LST_THERMAL];
    const float *emissivities = in.inputs[NADIR_LST_EMISSIVITY];
    _Alignas(64) float converted[NADIR_SPAN] = {0};
    _Alignas(64) float estimated[NADIR_SPAN] = {0};
    if (settings.input_is_kelvin) {
        for (int i = 0; i < in.count; i++)
            converted[i] = nadir_radiance_of_kelvin(settings, radiances[i]);
        radiances = converted;
    }
    if (settings.uses_ndvi) {
        for (int i = 0; i < in.count; i++)
            estimated[i] = nadir_emissivity(emissivities[i], in.inputs[NADIR_LST_NIR][i]);
        emissivities = estimated;
    }
    float *restrict output = in.output;
#pragma GCC ivdep
    for (int i = 0; i < in.count; i++)
        output[i] =
            nadir_surface_kelvin(settings, radiances[i], in.inputs[NADIR_LST_TRANSMITTANCE][i],
                                 in.inputs[NADIR_LST_UPWELLING][i],
                                 in.inputs[NADIR_LST_DOWNWELLING][i], emissivities[i]);
}

static void surface_temperature(const NadirTask *task)
{
    nadir_map_spans(task, surface_span);
}

NADIR_KERNELS(surface_temperature, {"surface-temperature", surface_temperature});
