#include "dates.cuh"
#include "modules/trend/trend-maths.h"

namespace
{
struct Fit {
    NadirTrending job;
    const float *years;

    __device__ float operator()(Dates dates) const
    {
        if (job.method != NADIR_TREND_THEIL_SEN || job.gives_significance)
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
    const auto &job = nadir_settings<NadirTrending>(task);
    const int count = task->input_count;
    const float *years = nadir_to_device(task, reinterpret_cast<const float *>(&job + 1), count);
    nadir_map_dates(task, 20.0 * count * (job.method == NADIR_TREND_THEIL_SEN ? count : 1),
                    Fit{job, years});
}
} // namespace

NADIR_KERNELS(trend, {"trend", trend});
