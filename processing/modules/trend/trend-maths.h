/* The slope of a time series and its p-value, by least squares or by Theil–Sen and Mann–Kendall.
 * Each function has a pixel's values `stride` floats apart, and the years of their dates. */
#pragma once

#include "base/portable.h"

typedef enum {
    NADIR_TREND_OLS,
    NADIR_TREND_THEIL_SEN,
} NadirTrendMethod;

/* The dates' years, counted from their middle, follow it. */
typedef struct {
    int method, gives_p_value;
} NadirTrendSettings;

NADIR_INLINE const float *nadir_trend_years(const NadirTrendSettings *job)
{
    return (const float *)(job + 1);
}

typedef struct {
    float count, slope, t_squared; /* NaN where there are too few dates for them */
} NadirLine;

NADIR_INLINE NadirLine nadir_fit_line(const float *values, ptrdiff_t stride, const float *years,
                                      int count)
{
    float n = 0;
    float x = 0;
    float y = 0;
    float xx = 0;
    float xy = 0;
    float residual_squares = 0;
    for (int i = 0; i < count; i++) {
        bool is_valid = !nadir_is_missing(values[i * stride]);
        n += is_valid ? 1 : 0;
        x += is_valid ? years[i] : 0;
        y += is_valid ? values[i * stride] : 0;
    }
    x /= n;
    y /= n;
    for (int i = 0; i < count; i++) {
        float dx = years[i] - x;
        float dy = values[i * stride] - y;
        xx += nadir_is_missing(dy) ? 0 : dx * dx;
        xy += nadir_is_missing(dy) ? 0 : dx * dy;
    }
    /* Dates are whole days, so a smaller spread is only rounding. */
    float slope = xx > 1e-6F ? xy / xx : NAN;
    for (int i = 0; i < count; i++) {
        float residual = values[i * stride] - y - slope * (years[i] - x);
        residual_squares += nadir_is_missing(residual) ? 0 : residual * residual;
    }
    NadirLine line = {n, slope,
                      n < 3        ? NAN
                      : slope == 0 ? 0
                                   : slope * xy * (n - 2) / residual_squares};
    return line;
}

/* Both tails of Student's t, by the finite series of Abramowitz and Stegun 26.7.3 and 26.7.4. */
NADIR_INLINE float nadir_t_test_p_value(NadirLine line)
{
    const int degrees_of_freedom = (int)line.count - 2;
    const int is_odd = degrees_of_freedom % 2;
    float cosine_squared = 1 / (1 + line.t_squared / (float)degrees_of_freedom);
    float sine = sqrtf(1 / (1 + (float)degrees_of_freedom / line.t_squared));
    float term = is_odd ? sqrtf(cosine_squared) : 1;
    float sum = 0;
    for (int power = is_odd; power <= degrees_of_freedom - 2; power += 2) {
        sum += term;
        term *= cosine_squared * (float)(power + 1) / (float)(power + 2);
    }
    const float two_over_pi = 0.63661977F;
    float within =
        is_odd ? two_over_pi * (atan2f(sine, sqrtf(cosine_squared)) + sine * sum) : sine * sum;
    return within > 1 ? 0 : 1 - within;
}

NADIR_INLINE float nadir_pair_slope(float earlier, float later, float years)
{
    return (later - earlier) / years;
}

/* Both tails of Mann and Kendall's test, as a normal deviate, with the corrections for tied values
 * and for continuity. The dates rise. */
NADIR_INLINE float nadir_mann_kendall_p_value(const float *values, ptrdiff_t stride, int count)
{
    float n = 0;
    int score = 0;
    float ties = 0;
    for (int i = 0; i < count; i++) {
        const float own = values[i * stride];
        if (nadir_is_missing(own))
            continue;
        int later_equals = 0;
        for (int j = i + 1; j < count; j++) {
            const float other = values[j * stride];
            score += (other > own) - (other < own);
            later_equals += other == own;
        }
        n++;
        /* Over a group of t equal values these add up to t (t - 1) (2 t + 5). */
        ties += (float)(6 * later_equals * (later_equals + 2));
    }
    if (n < 3)
        return NAN;
    const float excess = fabsf((float)score) - 1;
    const float variance = (n * (n - 1) * (2 * n + 5) - ties) / 18;
    return excess <= 0 ? 1 : erfcf(excess / sqrtf(2 * variance));
}

/* All but Theil and Sen's slope, which each back end sorts in its own way. */
NADIR_INLINE float nadir_trend(NadirTrendSettings job, const float *values, ptrdiff_t stride,
                               const float *years, int count)
{
    if (job.method == NADIR_TREND_THEIL_SEN)
        return nadir_mann_kendall_p_value(values, stride, count);
    NadirLine line = nadir_fit_line(values, stride, years, count);
    return job.gives_p_value ? nadir_t_test_p_value(line) : line.slope;
}
