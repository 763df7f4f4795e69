#include "modules/slope/slope-maths.h"
#include "stencil.cuh"

namespace
{
template <bool is_aspect> struct Degrees {
    const NadirSlopeSettings *settings;

    __device__ float operator()(const float *const *centres, ptrdiff_t pitch, int x, int y) const
    {
        const NadirPixelSides sides = nadir_sides_of_row(&settings->rows, y);
        return nadir_slope_or_aspect(is_aspect, settings, sides,
                                     nadir_rise_anywhere(settings, centres[0], pitch, x, y));
    }
};

template <bool is_aspect> void compute(const NadirTask *task)
{
    const auto *settings = nadir_to_device(task, &nadir_settings<NadirSlopeSettings>(task), 1);
    nadir_map_stencil<1, 1>(task, Degrees<is_aspect>{settings});
}
} // namespace

NADIR_KERNELS(slope, {"slope", compute<false>}, {"aspect", compute<true>});
