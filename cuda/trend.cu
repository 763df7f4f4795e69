#include "dates.cuh"
#include "modules/trend/trend-maths.h"

namespace
{
struct Fit {
    NadirTrendSettings job;
    const float *years;

    __device__ float operator()(Dates dates) const
    {
        if (job.method != NADIR_TREND_THEIL_SEN || job.gives_p_value)
            return nadir_trend(job, dates.first, dates.stride, years, dates.count);
        return nadir_find_median([&](auto take) {
            for (int later = 1; later < dates.count; later++)
                for (int earlier = 0; earlier < later; earlier++)
                    take(nadir_pair_slope(dates[earlier], dates[later],
                                          years[later] - years[earlier]));
        });
    }
};

void trend(const NadirTask *task)
{
    const auto &job = nadir_settings<NadirTrendSettings>(task);
    const int count = task->input_count;
    const float *years = nadir_to_device(task, nadir_trend_years(&job), count);
    nadir_map_dates(task, 20.0 * count * (job.method == NADIR_TREND_THEIL_SEN ? count : 1),
                    Fit{job, years});
}
} // namespace

NADIR_KERNELS(trend, {"trend", trend});
