#include "methods/topography/incidence-maths.h"
#include "stencil.cuh"

namespace
{
struct Shade {
    NadirShading shading;

    __device__ float operator()(const float *const *centres, ptrdiff_t pitch, int x, int y) const
    {
        return nadir_shade_hill(&shading, centres, pitch, x, y);
    }
};

void hillshade(const NadirTask *task)
{
    nadir_map_stencil<1, 1>(task, Shade{nadir_settings<NadirShading>(task)});
}
} // namespace

NADIR_KERNELS(incidence, {"hillshade", hillshade});
