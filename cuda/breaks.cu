#include "dates.cuh"
#include "modules/breaks/continuous-maths.h"
#include "modules/breaks/monitor-maths.h"

namespace
{
struct Monitor {
    const NadirMonitorJob *job;

    __device__ void operator()(Column column) const
    {
        const ptrdiff_t stride = column.stride;
        const NadirMonitorFit fit = nadir_fit_history(job, column.values, stride, column.spare);
        column.outputs[NADIR_FIT_DATE * stride] = nadir_find_crossing(
            job, column.values, stride, (int)fit.stable_count, fit.deviation, column.spare);
        const Dates monitored = {column.values + job->history_count * stride, stride,
                                 job->date_count - job->history_count};
        column.outputs[NADIR_FIT_MAGNITUDE * stride] = nadir_find_median(monitored);
        nadir_finish_monitoring(column.outputs, stride, fit.deviation);
    }
};

void monitor(const NadirTask *task)
{
    const int count = nadir_settings<NadirMonitorJob>(task).date_count;
    nadir_map_columns(task, 400.0 * count, count,
                      Monitor{nadir_job_to_device<NadirMonitorJob>(task, count)});
}

struct Continuous {
    const NadirContinuousJob *job;

    __device__ void operator()(Column column) const
    {
        const ptrdiff_t stride = column.stride;
        float *states = column.spare;
        float *differences = states + job->date_count * stride;
        nadir_find_date_states(job, column.values, stride, states);
        NadirEightFloats noise = {};
        for (int band = 0; band < job->band_count; band++) {
            nadir_list_differences(job, column.values + band * stride, states, stride, differences);
            noise.at[band] = nadir_find_median(Dates{differences, stride, job->date_count});
        }
        NadirPixelSeries pixel = {job, column.values, states, stride, job->band_count, {}};
        nadir_pixel_set_noise(&pixel, noise);
        nadir_find_breaks(&pixel, column.outputs, stride, nullptr);
    }
};

void continuous(const NadirTask *task)
{
    const int count = nadir_settings<NadirContinuousJob>(task).date_count;
    nadir_map_columns(task, 1000.0 * count, 2 * count,
                      Continuous{nadir_job_to_device<NadirContinuousJob>(task, count)});
}

struct Summary {
    NadirBreakFilter filter;

    __device__ float operator()(Dates fit) const
    {
        return nadir_summarise_breaks(&filter, fit.first, fit.stride);
    }
};

void summarise(const NadirTask *task)
{
    nadir_map_dates(task, 20.0 * task->input_count,
                    Summary{nadir_settings<NadirBreakFilter>(task)});
}
} // namespace

NADIR_KERNELS(breaks, {"breaks-monitor", monitor}, {"breaks-continuous", continuous},
              {"breaks-summary", summarise});
