#include "modules/dehaze/dehaze-maths.h"
#include "pixels.cuh"

namespace
{
struct Dehaze {
    float haze;

    __device__ float operator()(const float *values) const
    {
        return values[0] - haze;
    }
};

void dehaze(const NadirTask *task)
{
    nadir_map<1>(task, Dehaze{nadir_haze(*static_cast<const double *>(task->analysis))});
}
} // namespace

NADIR_KERNELS(dehaze, {"dehaze", dehaze});
