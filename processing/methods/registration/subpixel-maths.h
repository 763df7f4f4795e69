/* Refines a peak of correlation to a fraction of a pixel.
 *
 * A curve through the correlations at whole offsets is drawn towards them. So the search window
 * itself is interpolated, and Newton's method finds the offset at which what the fragment leaves
 * unexplained no longer correlates with the fragment's slopes. Only pixels that are valid in both
 * count. */
#pragma once

#include "methods/registration/square-maths.h"

/* Sums over the fragment T, its slopes Gx and Gy, and the interpolated window. */
enum {
    NADIR_SUM_COUNT,
    NADIR_SUM_GX,
    NADIR_SUM_GY,
    NADIR_SUM_ENERGY, /* Gx² + Gy², then its moments in x and y */
    NADIR_SUM_ENERGY_X,
    NADIR_SUM_ENERGY_Y,
    NADIR_SUM_VALUE_SQUARES,
    /* Each of these is four sums: of a quantity alone, and times T, Gx and Gy. */
    NADIR_SUM_FRAGMENT,
    NADIR_SUM_VALUE = NADIR_SUM_FRAGMENT + 4,
    NADIR_SUM_SLOPE_X = NADIR_SUM_VALUE + 4,
    NADIR_SUM_SLOPE_Y = NADIR_SUM_SLOPE_X + 4,
    NADIR_SUBPIXEL_SUMS = NADIR_SUM_SLOPE_Y + 4,
};

typedef struct {
    int first; /* the first of the four pixels */
    float value[4], slope[4];
} NadirCubic;

/* Lagrange's cubic, which shifts coarse detail more truly than Keys' does. */
NADIR_INLINE NadirCubic nadir_cubic_at(float offset)
{
    float whole = floorf(offset);
    float f = offset - whole;
    float a = f + 1;
    float b = f - 1;
    float c = f - 2;
    NadirCubic cubic = {(int)whole - 1,
                        {-f * b * c / 6, a * b * c / 2, -a * f * c / 2, a * f * b / 6},
                        {-(b * c + f * c + f * b) / 6, (b * c + a * c + a * b) / 2,
                         -(f * c + a * c + a * f) / 2, (f * b + a * b + a * f) / 6}};
    return cubic;
}

NADIR_GROUP_INLINE NadirVector nadir_subpixel_weights(const float weights[4],
                                                      const NadirVector samples[4])
{
    NadirVector sum = weights[0] * samples[0];
    NADIR_UNROLL
    for (int i = 1; i < 4; i++)
        sum = nadir_vector_fma(nadir_vector_of(weights[i]), samples[i], sum);
    return sum;
}

/* Moves the last four interpolated rows on by one. */
NADIR_GROUP_INLINE void nadir_roll_rows(const NadirCubic *across, const float *row,
                                        NadirVector values[4], NadirVector slopes[4])
{
    NadirVector samples[4];
    NADIR_UNROLL
    for (int i = 0; i < 4; i++)
        samples[i] = nadir_vector_load(row + i);
    NADIR_UNROLL
    for (int i = 0; i < 3; i++) {
        values[i] = values[i + 1];
        slopes[i] = slopes[i + 1];
    }
    values[3] = nadir_subpixel_weights(across->value, samples);
    slopes[3] = nadir_subpixel_weights(across->slope, samples);
}

NADIR_GROUP_INLINE void nadir_add_products(NadirVector *sums, NadirVector value, NadirVector t,
                                           NadirVector gx, NadirVector gy)
{
    sums[0] += value;
    sums[1] = nadir_vector_fma(value, t, sums[1]);
    sums[2] = nadir_vector_fma(value, gx, sums[2]);
    sums[3] = nadir_vector_fma(value, gy, sums[3]);
}

NADIR_GROUP_INLINE void nadir_subpixel_sum_columns(const NadirMatchWorkspace *work,
                                                   const NadirCubic *across, const NadirCubic *down,
                                                   int x, NadirVector *sums)
{
    const NadirSquare fragment = work->fragment;
    const NadirSquare search = work->search;
    NadirVector values[4], slopes[4];
    NADIR_UNROLL
    for (int i = 0; i < 4; i++)
        values[i] = slopes[i] = nadir_vector_of(0);
    NADIR_UNROLL
    for (int i = 0; i < 3; i++)
        nadir_roll_rows(across, nadir_square_at(search, x + across->first, down->first + i), values,
                        slopes);

    for (int y = 0; y < fragment.side; y++) {
        nadir_roll_rows(across, nadir_square_at(search, x + across->first, down->first + y + 3),
                        values, slopes);
        const float *centre = nadir_square_at(fragment, x, y);
        NadirVector t = nadir_vector_load(centre);
        NadirVector value = nadir_subpixel_weights(down->value, values);
        NadirVector gx = nadir_vector_load(centre + 1) - nadir_vector_load(centre - 1);
        NadirVector gy =
            nadir_vector_load(centre + fragment.pitch) - nadir_vector_load(centre - fragment.pitch);
        NadirMask valid = nadir_vector_is_finite((t + value) + (gx + gy));
        t = nadir_vector_keep(valid, t);
        gx = nadir_vector_keep(valid, gx);
        gy = nadir_vector_keep(valid, gy);
        value = nadir_vector_keep(valid, value);

        NadirVector energy = gx * gx + gy * gy;
        sums[NADIR_SUM_COUNT] += nadir_vector_keep(valid, nadir_vector_of(1));
        sums[NADIR_SUM_GX] += gx;
        sums[NADIR_SUM_GY] += gy;
        sums[NADIR_SUM_ENERGY] += energy;
        sums[NADIR_SUM_ENERGY_Y] += energy * (float)y;
        sums[NADIR_SUM_VALUE_SQUARES] += value * value;
        nadir_add_products(sums + NADIR_SUM_FRAGMENT, t, t, gx, gy);
        nadir_add_products(sums + NADIR_SUM_VALUE, value, t, gx, gy);
        nadir_add_products(sums + NADIR_SUM_SLOPE_X,
                           nadir_vector_keep(valid, nadir_subpixel_weights(down->value, slopes)), t,
                           gx, gy);
        nadir_add_products(sums + NADIR_SUM_SLOPE_Y,
                           nadir_vector_keep(valid, nadir_subpixel_weights(down->slope, values)), t,
                           gx, gy);
    }
    sums[NADIR_SUM_ENERGY_X] = sums[NADIR_SUM_ENERGY] * nadir_vector_columns(x);
}

NADIR_GROUP_INLINE void nadir_subpixel_sum(const NadirMatchWorkspace *work, float offset_x,
                                           float offset_y)
{
    NADIR_EACH_COLUMN(x, work->fragment.side)
    {
        const NadirCubic across = nadir_cubic_at(offset_x);
        const NadirCubic down = nadir_cubic_at(offset_y);
        NadirVector lanes[NADIR_SUBPIXEL_SUMS];
        NADIR_UNROLL
        for (int i = 0; i < NADIR_SUBPIXEL_SUMS; i++)
            lanes[i] = nadir_vector_of(0);
        nadir_subpixel_sum_columns(work, &across, &down, x, lanes);
        nadir_sums_put(work->sums, work->fragment.side, x, lanes, NADIR_SUBPIXEL_SUMS);
    }
    nadir_sums_total(work->sums, work->fragment.side, NADIR_SUBPIXEL_SUMS);
}

/* The places of the products among a quantity's four sums. */
enum {
    NADIR_WITH_T = 1,
    NADIR_WITH_GX,
    NADIR_WITH_GY,
};

/* The covariance, times the count, of a quantity with T, Gx or Gy. */
NADIR_INLINE float nadir_covariance(const float *sums, int quantity, int with)
{
    float other =
        with == NADIR_WITH_T ? sums[NADIR_SUM_FRAGMENT] : sums[NADIR_SUM_GX + with - NADIR_WITH_GX];
    return sums[quantity + with] - sums[quantity] * (other / sums[NADIR_SUM_COUNT]);
}

/* The same with a slope, once the part that goes with T is taken out. */
NADIR_INLINE float nadir_partial_covariance(const float *sums, int quantity, int slope)
{
    return nadir_covariance(sums, quantity, slope) -
           nadir_covariance(sums, quantity, NADIR_WITH_T) *
               (nadir_covariance(sums, NADIR_SUM_FRAGMENT, slope) /
                nadir_covariance(sums, NADIR_SUM_FRAGMENT, NADIR_WITH_T));
}

NADIR_INLINE float nadir_subpixel_correlation(const float *sums)
{
    float variance = sums[NADIR_SUM_VALUE_SQUARES] -
                     sums[NADIR_SUM_VALUE] * sums[NADIR_SUM_VALUE] / sums[NADIR_SUM_COUNT];
    return nadir_covariance(sums, NADIR_SUM_VALUE, NADIR_WITH_T) /
           sqrtf(variance * nadir_covariance(sums, NADIR_SUM_FRAGMENT, NADIR_WITH_T));
}

/* Newton's step, at most half a pixel each way. False on a saddle, or on a ridge along which the
 * fragment could slide. */
NADIR_INLINE bool nadir_newton_step(const float *sums, float correlation, float step[2])
{
    const float min_roundness = 0.01F;
    float ex = nadir_partial_covariance(sums, NADIR_SUM_VALUE, NADIR_WITH_GX);
    float ey = nadir_partial_covariance(sums, NADIR_SUM_VALUE, NADIR_WITH_GY);
    float xx = nadir_partial_covariance(sums, NADIR_SUM_SLOPE_X, NADIR_WITH_GX);
    float xy = nadir_partial_covariance(sums, NADIR_SUM_SLOPE_Y, NADIR_WITH_GX);
    float yx = nadir_partial_covariance(sums, NADIR_SUM_SLOPE_X, NADIR_WITH_GY);
    float yy = nadir_partial_covariance(sums, NADIR_SUM_SLOPE_Y, NADIR_WITH_GY);
    float determinant = xx * yy - xy * yx;
    float trace = xx + yy;
    step[0] = nadir_clamp((xy * ey - yy * ex) / determinant, -0.5F, 0.5F);
    step[1] = nadir_clamp((yx * ex - xx * ey) / determinant, -0.5F, 0.5F);
    return trace * correlation > 0 && determinant > min_roundness * trace * trace;
}

/* The results that replace the sums. */
enum {
    NADIR_SUBPIXEL_CORRELATION, /* NaN if there is too little to correlate */
    NADIR_SUBPIXEL_X,
    NADIR_SUBPIXEL_Y,
    NADIR_SUBPIXEL_STEP_X, /* NaN if there is no step to take */
    NADIR_SUBPIXEL_STEP_Y,
};

/* One thread replaces the totals by these, and spares the others the divisions. */
NADIR_GROUP_INLINE void nadir_subpixel_solve(const NadirTieGrid *grid, float *sums)
{
    if (nadir_group_thread() == 0) {
        float correlation = nadir_subpixel_correlation(sums);
        float step[2];
        float energy = sums[NADIR_SUM_ENERGY];
        float x = sums[NADIR_SUM_ENERGY_X] / energy;
        float y = sums[NADIR_SUM_ENERGY_Y] / energy;
        bool has_step = nadir_newton_step(sums, correlation, step);
        /* Where the gaps of two scenes alternate, they share few pixels. Chance then gives higher
         * correlations, so the shortfall from 1 counts for more. */
        float scarcity = nadir_min_valid_pixels(grid) / sums[NADIR_SUM_COUNT];
        float discounted = 1 - (1 - fabsf(correlation)) * scarcity;
        bool is_enough = energy > 0 && (scarcity <= 1 || (scarcity <= 4 && discounted > 0.5F));
        if (scarcity > 1)
            correlation = copysignf(discounted, correlation);
        sums[NADIR_SUBPIXEL_CORRELATION] = is_enough ? correlation : NAN;
        sums[NADIR_SUBPIXEL_X] = x;
        sums[NADIR_SUBPIXEL_Y] = y;
        sums[NADIR_SUBPIXEL_STEP_X] = has_step ? step[0] : NAN;
        sums[NADIR_SUBPIXEL_STEP_Y] = step[1];
    }
    nadir_group_barrier();
}

/* Rounding errors of the sums are smaller than this grain, so whole shifts come out whole. */
NADIR_INLINE float nadir_round_shift(float shift)
{
    return floorf(shift * 4096 + 0.5F) / 4096;
}

/* The point's position is from the fragment's corner, at the centre of its detail, since that is
 * where the shift holds if it varies across the fragment. Its correlation keeps its sign. */
NADIR_GROUP_INLINE NadirTiePoint nadir_subpixel_peak(const NadirTieGrid *grid,
                                                     const NadirMatchWorkspace *work,
                                                     NadirPeak peak)
{
    const int max_steps = 8;
    const float tolerance = 0.02F;
    const float max_shift = (float)grid->reach + 1.5F;
    const float *sums = work->sums;
    float dx = (float)(peak.x - grid->reach);
    float dy = (float)(peak.y - grid->reach);
    NadirTiePoint point = {0, 0, dx, dy, 0, NADIR_TIE_NONE};

    for (int i = 0; i < max_steps && fabsf(dx) <= max_shift && fabsf(dy) <= max_shift; i++) {
        nadir_subpixel_sum(work, dx + (float)grid->reach, dy + (float)grid->reach);
        nadir_subpixel_solve(grid, work->sums);
        const float correlation = sums[NADIR_SUBPIXEL_CORRELATION];
        const float *step = sums + NADIR_SUBPIXEL_STEP_X;
        if (!(fabsf(correlation) < 2))
            break;
        point.x = sums[NADIR_SUBPIXEL_X];
        point.y = sums[NADIR_SUBPIXEL_Y];
        point.correlation = nadir_clamp(correlation, -1, 1);
        point.kind = NADIR_TIE_UNRESOLVED;
        if (!(fabsf(step[0]) < 1))
            break;
        dx += step[0];
        dy += step[1];
        if (fabsf(step[0]) < tolerance && fabsf(step[1]) < tolerance) {
            point.dx = nadir_round_shift(dx);
            point.dy = nadir_round_shift(dy);
            point.kind = correlation > 0 ? NADIR_TIE_INTENSITY : NADIR_TIE_INVERTED;
            break;
        }
    }
    return point;
}
