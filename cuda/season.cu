#include "dates.cuh"
#include "modules/season/season-maths.h"

namespace
{
struct Season {
    const NadirSeasonJob *job;

    __device__ void operator()(Column column) const
    {
        nadir_describe_season(job, job->term_count, column.values, column.stride, column.spare,
                              column.outputs);
    }
};

void season(const NadirTask *task)
{
    const auto &job = nadir_settings<NadirSeasonJob>(task);
    const int count = job.date_count + NADIR_DAYS_PER_YEAR;
    nadir_map_columns(task, 4.0 * job.term_count * job.term_count * count, NADIR_DAYS_PER_YEAR,
                      Season{nadir_job_to_device<NadirSeasonJob>(task, count)});
}
} // namespace

NADIR_KERNELS(season, {"season", season});
