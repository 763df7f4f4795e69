/* Each function has a pixel's values `stride` floats apart, and the years of their dates. */
#pragma once

#include "base/portable.h"

typedef enum {
    NADIR_TREND_OLS,
    NADIR_TREND_THEIL_SEN,
} NadirTrendMethod;

/* The dates' years, counted from their middle, follow it. */
typedef struct {
    int method, gives_significance;
} NadirTrending;

typedef struct {
    float count, slope, t_squared; /* NaN where there are too few dates for them */
} NadirLine;

NADIR_INLINE NadirLine nadir_fit_line(const float *values, ptrdiff_t stride, const float *years,
                                      int count)
{
    float n = 0, x = 0, y = 0, xx = 0, xy = 0, rest = 0;
    for (int i = 0; i < count; i++) {
        bool is_valid = !nadir_is_missing(values[i * stride]);
        n += is_valid ? 1 : 0;
        x += is_valid ? years[i] : 0;
        y += is_valid ? values[i * stride] : 0;
    }
    x /= n;
    y /= n;
    for (int i = 0; i < count; i++) {
        float dx = years[i] - x, dy = values[i * stride] - y;
        xx += nadir_is_missing(dy) ? 0 : dx * dx;
        xy += nadir_is_missing(dy) ? 0 : dx * dy;
    }
    /* Dates are whole days, so a smaller spread is only rounding. */
    float slope = xx > 1e-6F ? xy / xx : NAN;
    for (int i = 0; i < count; i++) {
        float residual = values[i * stride] - y - slope * (years[i] - x);
        rest += nadir_is_missing(residual) ? 0 : residual * residual;
    }
    NadirLine line = {n, slope, n < 3 ? NAN : slope == 0 ? 0 : slope * xy * (n - 2) / rest};
    return line;
}

/* Both tails of Student's t, by the finite series of Abramowitz and Stegun 26.7.3 and 26.7.4. */
NADIR_INLINE float nadir_line_significance(NadirLine line)
{
    const int freedom = (int)line.count - 2, is_odd = freedom % 2;
    float cosine_squared = 1 / (1 + line.t_squared / (float)freedom),
          sine = sqrtf(1 / (1 + (float)freedom / line.t_squared));
    float term = is_odd ? sqrtf(cosine_squared) : 1, sum = 0;
    for (int power = is_odd; power <= freedom - 2; power += 2) {
        sum += term;
        term *= cosine_squared * (float)(power + 1) / (float)(power + 2);
    }
    float within =
        is_odd ? 0.63661977F * (atan2f(sine, sqrtf(cosine_squared)) + sine * sum) : sine * sum;
    return within > 1 ? 0 : 1 - within;
}

/* NaN for two values of one day. */
NADIR_INLINE float nadir_pair_slope(float earlier, float later, float years)
{
    return years > 0 ? (later - earlier) / years : NAN;
}

/* Both tails of Mann and Kendall's test, as a normal deviate and with the correction for ties. */
NADIR_INLINE float nadir_order_significance(const float *values, ptrdiff_t stride,
                                            const float *years, int count)
{
    float n = 0, score = 0, ties[2][3] = {{0, 0, 0}, {0, 0, 0}};
    for (int i = 0; i < count; i++) {
        const float own = values[i * stride];
        if (nadir_is_missing(own))
            continue;
        int order = 0, equals[2] = {-1, -1};
        for (int j = 0; j < count; j++) {
            const float other = values[j * stride];
            order += (years[j] > years[i]) * ((other > own) - (other < own));
            equals[0] += other == own;
            equals[1] += (years[j] == years[i]) & !nadir_is_missing(other);
        }
        n++;
        score += (float)order;
        for (int axis = 0; axis < 2; axis++) {
            ties[axis][0] += (float)equals[axis];
            ties[axis][1] += (float)(equals[axis] * (equals[axis] - 1));
            ties[axis][2] += (float)(equals[axis] * (2 * equals[axis] + 7));
        }
    }
    float pairs = n * (n - 1), variance = (pairs * (2 * n + 5) - ties[0][2] - ties[1][2]) / 18 +
                                          ties[0][0] * ties[1][0] / (2 * pairs) +
                                          ties[0][1] * ties[1][1] / (9 * pairs * (n - 2));
    return n < 3 ? NAN : score == 0 ? 1 : erfcf(fabsf(score) / sqrtf(2 * variance));
}

/* All but Theil and Sen's slope, which each back end sorts in its own way. */
NADIR_INLINE float nadir_trend(NadirTrending job, const float *values, ptrdiff_t stride,
                               const float *years, int count)
{
    if (job.method == NADIR_TREND_THEIL_SEN)
        return nadir_order_significance(values, stride, years, count);
    NadirLine line = nadir_fit_line(values, stride, years, count);
    return job.gives_significance ? nadir_line_significance(line) : line.slope;
}
