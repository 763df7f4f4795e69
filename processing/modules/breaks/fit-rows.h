/* The two fits on the CPU, for a row of pixels as nadir_map_rows gives it. The kernels and the plot
 * of one place share them. */
#pragma once

#include "methods/time/sorting.h"
#include "modules/breaks/continuous-maths.h"
#include "modules/breaks/monitor-maths.h"

static inline size_t nadir_monitor_spare_rows(const NadirMonitorJob *job)
{
    return job->date_count;
}

/* Gives the fit of the first pixels. */
static inline NadirMonitorFit nadir_monitor_rows(const NadirMonitorJob *job, NadirSortedRow *values,
                                                 NadirSortedRow *outputs)
{
    const ptrdiff_t stride = NADIR_SORTED_PIXELS;
    float *spare = (float *)(values + job->date_count);
    NadirMonitorFit fits[NADIR_SORTED_PIXELS / NADIR_LANES];
    for (int i = 0; i < NADIR_SORTED_PIXELS; i += NADIR_LANES)
        fits[i / NADIR_LANES] = nadir_fit_history(job, (float *)values + i, stride, spare + i);

    float deviations[NADIR_SORTED_PIXELS];
    for (int i = 0; i < NADIR_SORTED_PIXELS; i++) {
        const NadirMonitorFit *fit = &fits[i / NADIR_LANES];
        deviations[i] = fit->deviation[i % NADIR_LANES];
        outputs[NADIR_FIT_DATE].at[i] =
            nadir_find_crossing(job, (float *)values + i, stride,
                                (int)fit->stable_count[i % NADIR_LANES], deviations[i], spare + i);
    }
    nadir_rows_median(values + job->history_count, job->date_count - job->history_count,
                      outputs[NADIR_FIT_MAGNITUDE].at);
    for (int i = 0; i < NADIR_SORTED_PIXELS; i++)
        nadir_finish_monitoring((float *)outputs + i, stride, deviations[i]);
    return fits[0];
}

/* The dates' states, and then their differences or one pixel's series, which is smaller. */
static inline size_t nadir_continuous_spare_rows(const NadirContinuousJob *job)
{
    return (size_t)2 * job->date_count;
}

/* Fits the first `count` pixels. With `models` it gives the segments of the last of them, as
 * nadir_find_breaks does. */
NADIR_INLINE int nadir_continuous_rows(const NadirContinuousJob *job, NadirSortedRow *values,
                                       int count, NadirSortedRow *outputs,
                                       NadirSegmentModel *models)
{
    const ptrdiff_t stride = NADIR_SORTED_PIXELS;
    const ptrdiff_t date_count = job->date_count;
    const ptrdiff_t band_count = job->band_count;
    NadirSortedRow *states = values + date_count * band_count;
    NadirSortedRow *spare = states + date_count;
    for (int i = 0; i < NADIR_SORTED_PIXELS; i += NADIR_LANES)
        nadir_find_date_states(job, (float *)values + i, stride, (float *)states + i);
    NadirSortedRow medians[NADIR_MAX_BREAK_BANDS] = {0};
    for (int band = 0; band < band_count; band++) {
        for (int i = 0; i < NADIR_SORTED_PIXELS; i += NADIR_LANES)
            nadir_list_differences(job, (float *)(values + band) + i, (float *)states + i, stride,
                                   (float *)spare + i);
        nadir_rows_median(spare, job->date_count, medians[band].at);
    }

    float *own = (float *)spare;
    memset(own, 0, date_count * sizeof(NadirEightFloats));
    NadirPixelSeries pixel = {.job = job,
                              .values = own,
                              .states = own + date_count * NADIR_MAX_BREAK_BANDS,
                              .stride = 1,
                              .width = NADIR_MAX_BREAK_BANDS};
    int segment_count = 0;
    for (int x = 0; x < count; x++) {
        for (ptrdiff_t date = 0; date < date_count; date++) {
            pixel.states[date] = states[date].at[x];
            for (int band = 0; band < band_count; band++)
                own[date * NADIR_MAX_BREAK_BANDS + band] = values[date * band_count + band].at[x];
        }
        NadirEightFloats noise;
        NADIR_EACH_OF_EIGHT noise.at[i] = medians[i].at[x];
        nadir_pixel_set_noise(&pixel, noise);
        segment_count = nadir_find_breaks(&pixel, (float *)outputs + x, stride, models);
    }
    return segment_count;
}
