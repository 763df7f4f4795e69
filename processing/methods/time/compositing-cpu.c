#include "methods/time/medoid-cpu.h"

NADIR_INLINE void accumulate(int method, const NadirSortedRow *values, int count,
                             float *restrict output)
{
    float valid[NADIR_SORTED_PIXELS] = {0};
    EACH_PIXEL output[i] = NAN;
    for (int date = 0; date < count; date++) {
        EACH_PIXEL
        {
            output[i] = nadir_composite_add(method, output[i], values[date].at[i]);
            valid[i] += nadir_is_missing(values[date].at[i]) ? 0 : 1;
        }
    }
    if (method == NADIR_COMPOSITE_COUNT)
        EACH_PIXEL output[i] = valid[i];
    if (method == NADIR_COMPOSITE_MEAN)
        EACH_PIXEL output[i] /= valid[i];
}

/* Each round counts and removes the latest value that is left, so a class map takes few rounds. */
static void find_modes(NadirSortedRow *values, int count, float *restrict output)
{
    int most[NADIR_SORTED_PIXELS] = {0};
    EACH_PIXEL output[i] = NAN;
    for (int remaining = 1; remaining > 0;) {
        float latest[NADIR_SORTED_PIXELS];
        int votes[NADIR_SORTED_PIXELS] = {0};
        EACH_PIXEL latest[i] = NAN;
        for (int date = count - 1; date >= 0; date--) {
            EACH_PIXEL
            {
                const float value = values[date].at[i];
                latest[i] = nadir_composite_add(NADIR_COMPOSITE_FIRST, latest[i], value);
                votes[i] += value == latest[i];
                values[date].at[i] = value == latest[i] ? NAN : value;
            }
        }
        remaining = 0;
        EACH_PIXEL
        {
            output[i] = votes[i] > most[i] ? latest[i] : output[i];
            most[i] = nadir_max(most[i], votes[i]);
            remaining += votes[i];
        }
    }
}

static void find_percentiles(const NadirCompositing *job, NadirSortedRow *values, float *output)
{
    int valid[NADIR_SORTED_PIXELS];
    nadir_sort_rows(values, job->date_count, valid);
    EACH_PIXEL
    {
        output[i] = NAN;
        if (valid[i] == 0)
            continue;
        const NadirPercentilePlace place = nadir_percentile_place(job->percentile, valid[i]);
        output[i] =
            nadir_percentile_value(place, values[place.low].at[i], values[place.high].at[i]);
    }
}

static void add_distances(const NadirCompositing *job, const NadirSortedRow *values,
                          NadirSortedRow *restrict costs)
{
    for (ptrdiff_t date = 1; date < job->date_count; date++) {
        for (ptrdiff_t other = 0; other < date; other++) {
            const NadirSortedRow *a = values + date * job->band_count;
            const NadirSortedRow *b = values + other * job->band_count;
            float squares[NADIR_SORTED_PIXELS] = {0};
            for (int band = 0; band < job->distance_band_count; band++)
                EACH_PIXEL squares[i] +=
                    (a[band].at[i] - b[band].at[i]) * (a[band].at[i] - b[band].at[i]);
            EACH_PIXEL
            {
                float distance = sqrtf(squares[i]);
                distance = nadir_is_missing(costs[date].at[i] + costs[other].at[i]) ? 0 : distance;
                costs[date].at[i] += distance;
                costs[other].at[i] += distance;
            }
        }
    }
}

static void pick_date(const NadirCompositing *job, NadirSortedRow *values, float *restrict output)
{
    NadirSortedRow *costs = values + (ptrdiff_t)job->date_count * job->band_count;
    for (ptrdiff_t date = 0; date < job->date_count; date++) {
        const float *bands = (const float *)(values + date * job->band_count);
        EACH_PIXEL costs[date].at[i] = nadir_date_cost(job, bands + i, NADIR_SORTED_PIXELS) +
                                       nadir_date_gap(job, bands + i, NADIR_SORTED_PIXELS);
    }
    if (job->method == NADIR_COMPOSITE_MEDOID && job->date_count >= NADIR_MEDOID_MIN_DATES) {
        nadir_find_medoids(job, values, costs, output);
        return;
    }
    if (job->method == NADIR_COMPOSITE_MEDOID)
        add_distances(job, values, costs);
    float lowest[NADIR_SORTED_PIXELS];
    EACH_PIXEL lowest[i] = INFINITY;
    EACH_PIXEL output[i] = NAN;
    for (int date = 0; date < job->date_count; date++) {
        EACH_PIXEL
        {
            output[i] = costs[date].at[i] <= lowest[i] ? (float)date : output[i];
            lowest[i] = costs[date].at[i] <= lowest[i] ? costs[date].at[i] : lowest[i];
        }
    }
}

static void combine(const NadirTask *task, NadirSortedRow *values, float *output)
{
    const NadirCompositing *job = task->settings;
    const float *indices = values[task->input_count - 1].at;
    switch (job->method) {
    case NADIR_COMPOSITE_MEDIAN:
        nadir_rows_median(values, job->date_count, output);
        break;
    case NADIR_COMPOSITE_MEAN:
        accumulate(NADIR_COMPOSITE_MEAN, values, job->date_count, output);
        break;
    case NADIR_COMPOSITE_MINIMUM:
        accumulate(NADIR_COMPOSITE_MINIMUM, values, job->date_count, output);
        break;
    case NADIR_COMPOSITE_MAXIMUM:
        accumulate(NADIR_COMPOSITE_MAXIMUM, values, job->date_count, output);
        break;
    case NADIR_COMPOSITE_COUNT:
        accumulate(NADIR_COMPOSITE_COUNT, values, job->date_count, output);
        break;
    case NADIR_COMPOSITE_MODE:
        find_modes(values, job->date_count, output);
        break;
    case NADIR_COMPOSITE_PERCENTILE:
        find_percentiles(job, values, output);
        break;
    case NADIR_COMPOSITE_FIRST:
        accumulate(NADIR_COMPOSITE_FIRST, values, job->date_count, output);
        break;
    case NADIR_COMPOSITE_TAKE:
        EACH_PIXEL output[i] = indices[i] >= 0 ? values[(int)indices[i]].at[i] : NAN;
        break;
    case NADIR_COMPOSITE_DAY:
        EACH_PIXEL output[i] = indices[i] >= 0 ? ((const float *)(job + 1))[(int)indices[i]] : NAN;
        break;
    default:
        pick_date(job, values, output);
    }
}

static void composite(const NadirTask *task)
{
    nadir_map_rows(task, nadir_medoid_spare_rows(task->settings), combine);
}

NADIR_KERNELS(compositing, {"composite", composite});
