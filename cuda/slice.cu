#include "methods/classes/slice-maths.h"
#include "pixels.cuh"

namespace
{
struct Slice {
    NadirSliceThresholds thresholds;

    __device__ uint8_t operator()(const float *values) const
    {
        int code = nadir_is_missing(values[0]) ? NADIR_NO_CLASS : 1;
        for (int i = 0; i < thresholds.count; i++)
            code += values[0] >= thresholds.at[i];
        return (uint8_t)code;
    }
};

void slice(const NadirTask *task)
{
    nadir_map<1>(task, Slice{nadir_settings<NadirSliceThresholds>(task)});
}

} // namespace

NADIR_KERNELS(slice, {"slice", slice});
