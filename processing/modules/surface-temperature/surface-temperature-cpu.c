#include "modules/surface-temperature/surface-temperature-maths.h"
#include "raster/operations/row.h"

static void surface_span(const NadirTask *task, const NadirSpan *span)
{
    const NadirHeat heat = *(const NadirHeat *)task->settings;
    const NadirSpan in = *span;
    const float *radiances = in.inputs[NADIR_HEAT_SEEN],
                *emissivities = in.inputs[NADIR_HEAT_EMISSIVITY];
    _Alignas(64) float converted[NADIR_SPAN] = {0}, estimated[NADIR_SPAN] = {0};
    if (heat.sees_kelvin) {
        for (int i = 0; i < in.count; i++)
            converted[i] = nadir_radiance_of_kelvin(heat, radiances[i]);
        radiances = converted;
    }
    if (heat.uses_ndvi) {
        for (int i = 0; i < in.count; i++)
            estimated[i] = nadir_emissivity(emissivities[i], in.inputs[NADIR_HEAT_NIR][i]);
        emissivities = estimated;
    }
    float *restrict output = in.output;
#pragma GCC ivdep
    for (int i = 0; i < in.count; i++)
        output[i] = nadir_surface_kelvin(heat, radiances[i], in.inputs[NADIR_HEAT_TRANSMITTANCE][i],
                                         in.inputs[NADIR_HEAT_UPWELLING][i],
                                         in.inputs[NADIR_HEAT_DOWNWELLING][i], emissivities[i]);
}

static void surface_temperature(const NadirTask *task)
{
    nadir_map_spans(task, surface_span);
}

NADIR_KERNELS(surface_temperature, {"surface-temperature", surface_temperature});
