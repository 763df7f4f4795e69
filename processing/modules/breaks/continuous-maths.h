/* Continuous change detection, after COLD (Zhu and others 2020). A segment's model takes in date
 * after date, until six in a row leave it. The next segment begins there. */
#pragma once

#include "modules/breaks/segment-maths.h"

enum {
    NADIR_CONFIRMING_DATES = 6, /* in a row, which make a break */
    NADIR_LOOK_BACK_DATES = 24, /* by which a break may precede those */
};

NADIR_INLINE bool nadir_is_outlier(const NadirSegment *segment, const NadirPixelSeries *pixel,
                                   int date)
{
    const NadirEightFloats residual = nadir_scaled_residual(segment, pixel, date);
    return nadir_eight_dot(residual, residual) > pixel->job->outlier_threshold;
}

/* Marks the segment's worst date if that is an outlier, such as a missed cloud. */
NADIR_INLINE bool nadir_remove_outlier(const NadirSegment *segment, const NadirPixelSeries *pixel)
{
    const NadirSegmentModel *model = &segment->model;
    float largest = pixel->job->outlier_threshold;
    int worst = -1;
    for (int date = model->first; date <= model->last;
         date = nadir_pixel_next_clear(pixel, date + 1)) {
        const float misfit = nadir_model_misfit(model, pixel, date);
        if (misfit > largest) {
            largest = misfit;
            worst = date;
        }
    }
    if (worst < 0 || !nadir_is_outlier(segment, pixel, worst))
        return false;
    *nadir_pixel_state(pixel, worst) = NADIR_DATE_OUTLIER;
    return true;
}

/* Begins a segment at `date` or soon after, without outliers. False if too few dates are left. */
NADIR_INLINE bool nadir_start_segment(NadirSegment *segment, const NadirPixelSeries *pixel,
                                      int date)
{
    while (nadir_segment_begin(segment, pixel, nadir_pixel_next_clear(pixel, date)))
        if (!nadir_remove_outlier(segment, pixel))
            return true;
    return false;
}

/* Lists the six clear dates from `date` on. False if the series ends sooner. */
NADIR_INLINE bool nadir_list_confirming_dates(const NadirPixelSeries *pixel, int date, int *dates)
{
    for (int i = 0; i < NADIR_CONFIRMING_DATES; i++) {
        dates[i] = nadir_pixel_next_clear(pixel, date);
        if (dates[i] == pixel->job->date_count)
            return false;
        date = dates[i] + 1;
    }
    return true;
}

/* Whether the dates all leave the model, and in much the same direction. */
NADIR_INLINE bool nadir_confirm_break(const NadirSegment *segment, const NadirPixelSeries *pixel,
                                      const int *dates)
{
    const float threshold = pixel->job->change_threshold;
    const float max_mean_angle = 0.78539816F; /* 45° */
    for (int i = 1; i < NADIR_CONFIRMING_DATES; i++)
        if (nadir_model_misfit(&segment->model, pixel, dates[i]) <= threshold)
            return false;
    NadirEightFloats previous = {{0}};
    float angles = 0;
    for (int i = 0; i < NADIR_CONFIRMING_DATES; i++) {
        const NadirEightFloats residual = nadir_scaled_residual(segment, pixel, dates[i]);
        if (!(nadir_eight_dot(residual, residual) > threshold))
            return false;
        if (i > 0)
            angles += nadir_angle_between(previous, residual);
        previous = residual;
    }
    return angles < max_mean_angle * (NADIR_CONFIRMING_DATES - 1);
}

/* The length of the dates' median residual. It is negative for a loss. */
NADIR_INLINE float nadir_break_magnitude(const NadirSegmentModel *model,
                                         const NadirPixelSeries *pixel, const int *dates)
{
    NadirEightFloats sorted[NADIR_CONFIRMING_DATES];
    for (int count = 0; count < NADIR_CONFIRMING_DATES; count++) {
        NadirEightFloats next = nadir_model_residual(model, pixel, dates[count]);
        for (int place = 0; place < count; place++) {
            const NadirEightFloats held = sorted[place];
            NADIR_EACH_OF_EIGHT sorted[place].at[i] = fminf(held.at[i], next.at[i]);
            NADIR_EACH_OF_EIGHT next.at[i] = fmaxf(held.at[i], next.at[i]);
        }
        sorted[count] = next;
    }
    const int middle = NADIR_CONFIRMING_DATES / 2;
    const NadirEightFloats twice = nadir_eight_add_scaled(sorted[middle - 1], sorted[middle], 1);
    return copysignf(0.5F * sqrtf(nadir_eight_dot(twice, twice)),
                     nadir_eight_dot(twice, pixel->job->gain_weights));
}

/* Adds dates to a segment until it breaks. Gives the date that begins the break, or the number of
 * dates. The model is fitted again whenever the dates have grown by 3 %. */
NADIR_INLINE int nadir_extend_segment(NadirSegment *segment, const NadirPixelSeries *pixel,
                                      float *magnitude)
{
    const NadirContinuousJob *job = pixel->job;
    const NadirSegmentModel *model = &segment->model;
    for (int date = nadir_pixel_next_clear(pixel, model->last + 1); date < job->date_count;
         date = nadir_pixel_next_clear(pixel, date + 1)) {
        const float misfit = nadir_model_misfit(model, pixel, date);
        int dates[NADIR_CONFIRMING_DATES];
        if (misfit > job->change_threshold && nadir_list_confirming_dates(pixel, date, dates) &&
            nadir_confirm_break(segment, pixel, dates)) {
            *magnitude = nadir_break_magnitude(model, pixel, dates);
            return date;
        }
        if (misfit > job->outlier_threshold && nadir_is_outlier(segment, pixel, date)) {
            *nadir_pixel_state(pixel, date) = NADIR_DATE_OUTLIER;
            continue;
        }
        nadir_segment_add(segment, pixel, date);
        if (100 * segment->count >= 103 * segment->fitted_count)
            nadir_segment_fit(segment);
    }
    return job->date_count;
}

/* Six dates in a row may come long after a change, if it is faint in some seasons. So the break
 * moves back from `date` over the dates that the later model fits clearly better. */
NADIR_INLINE int nadir_look_back(const NadirSegmentModel *before, const NadirSegmentModel *after,
                                 const NadirPixelSeries *pixel, int date)
{
    const float cap = pixel->job->outlier_threshold;
    float best_gain = pixel->job->change_threshold;
    float gain = 0;
    int count = 0;
    for (int earlier = date - 1; earlier > before->first && count < NADIR_LOOK_BACK_DATES;
         earlier--) {
        if (nadir_is_missing(*nadir_pixel_state(pixel, earlier)))
            continue;
        count++;
        gain += fminf(nadir_model_misfit(before, pixel, earlier), cap) -
                fminf(nadir_model_misfit(after, pixel, earlier), cap);
        if (gain > best_gain) {
            best_gain = gain;
            date = earlier;
        }
    }
    return date;
}

/* Fills a pixel's outputs, which lie `stride` floats apart. `models` is NULL, or has room for one
 * for each 12 dates. Gives the number of segments. */
NADIR_INLINE int nadir_find_breaks(const NadirPixelSeries *pixel, float *outputs, ptrdiff_t stride,
                                   NadirSegmentModel *models)
{
    const NadirContinuousJob *job = pixel->job;
    for (int i = 0; i < nadir_break_output_count(job->slot_count); i++)
        outputs[i * stride] = NAN;
    NadirSegment segment;
    NadirSegmentModel previous = {};
    float previous_magnitude = 0;
    int count = 0;
    for (int start = 0; start < job->date_count;) {
        int break_date = start;
        float magnitude = 0;
        const bool has_started = nadir_start_segment(&segment, pixel, start);
        start = job->date_count;
        if (has_started) {
            int dates[NADIR_CONFIRMING_DATES];
            if (nadir_list_confirming_dates(pixel, segment.model.last + 1, dates))
                outputs[NADIR_FIT_AUTOMATIC_LIMIT * stride] = 0;
            start = nadir_extend_segment(&segment, pixel, &magnitude);
        }
        if (count > 0 && has_started)
            break_date = nadir_look_back(&previous, &segment.model, pixel, break_date);
        if (count > 0)
            nadir_keep_break(outputs, stride, job->slot_count, job->dates[break_date].decimal_year,
                             previous_magnitude);
        if (!has_started)
            break;
        previous = segment.model;
        previous_magnitude = magnitude;
        if (models != NULL) {
            models[count] = segment.model;
            models[count].first = nadir_min(segment.model.first, break_date);
        }
        count++;
    }
    return count;
}
