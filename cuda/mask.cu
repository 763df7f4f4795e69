#include "modules/mask/mask-maths.h"
#include "pixels.cuh"

namespace
{
struct Keeps {
    int removed;

    __device__ uint8_t operator()(const float *codes) const
    {
        return nadir_mask_keeps(removed, codes[0]);
    }
};

void find_kept(const NadirTask *task)
{
    nadir_map<1>(task, Keeps{nadir_settings<int>(task)});
}
} // namespace

NADIR_KERNELS(mask, {"mask-kept", find_kept});
