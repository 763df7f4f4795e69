#include "pixels.cuh"
#include "raster/operations/pointwise-maths.h"

namespace
{
struct Resolve {
    __device__ float operator()(const float *values) const
    {
        return values[0];
    }
};

struct MaskOut {
    __device__ float operator()(const float *values) const
    {
        return nadir_mask_out(values[0], values[1]);
    }
};

void resolve(const NadirTask *task)
{
    nadir_map<1>(task, Resolve());
}

void mask_out(const NadirTask *task)
{
    nadir_map<2>(task, MaskOut());
}
} // namespace

NADIR_KERNELS(pointwise, {"resolve", resolve}, {"mask-out", mask_out});
