#include "modules/lasso/lasso-maths.h"
#include "pixels.cuh"

namespace
{
struct MarkInside {
    const NadirLasso *lasso;

    __device__ uint8_t operator()(const float *values) const
    {
        int is_inside = 0;
        for (int i = 0; i < lasso->count; i++)
            is_inside ^= nadir_lasso_crosses(lasso->edges[i], values[0], values[1]);
        return is_inside ? 1 : NADIR_NO_CLASS;
    }
};

void lasso(const NadirTask *task)
{
    const NadirLasso *outline = nadir_to_device(task, &nadir_settings<NadirLasso>(task), 1);
    nadir_map<2>(task, MarkInside{outline});
}
} // namespace

NADIR_KERNELS(lasso, {"lasso", lasso});
