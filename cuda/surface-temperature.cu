#include "modules/surface-temperature/surface-temperature-maths.h"
#include "pixels.cuh"

namespace
{
struct Surface {
    NadirLstSettings settings;

    __device__ float operator()(const float *values) const
    {
        float radiance = values[NADIR_LST_THERMAL];
        if (settings.input_is_kelvin)
            radiance = nadir_radiance_of_kelvin(settings, radiance);
        float emissivity = values[NADIR_LST_EMISSIVITY];
        if (settings.uses_ndvi)
            emissivity = nadir_emissivity(values[NADIR_LST_EMISSIVITY], values[NADIR_LST_NIR]);
        return nadir_surface_kelvin(settings, radiance, values[NADIR_LST_TRANSMITTANCE],
                                    values[NADIR_LST_UPWELLING], values[NADIR_LST_DOWNWELLING],
                                    emissivity);
    }
};

void surface_temperature(const NadirTask *task)
{
    nadir_map<NADIR_LST_INPUTS>(task, Surface{nadir_settings<NadirLstSettings>(task)});
}
} // namespace

NADIR_KERNELS(surface_temperature, {"surface-temperature", surface_temperature});
