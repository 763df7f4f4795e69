/* Squares of pixels in a thread group's working memory. Include thread-group-cpu.h or
 * thread-group.cuh first.
 *
 * Every thread of the group makes each call, and gets the same answer. Sums run down each column
 * and then across the columns, so they do not depend on the number of lanes or threads. */
#pragma once

#include "methods/registration/tie-point.h"

enum {
    NADIR_MAX_SUMS = 24,
    NADIR_WORK_SLACK = 32, /* floats after a buffer, which idle lanes may read */
};

/* The first column of each vector that falls to this thread. */
// NOLINTBEGIN(bugprone-macro-parentheses): the first argument is declared
#define NADIR_EACH_COLUMN(x, count)                                                                \
    for (int x = nadir_group_thread() * NADIR_LANES; (x) < (count);                                \
         (x) += NADIR_GROUP_SIZE * NADIR_LANES)
#define NADIR_EACH_ITEM(i, count)                                                                  \
    for (int i = nadir_group_thread(); (i) < (count); (i) += NADIR_GROUP_SIZE)
// NOLINTEND(bugprone-macro-parentheses)

/* A square with a margin around it. No data is NaN. */
typedef struct {
    float *values; /* at the corner of the margin */
    int pitch, side, margin;
} NadirSquare;

typedef struct {
    NadirSquare fragment, search;
    float *sums;      /* the totals, then a row of column sums for each */
    void *correlator; /* for the back end's correlation */
} NadirMatchWorkspace;

/* Of the valid pixels of a square. */
typedef struct {
    float count, mean, deviation;
} NadirWindowMoments;

/* Where the fragment fits best, from the corner of the search window. */
typedef struct {
    int x, y;
} NadirPeak;

NADIR_INLINE int nadir_square_floats(int side, int margin)
{
    int floats = (side + 2 * margin) * nadir_group_pitch(side + 2 * margin) + NADIR_WORK_SLACK;
    return nadir_divide_up(floats, NADIR_WORK_SLACK) * NADIR_WORK_SLACK;
}

NADIR_INLINE int nadir_sums_floats(const NadirTieGrid *grid)
{
    return NADIR_MAX_SUMS + nadir_max(NADIR_MAX_SUMS * nadir_group_pitch(grid->window),
                                      2 * nadir_group_pitch(nadir_search_side(grid)));
}

NADIR_INLINE int nadir_work_floats(const NadirTieGrid *grid)
{
    return nadir_square_floats(grid->window, NADIR_FRAGMENT_MARGIN) +
           nadir_square_floats(nadir_search_side(grid), NADIR_SEARCH_MARGIN) +
           nadir_sums_floats(grid);
}

NADIR_INLINE NadirSquare nadir_square_new(float *values, int side, int margin)
{
    NadirSquare square = {values, nadir_group_pitch(side + 2 * margin), side, margin};
    return square;
}

NADIR_INLINE NadirMatchWorkspace nadir_work_new(const NadirTieGrid *grid, float *memory,
                                                void *correlator)
{
    int side = nadir_search_side(grid);
    float *search = memory + nadir_square_floats(grid->window, NADIR_FRAGMENT_MARGIN);
    NadirMatchWorkspace work = {nadir_square_new(memory, grid->window, NADIR_FRAGMENT_MARGIN),
                                nadir_square_new(search, side, NADIR_SEARCH_MARGIN),
                                search + nadir_square_floats(side, NADIR_SEARCH_MARGIN),
                                correlator};
    return work;
}

NADIR_INLINE float *nadir_square_at(NadirSquare square, int x, int y)
{
    return square.values + ((y + square.margin) * square.pitch + x + square.margin);
}

/* (x, y) is the corner of the square in the band. */
NADIR_GROUP_INLINE void nadir_square_load(NadirSquare square, const NadirPlane *plane, int x, int y)
{
    NadirRect area = {x, y, square.side, square.side};
    nadir_group_barrier();
    nadir_group_load(plane, nadir_rect_grow(area, square.margin), square.values, square.pitch);
    nadir_group_barrier();
}

/* Zero where the mask is not set. */
NADIR_GROUP_INLINE NadirVector nadir_vector_keep(NadirMask mask, NadirVector lanes)
{
    return nadir_vector_select(mask, lanes, nadir_vector_of(0));
}

NADIR_GROUP_INLINE NadirMask nadir_vector_is_finite(NadirVector lanes)
{
    return nadir_vector_abs(lanes) < INFINITY;
}

/* Hands in the `count` sums of the columns from `x` on, of `side` columns in all. */
NADIR_GROUP_INLINE void nadir_sums_put(float *sums, int side, int x, const NadirVector *lanes,
                                       int count)
{
    NADIR_UNROLL
    for (int i = 0; i < count; i++)
        nadir_vector_store(&sums[NADIR_MAX_SUMS + i * nadir_group_pitch(side) + x], lanes[i]);
}

/* Leaves the totals at the start of `sums`, until the next call. */
NADIR_GROUP_INLINE void nadir_sums_total(float *sums, int side, int count)
{
    nadir_group_barrier();
    NADIR_EACH_ITEM(i, count)
    {
        const float *columns = &sums[NADIR_MAX_SUMS + i * nadir_group_pitch(side)];
        float total = 0;
        for (int x = 0; x < side; x++)
            total += columns[x];
        sums[i] = total;
    }
    nadir_group_barrier();
}

/* Totals the valid pixels' number and values, or their differences from `mean` and the squares. */
NADIR_GROUP_INLINE void nadir_square_sum(const float *corner, int pitch, int side, bool centred,
                                         float mean, float *sums)
{
    NADIR_EACH_COLUMN(x, side)
    {
        NadirVector lanes[2] = {nadir_vector_of(0), nadir_vector_of(0)};
        for (int y = 0; y < side; y++) {
            NadirVector value = nadir_vector_load(&corner[y * pitch + x]);
            NadirMask valid = nadir_vector_is_finite(value);
            value = nadir_vector_keep(valid, centred ? value - mean : value);
            lanes[0] += value;
            lanes[1] += centred ? value * value : nadir_vector_keep(valid, nadir_vector_of(1));
        }
        nadir_sums_put(sums, side, x, lanes, 2);
    }
    nadir_sums_total(sums, side, 2);
}

/* The deviation is 0 if the square is flat to within rounding, or has too few pixels. */
NADIR_GROUP_INLINE NadirWindowMoments nadir_square_moments(const float *corner, int pitch, int side,
                                                           float min_count, float *sums)
{
    nadir_square_sum(corner, pitch, side, false, 0, sums);
    NadirWindowMoments moments = {sums[1], sums[0] / sums[1], 0};
    if (moments.count < min_count)
        return moments;

    nadir_square_sum(corner, pitch, side, true, moments.mean, sums);
    float error = sums[0] / moments.count;
    float deviation = sqrtf(fmaxf(sums[1] / moments.count - error * error, 0.0F));
    moments.mean += error;
    if (deviation > 1e-6F * fabsf(moments.mean) && deviation < INFINITY)
        moments.deviation = deviation;
    return moments;
}

/* Gives the square a mean of 0 and a deviation of 1. False if it is flat or has too few pixels. */
NADIR_GROUP_INLINE bool nadir_square_standardise(NadirSquare square, float min_count, float *sums)
{
    NadirWindowMoments moments = nadir_square_moments(nadir_square_at(square, 0, 0), square.pitch,
                                                      square.side, min_count, sums);
    if (moments.deviation == 0)
        return false;
    const int outer = square.side + 2 * square.margin;
    const float scale = 1 / moments.deviation;
    NADIR_EACH_COLUMN(x, outer)
    {
        for (int y = 0; y < outer; y++) {
            float *values = &square.values[y * square.pitch + x];
            nadir_vector_store(values, (nadir_vector_load(values) - moments.mean) * scale);
        }
    }
    nadir_group_barrier();
    return true;
}

/* The length of Sobel's gradient. */
NADIR_GROUP_INLINE NadirVector nadir_sobel_magnitude(const NadirVector v[9])
{
    NadirVector falling = v[8] - v[0];
    NadirVector rising = v[2] - v[6];
    NadirVector across = falling + rising + 2.0F * (v[5] - v[3]);
    NadirVector down = falling - rising + 2.0F * (v[7] - v[1]);
    return nadir_vector_sqrt(across * across + down * down);
}

/* How far the centre stands out, against the contrast around it: a strong edge counts for no more
 * than faint texture. The values must be standardised. */
NADIR_GROUP_INLINE NadirVector nadir_texture(const NadirVector v[9])
{
    NadirVector sum = nadir_vector_of(0);
    NadirVector squares = nadir_vector_of(1e-3F);
    NADIR_UNROLL
    for (int i = 0; i < 9; i++) {
        sum += v[4] - v[i];
        squares += (v[4] - v[i]) * (v[4] - v[i]);
    }
    return sum / nadir_vector_sqrt(squares);
}

/* Replaces the values by their gradient magnitude or their texture, which takes a pixel off the
 * margin. */
NADIR_GROUP_INLINE NadirSquare nadir_square_filter(NadirSquare square, bool to_texture)
{
    square.margin--;
    const int outer = square.side + 2 * square.margin;
    for (int y = 0; y < outer; y++) {
        for (int first = 0; first < outer; first += NADIR_GROUP_SIZE * NADIR_LANES) {
            int x = first + nadir_group_thread() * NADIR_LANES;
            float *corner = &square.values[y * square.pitch + x];
            NadirVector v[9];
            NadirVector filtered = nadir_vector_of(0);
            if (x < outer) {
                NADIR_UNROLL
                for (int i = 0; i < 9; i++)
                    v[i] = nadir_vector_load(&corner[i / 3 * square.pitch + i % 3]);
                filtered = to_texture ? nadir_texture(v) : nadir_sobel_magnitude(v);
            }
            nadir_group_barrier();
            if (x < outer)
                nadir_vector_store(corner, filtered);
        }
    }
    nadir_group_barrier();
    return square;
}

/* The squared correlation with its sign, but for the fragment's constant energy. `sum` and
 * `squares` are those of the standardised search window under the fragment. A flat part of the
 * window must not win through rounding, so it is given a little energy. */
NADIR_GROUP_INLINE NadirVector nadir_peak_score(NadirVector product, NadirVector sum,
                                                NadirVector squares, float pixels, bool either_sign)
{
    NadirVector score = product * product / (squares - sum * sum * (1 / pixels) + 1e-4F * pixels);
    return either_sign ? score : nadir_vector_keep(product > 0.0F, score);
}
