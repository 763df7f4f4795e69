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
    const void *limits = task->analysis != nullptr ? task->analysis : task->settings;
    nadir_map<1>(task, Classify{*static_cast<const NadirThermalLimits *>(limits)});
}
} // namespace

NADIR_KERNELS(thermal, {"thermal", classify});
