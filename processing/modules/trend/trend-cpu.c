#include "methods/time/sorting.h"
#include "modules/trend/trend-maths.h"

static void fit(const NadirTask *task, NadirSortedRow *values, float *output)
{
    const NadirTrendSettings *job = task->settings;
    for (int i = 0; i < NADIR_SORTED_PIXELS; i++)
        output[i] = nadir_trend(*job, (const float *)values + i, NADIR_SORTED_PIXELS,
                                nadir_trend_years(job), task->input_count);
}

static void median_slope(const NadirTask *task, NadirSortedRow *values, float *output)
{
    const float *years = nadir_trend_years(task->settings);
    NadirSortedRow *restrict slopes = values + task->input_count;
    int count = 0;
    for (int later = 1; later < task->input_count; later++)
        for (int earlier = 0; earlier < later; earlier++, count++)
            for (int i = 0; i < NADIR_SORTED_PIXELS; i++)
                slopes[count].at[i] = nadir_pair_slope(values[earlier].at[i], values[later].at[i],
                                                       years[later] - years[earlier]);
    nadir_rows_median(slopes, count, output);
}

static void trend(const NadirTask *task)
{
    const NadirTrendSettings *job = task->settings;
    if (job->method == NADIR_TREND_THEIL_SEN && !job->gives_p_value)
        nadir_map_rows(task, (size_t)task->input_count * (task->input_count - 1) / 2, median_slope);
    else
        nadir_map_rows(task, 0, fit);
}

NADIR_KERNELS(trend, {"trend", trend});
