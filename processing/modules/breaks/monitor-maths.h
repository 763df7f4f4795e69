/* BFAST Monitor (Verbesselt, Zeileis and Herold 2012), with a trend and one harmonic. Each function
 * has a pixel's values `stride` floats apart. The fit takes the pixels of a vector at once. */
#pragma once

#include "engine/transfer.h"
#include "methods/time/harmonics-maths.h"
#include "modules/breaks/breaks-maths.h"

enum {
    NADIR_MONITOR_TERMS = 4,
    NADIR_MONITOR_MIN_DATES = 8, /* of the stable history, so that the moving sum has two */
};

typedef struct {
    int date_count, history_count;
    NadirHarmonicDate dates[];
} NadirMonitorJob;

typedef struct {
    NadirVector coefficients[NADIR_MONITOR_TERMS];
    NadirVector stable_count;
    NadirVector deviation; /* NaN where the history is too short */
} NadirMonitorFit;

/* Fills in the history's recursive residuals from its end backwards. Gaps and the first four dates
 * have NaN. Gives the number of valid dates. */
NADIR_INLINE NadirVector nadir_list_recursive_residuals(const NadirMonitorJob *job,
                                                        const float *values, ptrdiff_t stride,
                                                        NadirVector origin, float *residuals)
{
    NadirGivensFit fit;
    nadir_givens_begin(&fit, NADIR_MONITOR_TERMS);
    NadirVector count = nadir_vector_of(0);
    for (int date = job->history_count - 1; date >= 0; date--) {
        const NadirVector value = nadir_vector_load(values + date * stride) - origin;
        const NadirMask is_valid = nadir_lanes_are_finite(value);
        const NadirVector residual =
            nadir_givens_add(&fit, NADIR_MONITOR_TERMS, job->dates[date].terms, value, is_valid);
        count += nadir_lanes_count(is_valid);
        const NadirMask counts = is_valid & (count > (float)NADIR_MONITOR_TERMS);
        nadir_lanes_store(residuals + date * stride, nadir_lanes_or_missing(counts, residual));
    }
    return count;
}

/* The number of dates at the history's end that pass the reverse-ordered CUSUM test at 5 %. */
NADIR_INLINE NadirVector nadir_count_stable_dates(const NadirMonitorJob *job,
                                                  const float *residuals, ptrdiff_t stride,
                                                  NadirVector valid_count,
                                                  NadirVector min_deviation)
{
    const NadirVector count = valid_count - (float)NADIR_MONITOR_TERMS;
    NadirVector total = nadir_vector_of(0);
    for (int date = 0; date < job->history_count; date++) {
        const NadirVector residual = nadir_vector_load(residuals + date * stride);
        total += nadir_lanes_or_zero(nadir_lanes_are_finite(residual), residual);
    }
    const NadirVector mean = total / count;
    NadirVector squares = nadir_vector_of(0);
    for (int date = 0; date < job->history_count; date++) {
        const NadirVector offset = nadir_vector_load(residuals + date * stride) - mean;
        squares += nadir_lanes_or_zero(nadir_lanes_are_finite(offset), offset * offset);
    }
    const NadirVector deviation =
        nadir_lanes_max(nadir_lanes_sqrt(squares / (count - 1.0F)), min_deviation);
    const NadirVector boundary = 0.9478982F * deviation * nadir_lanes_sqrt(count);
    const NadirVector widening = 2.0F * boundary / count;

    NadirVector stable_count = valid_count;
    NadirVector sum = nadir_vector_of(0);
    NadirVector summed = nadir_vector_of(0);
    for (int date = job->history_count - 1; date >= 0; date--) {
        const NadirVector residual = nadir_vector_load(residuals + date * stride);
        const NadirMask is_valid = nadir_lanes_are_finite(residual);
        const NadirVector passed = summed + (float)NADIR_MONITOR_TERMS;
        sum += nadir_lanes_or_zero(is_valid, residual);
        summed += nadir_lanes_count(is_valid);
        const NadirMask crosses = nadir_vector_abs(sum) > boundary + widening * summed;
        stable_count = nadir_vector_select(crosses & (passed < stable_count), passed, stable_count);
    }
    return stable_count;
}

/* Fits the stable history. The values become the residuals, and NaN before that history. `spare`
 * has room for the history. */
NADIR_INLINE NadirMonitorFit nadir_fit_history(const NadirMonitorJob *job, float *values,
                                               ptrdiff_t stride, float *spare)
{
    const NadirVector origin = nadir_last_finite(values, stride, job->history_count);
    const NadirVector rounding = NADIR_RELATIVE_NOISE * nadir_vector_abs(origin);
    const NadirVector valid_count =
        nadir_list_recursive_residuals(job, values, stride, origin, spare);
    NadirMonitorFit result;
    result.stable_count = nadir_count_stable_dates(job, spare, stride, valid_count, rounding);

    NadirGivensFit fit;
    nadir_givens_begin(&fit, NADIR_MONITOR_TERMS);
    NadirVector count = nadir_vector_of(0);
    NadirVector squares = nadir_vector_of(0);
    for (int date = job->history_count - 1; date >= 0; date--) {
        const NadirVector value = nadir_vector_load(values + date * stride);
        const NadirMask is_used = nadir_lanes_are_finite(value) & (count < result.stable_count);
        const NadirVector residual = nadir_givens_add(
            &fit, NADIR_MONITOR_TERMS, job->dates[date].terms, value - origin, is_used);
        squares += residual * residual;
        count += nadir_lanes_count(is_used);
        nadir_lanes_store(values + date * stride, nadir_lanes_or_missing(is_used, value));
    }
    nadir_givens_solve(&fit, NADIR_MONITOR_TERMS, result.coefficients);
    for (int date = 0; date < job->date_count; date++) {
        const NadirVector residual =
            nadir_vector_load(values + date * stride) - origin -
            nadir_harmonic_value(result.coefficients, NADIR_MONITOR_TERMS, job->dates[date].terms);
        nadir_lanes_store(values + date * stride,
                          nadir_lanes_or_missing(nadir_lanes_are_finite(residual), residual));
    }
    result.coefficients[NADIR_TERM_CONSTANT] += origin;
    const NadirVector deviation = nadir_lanes_sqrt(squares / (count - (float)NADIR_MONITOR_TERMS));
    result.deviation = nadir_lanes_or_missing(count >= (float)NADIR_MONITOR_MIN_DATES,
                                              nadir_lanes_max(deviation, rounding));
    return result;
}

/* The first date at which one pixel's moving sum of residuals (MOSUM) crosses its boundary at 5 %,
 * or NaN. `window` has room for all dates. */
NADIR_INLINE float nadir_find_crossing(const NadirMonitorJob *job, const float *residuals,
                                       ptrdiff_t stride, int stable_count, float deviation,
                                       float *window)
{
    if (nadir_is_missing(deviation))
        return NAN;
    const int width = stable_count / 4;
    int count = 0;
    for (int date = job->history_count - 1; count < width; date--) {
        const float residual = residuals[date * stride];
        window[(width - 1 - count) * stride] = residual;
        count += !nadir_is_missing(residual);
    }
    float sum = 0;
    for (int i = 0; i < width; i++)
        sum += window[i * stride];

    const float least_boundary = 1.341825F * deviation * sqrtf(2 * (float)stable_count);
    for (int date = job->history_count; date < job->date_count; date++) {
        const float residual = residuals[date * stride];
        const bool is_valid = !nadir_is_missing(residual);
        window[count * stride] = residual;
        sum += is_valid ? residual - window[(count - width) * stride] : 0;
        count += is_valid;
        if (fabsf(sum) <= least_boundary || count == width)
            continue;
        const float ratio = (float)(stable_count + count - width) / (float)stable_count;
        if (fabsf(sum) > least_boundary * sqrtf(fmaxf(1, nadir_log(ratio))))
            return job->dates[date].decimal_year;
    }
    return NAN;
}

/* Completes one pixel's outputs, whose magnitude is the median residual of the monitoring period.
 * The automatic limit is twice the noise of the history. */
NADIR_INLINE void nadir_finish_monitoring(float *outputs, ptrdiff_t stride, float deviation)
{
    float *magnitude = outputs + NADIR_FIT_MAGNITUDE * stride;
    if (nadir_is_missing(deviation))
        *magnitude = NAN;
    outputs[NADIR_FIT_AUTOMATIC_LIMIT * stride] =
        nadir_is_missing(*magnitude) ? NAN : 2 * deviation;
}
