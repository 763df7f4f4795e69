/* The yearly curve of a pixel as a mean and harmonics, and the days that mark its season. Each
 * function takes the pixels of a vector at once, with their values `stride` floats apart. */
#pragma once

#include "methods/time/harmonics-maths.h"

enum {
    NADIR_SEASON_MEAN,
    NADIR_SEASON_AMPLITUDE,
    NADIR_SEASON_PEAK,
    NADIR_SEASON_START,
    NADIR_SEASON_END,
    NADIR_SEASON_OUTPUTS
};

/* The series' dates are followed by each day of a year. In all of them the terms are those of
 * nadir_season_date. */
typedef struct {
    int date_count, term_count;
    NadirHarmonicDate dates[];
} NadirSeasonJob;

/* The harmonics come first and the constant last, so that its pivot tells how well the dates fix
 * the mean. */
NADIR_INLINE NadirHarmonicDate nadir_season_date(NadirHarmonicDate date, int term_count)
{
    for (int term = 0; term < term_count - 1; term++)
        date.terms[term] = date.terms[NADIR_TERM_HARMONICS + term];
    date.terms[term_count - 1] = 1;
    return date;
}

/* The mean is NaN where the dates are too few, or crowd into so little of the year that its
 * standard error would be over three times the noise. */
NADIR_INLINE void nadir_fit_season(const NadirSeasonJob *job, int term_count, const float *values,
                                   ptrdiff_t stride, NadirVector *coefficients)
{
    const NadirVector origin = nadir_last_finite(values, stride, job->date_count);
    NadirGivensFit fit;
    nadir_givens_begin(&fit, term_count);
    NadirVector count = nadir_vector_of(0);
    for (int date = 0; date < job->date_count; date++) {
        const NadirVector value = nadir_vector_load(values + date * stride) - origin;
        const NadirMask is_valid = nadir_lanes_are_finite(value);
        nadir_givens_add(&fit, term_count, job->dates[date].terms, value, is_valid);
        count += nadir_lanes_count(is_valid);
    }
    nadir_givens_solve(&fit, term_count, coefficients);
    const int mean = term_count - 1;
    const NadirMask is_determined = (count > (float)term_count) & (fit.pivots[mean] > 1.0F / 9);
    coefficients[mean] = nadir_lanes_or_missing(is_determined, coefficients[mean] + origin);
}

/* Days count from 0 here. The result is from 0 up to 365. */
NADIR_INLINE NadirVector nadir_wrap_days(NadirVector days)
{
    const float year = NADIR_DAYS_PER_YEAR;
    return days - year * nadir_vector_floor(days / year);
}

/* `curve` has each day's value. Finds where it crosses `level` nearest to the peak, on each side.
 */
NADIR_INLINE void nadir_find_season_ends(const float *curve, ptrdiff_t stride, NadirVector level,
                                         NadirVector peak, NadirVector *start, NadirVector *end)
{
    NadirVector days_before = nadir_vector_of(INFINITY);
    NadirVector days_after = nadir_vector_of(INFINITY);
    NadirVector yesterday = nadir_vector_load(curve + (NADIR_DAYS_PER_YEAR - 1) * stride) - level;
    for (int day = 0; day < NADIR_DAYS_PER_YEAR; day++) {
        const NadirVector today = nadir_vector_load(curve + day * stride) - level;
        const NadirMask crosses = (today >= 0.0F) != (yesterday >= 0.0F);
        if (nadir_mask_any(crosses)) {
            const NadirVector crossing = (float)day - today / (today - yesterday);
            const NadirVector before = nadir_wrap_days(peak - crossing);
            const NadirVector after = nadir_wrap_days(crossing - peak);
            days_before =
                nadir_vector_select(crosses & (before < days_before), before, days_before);
            days_after = nadir_vector_select(crosses & (after < days_after), after, days_after);
        }
        yesterday = today;
    }
    *start = nadir_wrap_days(peak - days_before);
    *end = nadir_wrap_days(peak + days_after);
}

/* `curve` has room for 365 days. `term_count` is the job's, apart so that it can be a constant. */
NADIR_INLINE void nadir_describe_season(const NadirSeasonJob *job, int term_count,
                                        const float *values, ptrdiff_t stride, float *curve,
                                        float *outputs)
{
    NadirVector coefficients[NADIR_MAX_TERMS];
    nadir_fit_season(job, term_count, values, stride, coefficients);
    NadirVector highest = nadir_vector_of(-INFINITY);
    NadirVector lowest = nadir_vector_of(INFINITY);
    NadirVector peak = nadir_vector_of(0);
    for (int day = 0; day < NADIR_DAYS_PER_YEAR; day++) {
        const NadirVector value = nadir_harmonic_value(coefficients, term_count - 1,
                                                       job->dates[job->date_count + day].terms);
        nadir_lanes_store(curve + day * stride, value);
        peak = nadir_vector_select(value > highest, nadir_vector_of((float)day), peak);
        highest = nadir_lanes_max(highest, value);
        lowest = nadir_vector_select(value < lowest, value, lowest);
    }
    NadirVector days[3] = {peak};
    nadir_find_season_ends(curve, stride, 0.5F * (highest + lowest), peak, &days[1], &days[2]);

    const NadirVector mean = coefficients[term_count - 1];
    const NadirVector amplitude =
        nadir_lanes_or_missing(nadir_lanes_are_finite(mean), highest - lowest);
    nadir_lanes_store(outputs + NADIR_SEASON_MEAN * stride, mean);
    nadir_lanes_store(outputs + NADIR_SEASON_AMPLITUDE * stride, amplitude);
    for (int i = 0; i < 3; i++)
        nadir_lanes_store(outputs + (NADIR_SEASON_PEAK + i) * stride,
                          nadir_lanes_or_missing(amplitude > 0.0F, days[i] + 1.0F));
}
