#include "modules/illumination/illumination-maths.h"
#include "pixels.cuh"

namespace
{
struct Illuminate {
    float flat_cosine, c;

    __device__ float operator()(const float *values) const
    {
        return nadir_illuminate(flat_cosine, c, values[0], values[1]);
    }
};

void illumination(const NadirTask *task)
{
    nadir_map<2>(task, Illuminate{nadir_settings<float>(task),
                                  nadir_illumination_c(
                                      static_cast<const NadirRegression *>(task->analysis))});
}
} // namespace

NADIR_KERNELS(illumination, {"illumination", illumination});
