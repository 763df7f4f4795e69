#include "modules/mnf/mnf-maths.h"
#include "pixels.cuh"

namespace
{
struct Pair {
    int are_energies;

    __device__ float operator()(const float *values) const
    {
        return nadir_pair_neighbours(are_energies, values[0], values[1]);
    }
};

void pair(const NadirTask *task)
{
    nadir_map<2>(task, Pair{nadir_settings<int>(task)});
}
} // namespace

NADIR_KERNELS(mnf, {"pair-neighbours", pair});
