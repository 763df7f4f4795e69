#include "modules/surface-temperature/surface-temperature-maths.h"
#include "pixels.cuh"

namespace
{
struct Surface {
    NadirHeat heat;

    __device__ float operator()(const float *v) const
    {
        return nadir_surface_kelvin(
            heat,
            heat.sees_kelvin ? nadir_radiance_of_kelvin(heat, v[NADIR_HEAT_SEEN])
                             : v[NADIR_HEAT_SEEN],
            v[NADIR_HEAT_TRANSMITTANCE], v[NADIR_HEAT_UPWELLING], v[NADIR_HEAT_DOWNWELLING],
            heat.uses_ndvi ? nadir_emissivity(v[NADIR_HEAT_EMISSIVITY], v[NADIR_HEAT_NIR])
                           : v[NADIR_HEAT_EMISSIVITY]);
    }
};

void surface_temperature(const NadirTask *task)
{
    nadir_map<NADIR_HEAT_INPUTS>(task, Surface{nadir_settings<NadirHeat>(task)});
}
} // namespace

NADIR_KERNELS(surface_temperature, {"surface-temperature", surface_temperature});
