#include "dates.cuh"
#include "methods/time/compositing-maths.h"

namespace
{
struct Combine {
    NadirCompositing job;
    const float *days;

    __device__ float accumulate(Dates dates) const
    {
        float result = NAN, valid = 0;
        for (int date = 0; date < dates.count; date++) {
            result = nadir_composite_add(job.method, result, dates[date]);
            valid += nadir_is_missing(dates[date]) ? 0 : 1;
        }
        return job.method == NADIR_COMPOSITE_COUNT  ? valid
               : job.method == NADIR_COMPOSITE_MEAN ? result / valid
                                                    : result;
    }

    __device__ float pick(Dates dates) const
    {
        const ptrdiff_t stride = dates.stride, span = job.band_count * stride;
        float least = INFINITY, winner = NAN;
        for (int date = 0; date < job.date_count; date++) {
            const float *own = dates.first + date * span;
            float demerit =
                nadir_date_demerit(&job, own, stride) + nadir_date_gap(&job, own, stride);
            for (int index = 0; job.method == NADIR_COMPOSITE_MEDOID && index < job.date_count;
                 index++) {
                const float *other = dates.first + index * span;
                float squares = nadir_date_gap(&job, other, stride);
                for (int band = 0; band < job.distant_count; band++)
                    squares += (own[band * stride] - other[band * stride]) *
                               (own[band * stride] - other[band * stride]);
                demerit += nadir_is_missing(squares) ? 0 : sqrtf(squares);
            }
            winner = demerit <= least ? (float)date : winner;
            least = demerit <= least ? demerit : least;
        }
        return winner;
    }

    __device__ float operator()(Dates dates) const
    {
        const float index = dates[dates.count - 1];
        if (job.method == NADIR_COMPOSITE_MEDIAN)
            return nadir_find_median([&](auto take) {
                for (int date = 0; date < dates.count; date++)
                    take(dates[date]);
            });
        if (job.method >= NADIR_COMPOSITE_TAKE)
            return !(index >= 0)                        ? NAN
                   : job.method == NADIR_COMPOSITE_TAKE ? dates[(int)index]
                                                        : days[(int)index];
        return job.method >= NADIR_COMPOSITE_MEDOID && job.method <= NADIR_COMPOSITE_LATEST
                   ? pick(dates)
                   : accumulate(dates);
    }
};

void composite(const NadirTask *task)
{
    const auto &job = nadir_settings<NadirCompositing>(task);
    const float *days =
        job.method == NADIR_COMPOSITE_DAY
            ? nadir_to_device(task, reinterpret_cast<const float *>(&job + 1), job.date_count)
            : nullptr;
    nadir_map_dates(task, (double)task->input_count * nadir_max(job.date_count, 36),
                    Combine{job, days});
}
} // namespace

NADIR_KERNELS(compositing, {"composite", composite});
