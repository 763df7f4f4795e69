#include "methods/radiometry/index-maths.h"
#include "pixels.cuh"

namespace
{
/* The last band stands in for those that an index does not have. There it weighs nothing. */
template <NadirIndexKind kind, int input_count> struct Index {
    NadirIndexFormula formula;

    __device__ float operator()(const float *values) const
    {
        constexpr int last = input_count - 1;
        return nadir_index(kind, formula, values[0], values[1], values[nadir_min(2, last)],
                           values[last]);
    }
};

void compute_index(const NadirTask *task)
{
    const auto &formula = nadir_settings<NadirIndexFormula>(task);
    if (formula.kind == NADIR_INDEX_SUMS)
        nadir_map<4>(task, Index<NADIR_INDEX_SUMS, 4>{formula});
    else if (formula.kind == NADIR_INDEX_MSAVI)
        nadir_map<2>(task, Index<NADIR_INDEX_MSAVI, 2>{formula});
    else if (task->input_count == 2)
        nadir_map<2>(task, Index<NADIR_INDEX_RATIO, 2>{formula});
    else
        nadir_map<3>(task, Index<NADIR_INDEX_RATIO, 3>{formula});
}
} // namespace

NADIR_KERNELS(index, {"index", compute_index});
