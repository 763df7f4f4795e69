#include "modules/terrain/terrain-maths.h"
#include "windows.cuh"

namespace
{
struct WithAcca {
    NadirTerrainThresholds thresholds;

    __device__ uint8_t operator()(const float *v) const
    {
        return (uint8_t)nadir_terrain_with_acca(&thresholds, {v[0], v[1], v[2], v[3], v[4]});
    }
};

struct WithClouds {
    NadirTerrainThresholds thresholds;

    __device__ uint8_t operator()(const float *v) const
    {
        return (uint8_t)nadir_terrain_with_clouds(&thresholds, {v[0], v[1], v[2], v[3], v[4]},
                                                  v[5]);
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
    {
#ifdef __CUDA_ARCH__ /* the tables of a ^ b ^ c and of the majority, one instruction each */
        asm("lop3.b32 %0, %1, %2, %3, 0x96;" : "=r"(low) : "r"(a), "r"(b), "r"(c));
        asm("lop3.b32 %0, %1, %2, %3, 0xe8;" : "=r"(high) : "r"(a), "r"(b), "r"(c));
#else
        low = a ^ b ^ c;
        high = (a & b) | (c & (a | b));
#endif
    }
};

/* nadir_majority compares every pair, which suits vectors of bytes but not a GPU's words. Here each
 * class has one bit of a word, and all are counted at once. No data falls on bit 15. */
struct Majority {
    static __device__ BitSum count_row(const uint8_t *left)
    {
        return {1U << left[0] % 16, 1U << left[1] % 16, 1U << left[2] % 16};
    }

    static __device__ unsigned narrow(unsigned leaders, unsigned digit)
    {
        return (leaders & digit) != 0 ? leaders & digit : leaders;
    }

    __device__ uint8_t operator()(const uint8_t *window) const
    {
        BitSum top = count_row(window);
        BitSum middle = count_row(window + 3);
        BitSum bottom = count_row(window + 6);
        BitSum ones(top.low, middle.low, bottom.low), twos(top.high, middle.high, bottom.high);
        unsigned carry = ones.high & twos.low;
        /* A class with eight votes is alone in having four or more. */
        unsigned leaders = narrow(0x7fff, carry | twos.high);
        leaders = narrow(leaders, ones.high ^ twos.low);
        leaders = narrow(leaders, ones.low);
        bool is_decided = (leaders & (leaders - 1)) == 0 && window[4] != NADIR_NO_CLASS;
        return is_decided ? (uint8_t)(31 - __clz(leaders)) : window[4];
    }
};

template <int input_count, typename Classify> void classify(const NadirTask *task)
{
    const auto &thresholds = nadir_settings<NadirTerrainThresholds>(task);
    if (thresholds.smoothing == NADIR_SMOOTH_MAJORITY)
        nadir_map_windows<input_count, NADIR_MIRRORED>(task, Classify{thresholds}, Majority{});
    else if (thresholds.smoothing == NADIR_SMOOTH_MEDIAN)
        nadir_map_windows<input_count, NADIR_MIRRORED>(task, Classify{thresholds}, Median{});
    else
        nadir_map<input_count>(task, Classify{thresholds});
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
