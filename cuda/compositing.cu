#include "dates.cuh"
#include "methods/time/compositing-maths.h"

namespace
{
struct Combine {
    NadirCompositing job;
    const float *days;

    __device__ float accumulate(Dates dates) const
    {
        float result = NAN;
        float valid = 0;
        for (int date = 0; date < dates.count; date++) {
            result = nadir_composite_add(job.method, result, dates[date]);
            valid += nadir_is_missing(dates[date]) ? 0 : 1;
        }
        if (job.method == NADIR_COMPOSITE_COUNT)
            return valid;
        return job.method == NADIR_COMPOSITE_MEAN ? result / valid : result;
    }

    /* From the latest date back, until too few are left to win. */
    __device__ static float find_mode(Dates dates)
    {
        float mode = NAN;
        int most = 0;
        for (int date = dates.count - 1; date >= most; date--) {
            const float value = dates[date];
            if (nadir_is_missing(value) || value == mode)
                continue;
            int votes = 0;
            for (int other = 0; other <= date; other++)
                votes += dates[other] == value;
            if (votes > most) {
                most = votes;
                mode = value;
            }
        }
        return mode;
    }

    __device__ float find_percentile(Dates dates) const
    {
        int valid = 0;
        dates([&](float value) { valid += !nadir_is_missing(value); });
        if (valid == 0)
            return NAN;
        const NadirPercentilePlace place = nadir_percentile_place(job.percentile, valid);
        const float low = nadir_find_rank(dates, place.low);
        return nadir_percentile_value(place, low, nadir_find_next_rank(dates, low, place.high));
    }

    __device__ float pick_date(Dates dates) const
    {
        const ptrdiff_t stride = dates.stride;
        const ptrdiff_t span = job.band_count * stride;
        float lowest = INFINITY;
        float winner = NAN;
        for (int date = 0; date < job.date_count; date++) {
            const float *bands = dates.first + date * span;
            float cost = nadir_date_cost(&job, bands, stride) + nadir_date_gap(&job, bands, stride);
            for (int index = 0; job.method == NADIR_COMPOSITE_MEDOID && index < job.date_count;
                 index++) {
                const float *other = dates.first + index * span;
                float squares = nadir_date_gap(&job, other, stride);
                for (int band = 0; band < job.distance_band_count; band++)
                    squares += (bands[band * stride] - other[band * stride]) *
                               (bands[band * stride] - other[band * stride]);
                cost += nadir_is_missing(squares) ? 0 : sqrtf(squares);
            }
            if (cost <= lowest) {
                lowest = cost;
                winner = (float)date;
            }
        }
        return winner;
    }

    __device__ float operator()(Dates dates) const
    {
        const float index = dates[dates.count - 1];
        if (job.method == NADIR_COMPOSITE_MEDIAN)
            return nadir_find_median(dates);
        if (job.method == NADIR_COMPOSITE_PERCENTILE)
            return find_percentile(dates);
        if (job.method == NADIR_COMPOSITE_MODE)
            return find_mode(dates);
        if (job.method == NADIR_COMPOSITE_TAKE)
            return index >= 0 ? dates[(int)index] : NAN;
        if (job.method == NADIR_COMPOSITE_DAY)
            return index >= 0 ? days[(int)index] : NAN;
        if (job.method >= NADIR_COMPOSITE_MEDOID && job.method <= NADIR_COMPOSITE_LATEST)
            return pick_date(dates);
        return accumulate(dates);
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
