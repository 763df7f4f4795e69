#include "modules/thermal/thermal-maths.h"
#include "pixels.cuh"

namespace
{
struct Classify {
    NadirThermalThresholds thresholds;

    __device__ uint8_t operator()(const float *kelvin) const
    {
        return nadir_thermal_class(&thresholds, *kelvin);
    }
};

void classify(const NadirTask *task)
{
    const void *thresholds = task->analysis != nullptr ? task->analysis : task->settings;
    nadir_map<1>(task, Classify{*static_cast<const NadirThermalThresholds *>(thresholds)});
}
} // namespace

NADIR_KERNELS(thermal, {"thermal", classify});
