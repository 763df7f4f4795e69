#include "modules/thermal/thermal-maths.h"
#include "pixels.cuh"

namespace
{
struct Classify {
    NadirThermalLimits limits;

    __device__ uint8_t operator()(const float *kelvin) const
    {
        return nadir_thermal_class(&limits, *kelvin);
    }
};

void classify(const NadirTask *task)
{
    nadir_map<1>(task, Classify{nadir_settings<NadirThermalLimits>(task)});
}
} // namespace

NADIR_KERNELS(thermal, {"thermal", classify});
