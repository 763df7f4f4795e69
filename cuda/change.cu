#include "dates.cuh"
#include "methods/time/change-maths.h"

namespace
{
struct Magnitude {
    const NadirMad *mad;

    __device__ float operator()(Dates bands) const
    {
        return sqrtf(nadir_mad_squares(mad, bands.first, bands.stride));
    }
};

struct Difference {
    __device__ float operator()(const float *values) const
    {
        return values[1] - values[0];
    }
};

struct Code {
    NadirChangeCoding coding;

    __device__ uint8_t operator()(const float *changes) const
    {
        return nadir_change_code(coding, changes[0]);
    }
};

struct Transition {
    const NadirTransitions *transitions;

    __device__ uint8_t operator()(const float *codes) const
    {
        return nadir_transition_code(transitions, codes[0], codes[1]);
    }
};

void magnitude(const NadirTask *task)
{
    const NadirMad *mad = nadir_to_device(task, static_cast<const NadirMad *>(task->analysis), 1);
    nadir_map_dates(task, (double)task->input_count * task->input_count, Magnitude{mad});
}

void difference(const NadirTask *task)
{
    nadir_map<2>(task, Difference{});
}

void codes(const NadirTask *task)
{
    nadir_map<1>(task, Code{nadir_change_coding(task->settings, task->analysis)});
}

void transitions(const NadirTask *task)
{
    const NadirTransitions *table =
        nadir_to_device(task, &nadir_settings<NadirTransitions>(task), 1);
    nadir_map<2>(task, Transition{table});
}
} // namespace

NADIR_KERNELS(change, {"change-magnitude", magnitude}, {"change-difference", difference},
              {"change-codes", codes}, {"change-transitions", transitions});
