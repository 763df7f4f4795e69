#include "modules/slice/slice-maths.h"
#include "pixels.cuh"

namespace
{
struct Slice {
    NadirLimits limits;

    __device__ uint8_t operator()(const float *values) const
    {
        int code = nadir_is_missing(values[0]) ? NADIR_NO_CLASS : 1;
        for (int i = 0; i < limits.count; i++)
            code += values[0] >= limits.at[i];
        return (uint8_t)code;
    }
};

struct Code {
    int marks_misfits;

    __device__ uint8_t operator()(const float *values) const
    {
        return marks_misfits ? nadir_code_misfits(values[0]) : nadir_code_of(values[0]);
    }
};

void slice(const NadirTask *task)
{
    nadir_map<1>(task, Slice{nadir_settings<NadirLimits>(task)});
}

void code(const NadirTask *task)
{
    nadir_map<1>(task, Code{nadir_settings<int>(task)});
}
} // namespace

NADIR_KERNELS(slice, {"slice", slice}, {"codes", code});
