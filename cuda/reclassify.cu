#include "modules/reclassify/reclassify-maths.h"
#include "pixels.cuh"

namespace
{
struct LookUp {
    const NadirCodeTable *table; /* as an argument it would serve a warp's lanes one by one */
    int fill;

    __device__ uint8_t operator()(const float *codes) const
    {
        return table->codes[nadir_is_missing(codes[0]) ? fill : (int)codes[0]];
    }
};

void reclassify(const NadirTask *task)
{
    const NadirCodeTable *table = nadir_to_device(task, &nadir_settings<NadirCodeTable>(task), 1);
    nadir_map<1>(task, LookUp{table, (int)task->inputs->encoding.fill});
}
} // namespace

NADIR_KERNELS(reclassify, {"reclassify", reclassify});
