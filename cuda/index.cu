#include "methods/radiometry/index-maths.h"
#include "pixels.cuh"

namespace
{
template <int input_count> struct Index {
    NadirIndexFormula formula;

    __device__ float operator()(const float *values) const
    {
        return nadir_index(formula, values[0], values[1], values[input_count - 1]);
    }
};

void compute_index(const NadirTask *task)
{
    const auto &formula = nadir_settings<NadirIndexFormula>(task);
    if (task->input_count == 2)
        nadir_map<2>(task, Index<2>{formula});
    else
        nadir_map<3>(task, Index<3>{formula});
}
} // namespace

NADIR_KERNELS(index, {"index", compute_index});
