#include "pixels.cuh"
#include "raster/operations/codes-maths.h"

namespace
{
struct ToFloats {
    NadirCodeMap map;
    const NadirCodePair *pairs;

    __device__ float operator()(const float *values) const
    {
        return nadir_map_code(map, pairs, values[0]);
    }
};

struct ToBytes {
    ToFloats to_floats;

    __device__ uint8_t operator()(const float *values) const
    {
        return nadir_code_of(to_floats(values));
    }
};

void map_codes(const NadirTask *task)
{
    const auto &map = nadir_settings<NadirCodeMap>(task);
    ToFloats to_floats{map, nullptr};
    if (map.count > 0) {
        to_floats.pairs = nadir_to_device(task, nadir_code_pairs(&map), map.count);
        if (to_floats.pairs == nullptr)
            return;
    }
    if (task->outputs->encoding.type == NADIR_FLOAT32)
        nadir_map<1>(task, to_floats);
    else
        nadir_map<1>(task, ToBytes{to_floats});
}
} // namespace

NADIR_KERNELS(codes, {"codes", map_codes});
