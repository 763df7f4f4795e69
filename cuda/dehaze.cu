#include "modules/dehaze/dehaze-maths.h"
#include "pixels.cuh"

namespace
{
struct Flat {
    NadirPixelOptics optics;

    __device__ float operator()(const float *values) const
    {
        return nadir_surface_reflectance(optics, values[0]);
    }
};

struct Terrain {
    NadirOpticsByHeight band;

    __device__ float operator()(const float *values) const
    {
        return nadir_surface_reflectance(nadir_optics_at_height(&band, values[1]), values[0]);
    }
};

struct DarkObject {
    float haze;

    __device__ float operator()(const float *values) const
    {
        return values[0] - haze;
    }
};

void correct_flat(const NadirTask *task)
{
    nadir_map<1>(task, Flat{nadir_optics_of_task(task)->coefficients[0]});
}

void correct_terrain(const NadirTask *task)
{
    nadir_map<2>(task, Terrain{*nadir_optics_of_task(task)});
}

void subtract_dark_object(const NadirTask *task)
{
    nadir_map<1>(task, DarkObject{nadir_haze(*static_cast<const double *>(task->analysis))});
}
} // namespace

NADIR_KERNELS(dehaze, {"dehaze", correct_flat}, {"dehaze-dem", correct_terrain},
              {"dark-object", subtract_dark_object});
