/* One pixel's series of several bands, and the harmonic model of a stretch of it. */
#pragma once

#include "methods/time/harmonics-maths.h"
#include "modules/breaks/breaks-maths.h"
#include "modules/breaks/eight-floats-maths.h"

enum {
    NADIR_MAX_BREAK_BANDS = 8,
    NADIR_SEGMENT_TERMS = 8,      /* a trend and three harmonics */
    NADIR_SEGMENT_MIN_DATES = 12, /* that start a segment */
    NADIR_SEASONAL_DATES = 24,    /* whose RMSE scales a residual */
};

typedef struct {
    int date_count, band_count;
    int slot_count;                            /* for breaks */
    float change_threshold, outlier_threshold; /* of χ² */
    NadirEightFloats gain_weights;             /* whose product with a change gives its sign */
    NadirHarmonicDate dates[];
} NadirContinuousJob;

/* The states of a date. One that lacks a band has NaN. */
enum {
    NADIR_DATE_CLEAR,
    NADIR_DATE_OUTLIER
};

/* Values lie `stride` floats apart, `width` of them for each date. So do the dates' states. */
typedef struct {
    const NadirContinuousJob *job;
    const float *values;
    float *states;
    ptrdiff_t stride;
    int width;
    NadirEightFloats min_variance;
} NadirPixelSeries;

/* Of the dates from `first` to `last`. Its terms and values count from those of `first`. */
typedef struct {
    int first, last;
    NadirEightFloats term_origin, value_origin;
    NadirEightFloats coefficients[NADIR_SEGMENT_TERMS];
} NadirSegmentModel;

typedef struct {
    NadirSegmentModel model;
    int count, fitted_count; /* of its dates: now, and at the last fit */
    NadirEightFloats gram[NADIR_SEGMENT_TERMS], moments[NADIR_SEGMENT_TERMS];

    /* The upper triangle that the last fit made of `gram`, and its inverse diagonal. */
    NadirEightFloats triangle[NADIR_SEGMENT_TERMS];
    float inverses[NADIR_SEGMENT_TERMS];
} NadirSegment;

/* For the lanes of a vector. */
NADIR_INLINE void nadir_find_date_states(const NadirContinuousJob *job, const float *values,
                                         ptrdiff_t stride, float *states)
{
    for (ptrdiff_t date = 0; date < job->date_count; date++) {
        const float *bands = values + date * job->band_count * stride;
        NadirVector state = nadir_vector_of(NADIR_DATE_CLEAR);
        for (int band = 0; band < job->band_count; band++)
            state += 0.0F * nadir_vector_load(bands + band * stride);
        nadir_lanes_store(states + date * stride, state);
    }
}

/* For the lanes of a vector: how far one band is on each clear date from the one before, or NaN. */
NADIR_INLINE void nadir_list_differences(const NadirContinuousJob *job, const float *band,
                                         const float *states, ptrdiff_t stride, float *differences)
{
    NadirVector previous = nadir_vector_of(NAN);
    for (ptrdiff_t date = 0; date < job->date_count; date++) {
        const NadirMask is_clear =
            nadir_lanes_are_finite(nadir_vector_load(states + date * stride));
        const NadirVector value = nadir_vector_load(band + date * job->band_count * stride);
        nadir_lanes_store(differences + date * stride,
                          nadir_lanes_or_missing(is_clear, nadir_vector_abs(value - previous)));
        previous = nadir_vector_select(is_clear, value, previous);
    }
}

NADIR_INLINE float *nadir_pixel_state(const NadirPixelSeries *pixel, int date)
{
    return pixel->states + date * pixel->stride;
}

NADIR_INLINE bool nadir_pixel_is_clear(const NadirPixelSeries *pixel, int date)
{
    return *nadir_pixel_state(pixel, date) == (float)NADIR_DATE_CLEAR;
}

/* The first clear date from `date` on, or the number of dates. */
NADIR_INLINE int nadir_pixel_next_clear(const NadirPixelSeries *pixel, int date)
{
    while (date < pixel->job->date_count && !nadir_pixel_is_clear(pixel, date))
        date++;
    return date;
}

NADIR_INLINE NadirEightFloats nadir_pixel_bands(const NadirPixelSeries *pixel, int date)
{
    const float *values = pixel->values + date * pixel->stride * pixel->width;
    NadirEightFloats bands;
    if (pixel->stride == 1 && pixel->width == NADIR_MAX_BREAK_BANDS)
        return nadir_eight_load(values);
    NADIR_EACH_OF_EIGHT bands.at[i] = i < pixel->width ? values[i * pixel->stride] : 0;
    return bands;
}

/* The median differences are the least scale of a residual. So is the rounding of the values, for a
 * pixel that is mostly constant. */
NADIR_INLINE void nadir_pixel_set_noise(NadirPixelSeries *pixel,
                                        NadirEightFloats median_differences)
{
    const int first = nadir_pixel_next_clear(pixel, 0);
    if (first == pixel->job->date_count)
        return;
    const NadirEightFloats bands = nadir_pixel_bands(pixel, first);
    NADIR_EACH_OF_EIGHT
    {
        const float rounding = fmaxf(NADIR_RELATIVE_NOISE * fabsf(bands.at[i]), 1e-12F);
        const float deviation = fmaxf(median_differences.at[i], rounding);
        pixel->min_variance.at[i] = deviation * deviation;
    }
}

NADIR_INLINE NadirEightFloats nadir_model_terms(const NadirSegmentModel *model,
                                                const NadirHarmonicDate *date)
{
    return nadir_eight_subtract(nadir_eight_load(date->terms), model->term_origin);
}

NADIR_INLINE NadirEightFloats nadir_model_predict(const NadirSegmentModel *model,
                                                  const NadirHarmonicDate *date)
{
    const float years = date->terms[NADIR_TERM_YEARS] - model->term_origin.at[NADIR_TERM_YEARS];
    NadirEightFloats sum = nadir_eight_add_scaled(model->coefficients[NADIR_TERM_CONSTANT],
                                                  model->coefficients[NADIR_TERM_YEARS], years);
    NADIR_UNROLL
    for (int term = NADIR_TERM_HARMONICS; term < NADIR_SEGMENT_TERMS; term++)
        sum = nadir_eight_add_scaled(sum, model->coefficients[term], date->terms[term]);
    return nadir_eight_add_scaled(sum, model->value_origin, 1);
}

NADIR_INLINE NadirEightFloats nadir_model_residual(const NadirSegmentModel *model,
                                                   const NadirPixelSeries *pixel, int date)
{
    return nadir_eight_subtract(nadir_pixel_bands(pixel, date),
                                nadir_model_predict(model, &pixel->job->dates[date]));
}

/* χ² at the least variance. It bounds the true one from above, and needs no search. */
NADIR_INLINE float nadir_model_misfit(const NadirSegmentModel *model, const NadirPixelSeries *pixel,
                                      int date)
{
    return nadir_chi_squared(nadir_model_residual(model, pixel, date), pixel->min_variance);
}

NADIR_INLINE void nadir_segment_add(NadirSegment *segment, const NadirPixelSeries *pixel, int date)
{
    const NadirEightFloats terms = nadir_model_terms(&segment->model, &pixel->job->dates[date]);
    const NadirEightFloats values =
        nadir_eight_subtract(nadir_pixel_bands(pixel, date), segment->model.value_origin);
    NADIR_UNROLL
    for (int term = 0; term < NADIR_SEGMENT_TERMS; term++) {
        segment->gram[term] = nadir_eight_add_scaled(segment->gram[term], terms, terms.at[term]);
        segment->moments[term] =
            nadir_eight_add_scaled(segment->moments[term], values, terms.at[term]);
    }
    segment->model.last = date;
    segment->count++;
}

/* One harmonic from 12 dates, two from 18 and three from 24. */
NADIR_INLINE int nadir_segment_term_count(int date_count)
{
    return nadir_min(date_count / 6 * 2, NADIR_SEGMENT_TERMS);
}

/* Ridge regression, by Gaussian elimination. The constant has no penalty. */
NADIR_INLINE void nadir_segment_fit(NadirSegment *segment)
{
    const float penalty = 1;
    const int count = nadir_segment_term_count(segment->count);
    NadirEightFloats *solution = segment->model.coefficients;
    NadirEightFloats *rows = segment->triangle;
    float *inverses = segment->inverses;
    for (int row = 0; row < count; row++) {
        rows[row] = segment->gram[row];
        solution[row] = segment->moments[row];
    }
    for (int row = 0; row < count; row++) {
        inverses[row] = 1 / (rows[row].at[row] + (row == NADIR_TERM_CONSTANT ? 0 : penalty));
        for (int below = row + 1; below < count; below++) {
            const float factor = -rows[row].at[below] * inverses[row];
            rows[below] = nadir_eight_add_scaled(rows[below], rows[row], factor);
            solution[below] = nadir_eight_add_scaled(solution[below], solution[row], factor);
        }
    }
    for (int row = count - 1; row >= 0; row--) {
        NadirEightFloats sum = solution[row];
        for (int column = count - 1; column > row; column--)
            sum = nadir_eight_add_scaled(sum, solution[column], -rows[row].at[column]);
        NADIR_EACH_PART solution[row].parts[i] = sum.parts[i] * inverses[row];
    }
    segment->fitted_count = segment->count;
}

/* Fits the first 12 clear dates from `first` on, or as many more as span a year. */
NADIR_INLINE bool nadir_segment_begin(NadirSegment *segment, const NadirPixelSeries *pixel,
                                      int first)
{
    const NadirContinuousJob *job = pixel->job;
    if (first == job->date_count)
        return false;
    memset(segment, 0, sizeof *segment);
    segment->model.first = first;
    const float start = job->dates[first].terms[NADIR_TERM_YEARS];
    segment->model.term_origin.at[NADIR_TERM_YEARS] = start;
    segment->model.value_origin = nadir_pixel_bands(pixel, first);
    for (int date = first; date < job->date_count; date = nadir_pixel_next_clear(pixel, date + 1)) {
        nadir_segment_add(segment, pixel, date);
        const float years = job->dates[date].terms[NADIR_TERM_YEARS] - start;
        if (segment->count >= NADIR_SEGMENT_MIN_DATES && years > NADIR_ONE_YEAR) {
            nadir_segment_fit(segment);
            return true;
        }
    }
    return false;
}

NADIR_INLINE int nadir_days_ahead(const NadirHarmonicDate *from, const NadirHarmonicDate *to)
{
    const int days = to->day_of_year - from->day_of_year;
    return days < 0 ? days + NADIR_DAYS_PER_YEAR : days;
}

/* The mean square residual of the segment's other dates that are nearest to `date` in season. */
NADIR_INLINE NadirEightFloats nadir_seasonal_variance(const NadirSegment *segment,
                                                      const NadirPixelSeries *pixel, int date)
{
    const NadirHarmonicDate *dates = pixel->job->dates;
    const NadirSegmentModel *model = &segment->model;
    const int others = date <= model->last ? segment->count - 1 : segment->count;
    const int wanted = nadir_min(others, NADIR_SEASONAL_DATES);
    int earlier = dates[date].earlier_in_season;
    int later = dates[date].later_in_season;
    NadirEightFloats variance = {{0}};
    for (int found = 0; found < wanted;) {
        int nearest = later;
        if (nadir_days_ahead(&dates[earlier], &dates[date]) <
            nadir_days_ahead(&dates[date], &dates[later])) {
            nearest = earlier;
            earlier = dates[earlier].earlier_in_season;
        } else {
            later = dates[later].later_in_season;
        }
        if (nearest < model->first || nearest > model->last ||
            !nadir_pixel_is_clear(pixel, nearest))
            continue;
        const NadirEightFloats residual = nadir_model_residual(model, pixel, nearest);
        NADIR_EACH_PART variance.parts[i] += residual.parts[i] * residual.parts[i];
        found++;
    }
    NADIR_EACH_OF_EIGHT
    {
        const float mean = variance.at[i] / (float)wanted;
        variance.at[i] = mean > pixel->min_variance.at[i] ? mean : pixel->min_variance.at[i];
    }
    return variance;
}

/* The variance of the model's prediction for a date, as a share of that of an observation. */
NADIR_INLINE float nadir_segment_leverage(const NadirSegment *segment,
                                          const NadirHarmonicDate *date)
{
    NadirEightFloats rest = nadir_model_terms(&segment->model, date);
    float leverage = 0;
    for (int row = 0; row < nadir_segment_term_count(segment->fitted_count); row++) {
        const float factor = rest.at[row] * segment->inverses[row];
        leverage += factor * rest.at[row];
        rest = nadir_eight_add_scaled(rest, segment->triangle[row], -factor);
    }
    return leverage;
}

/* In units of the error that is to be expected on that date. */
NADIR_INLINE NadirEightFloats nadir_scaled_residual(const NadirSegment *segment,
                                                    const NadirPixelSeries *pixel, int date)
{
    const NadirEightFloats variance = nadir_seasonal_variance(segment, pixel, date);
    const float inflation = 1 + nadir_segment_leverage(segment, &pixel->job->dates[date]);
    NadirEightFloats residual = nadir_model_residual(&segment->model, pixel, date);
    NADIR_EACH_OF_EIGHT residual.at[i] /= sqrtf(variance.at[i] * inflation);
    return residual;
}
