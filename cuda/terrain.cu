#include "modules/terrain/terrain-maths.h"
#include "windows.cuh"

namespace
{
struct WithAcca {
    NadirTerrainLimits limits;

    __device__ uint8_t operator()(const float *v) const
    {
        return (uint8_t)nadir_terrain_with_acca(&limits, {v[0], v[1], v[2], v[3], v[4]});
    }
};

struct WithClouds {
    NadirTerrainLimits limits;

    __device__ uint8_t operator()(const float *v) const
    {
        return (uint8_t)nadir_terrain_with_clouds(&limits, {v[0], v[1], v[2], v[3], v[4]}, v[5]);
    }
};

struct Median {
    __device__ uint8_t operator()(const uint8_t *window) const
    {
        return nadir_median(window);
    }
};

/* Adds three one-bit numbers in each bit of a word. */
struct BitSum {
    unsigned low, high;

    __device__ BitSum(unsigned a, unsigned b, unsigned c)
        : low(a ^ b ^ c), high((a & b) | (c & (a | b)))
    {
    }
};

/* nadir_majority compares every pair, which suits vectors of bytes but not a GPU's words. Here each
 * class has one bit of a word, and all are counted at once. No data falls on bit 15. */
struct Majority {
    static __device__ BitSum count_column(const uint8_t *top)
    {
        return {1U << top[0] % 16, 1U << top[3] % 16, 1U << top[6] % 16};
    }

    static __device__ unsigned narrow(unsigned leaders, unsigned digit)
    {
        return (leaders & digit) != 0 ? leaders & digit : leaders;
    }

    __device__ uint8_t operator()(const uint8_t *window) const
    {
        BitSum left = count_column(window), middle = count_column(window + 1),
               right = count_column(window + 2);
        BitSum ones(left.low, middle.low, right.low), twos(left.high, middle.high, right.high);
        unsigned carry = ones.high & twos.low;
        unsigned leaders = narrow(0x7fff, carry & twos.high);
        leaders = narrow(leaders, carry ^ twos.high);
        leaders = narrow(leaders, ones.high ^ twos.low);
        leaders = narrow(leaders, ones.low);
        bool is_decided = (leaders & (leaders - 1)) == 0 && window[4] != NADIR_NO_CLASS;
        return is_decided ? (uint8_t)(31 - __clz(leaders)) : window[4];
    }
};

template <int input_count, typename Classify> void classify(const NadirTask *task)
{
    const auto &limits = nadir_settings<NadirTerrainLimits>(task);
    if (limits.smoothing == NADIR_SMOOTH_MAJORITY)
        nadir_map_windows<input_count, NADIR_MIRRORED>(task, Classify{limits}, Majority{});
    else if (limits.smoothing == NADIR_SMOOTH_MEDIAN)
        nadir_map_windows<input_count, NADIR_MIRRORED>(task, Classify{limits}, Median{});
    else
        nadir_map<input_count>(task, Classify{limits});
}

void terrain(const NadirTask *task)
{
    if (task->input_count == NADIR_LAND_BANDS)
        classify<NADIR_LAND_BANDS, WithAcca>(task);
    else
        classify<NADIR_LAND_BANDS + 1, WithClouds>(task);
}
} // namespace

NADIR_KERNELS(terrain, {"terrain", terrain});
