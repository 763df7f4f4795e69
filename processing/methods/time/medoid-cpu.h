/* The medoid of many dates, without the distances between all pairs of them. The sum of distances
 * from a point to all dates is convex, so its tangent plane at one date bounds it from below at all
 * others. Dates are tried from the middle outwards until those bounds rule out the rest. The result
 * is exactly that of trying all. For compositing-cpu.c alone. */
#pragma once

#include "methods/time/compositing-maths.h"
#include "methods/time/sorting.h"

#define EACH_PIXEL for (int i = 0; i < NADIR_SORTED_PIXELS; i++)

enum {
    NADIR_MEDOID_MIN_DATES = 64 /* below which trying all pairs is quicker */
};

typedef struct {
    const NadirCompositing *job;
    const NadirSortedRow *values; /* the bands of each date */

    /* For each date */
    NadirSortedRow *gaps;   /* 0, or NaN if it lacks a band */
    NadirSortedRow *bounds; /* below its sum; infinite once it is tried or ruled out */
    NadirSortedRow *distance_from_middle;

    /* For each band */
    NadirSortedRow *point, *gradient;
} NadirMedoidSearch;

/* The rows that a search needs after the values. */
static inline size_t nadir_medoid_spare_rows(const NadirCompositing *job)
{
    return (size_t)3 * job->date_count + (size_t)2 * job->distance_band_count;
}

static inline const NadirSortedRow *nadir_medoid_date(const NadirMedoidSearch *search, int date)
{
    return search->values + (ptrdiff_t)date * search->job->band_count;
}

NADIR_INLINE NadirSortedRow nadir_medoid_distance(const NadirMedoidSearch *search, int date)
{
    const NadirSortedRow *bands = nadir_medoid_date(search, date);
    NadirSortedRow squares = search->gaps[date];
    for (int band = 0; band < search->job->distance_band_count; band++)
        EACH_PIXEL squares.at[i] += (search->point[band].at[i] - bands[band].at[i]) *
                                    (search->point[band].at[i] - bands[band].at[i]);
    EACH_PIXEL squares.at[i] = sqrtf(squares.at[i]);
    return squares;
}

/* The sum of distances from the search's point. It sets the gradient there, and in `weights` the
 * sum of the inverse distances. */
static inline NadirSortedRow nadir_medoid_sum(const NadirMedoidSearch *search,
                                              NadirSortedRow *restrict weights)
{
    const int band_count = search->job->distance_band_count;
    NadirSortedRow sum = {0};
    NadirSortedRow *restrict gradient = search->gradient;
    memset(gradient, 0, band_count * sizeof *gradient);
    *weights = (NadirSortedRow){0};
    for (int date = 0; date < search->job->date_count; date++) {
        const NadirSortedRow *bands = nadir_medoid_date(search, date);
        NadirSortedRow distance = nadir_medoid_distance(search, date);
        NadirSortedRow weight;
        EACH_PIXEL sum.at[i] += distance.at[i] > 0 ? distance.at[i] : 0;
        EACH_PIXEL weight.at[i] = distance.at[i] > 0 ? 1 / distance.at[i] : 0;
        EACH_PIXEL weights->at[i] += weight.at[i];
        for (int band = 0; band < band_count; band++) {
            EACH_PIXEL
            {
                float part = (search->point[band].at[i] - bands[band].at[i]) * weight.at[i];
                gradient[band].at[i] += weight.at[i] > 0 ? part : 0;
            }
        }
    }
    return sum;
}

/* Moves the point near the geometric median, by Weiszfeld's iteration from the origin. */
static inline void nadir_medoid_begin(const NadirMedoidSearch *search)
{
    const int iterations = 4;
    const NadirCompositing *job = search->job;
    memset(search->point, 0, job->distance_band_count * sizeof *search->point);
    for (int iteration = 0; iteration < iterations; iteration++) {
        NadirSortedRow weights;
        nadir_medoid_sum(search, &weights);
        for (int band = 0; band < job->distance_band_count; band++)
            EACH_PIXEL search->point[band].at[i] -=
                weights.at[i] > 0 ? search->gradient[band].at[i] / weights.at[i] : 0;
    }
    for (int date = 0; date < job->date_count; date++) {
        search->distance_from_middle[date] = nadir_medoid_distance(search, date);
        EACH_PIXEL search->bounds[date].at[i] = search->gaps[date].at[i] == 0 ? 0 : INFINITY;
    }
}

/* Puts the point on each pixel's most central date that may still beat `lowest`. Pixels without one
 * get -1, and the result is whether any has one. */
static inline bool nadir_medoid_choose(const NadirMedoidSearch *search, const float *lowest,
                                       int *restrict chosen)
{
    const float rounding = 1.001F;
    float nearest[NADIR_SORTED_PIXELS];
    EACH_PIXEL nearest[i] = INFINITY;
    EACH_PIXEL chosen[i] = -1;
    for (int date = 0; date < search->job->date_count; date++) {
        EACH_PIXEL
        {
            float bound = search->bounds[date].at[i];
            float distance_from_middle = search->distance_from_middle[date].at[i];
            bool wins = (bound < INFINITY) & (bound <= lowest[i] * rounding) &
                        (distance_from_middle <= nearest[i]);
            chosen[i] = wins ? date : chosen[i];
            nearest[i] = wins ? distance_from_middle : nearest[i];
        }
    }
    bool has_any = false;
    EACH_PIXEL
    {
        if (chosen[i] < 0)
            continue;
        has_any = true;
        search->bounds[chosen[i]].at[i] = INFINITY;
        for (int band = 0; band < search->job->distance_band_count; band++)
            search->point[band].at[i] = nadir_medoid_date(search, chosen[i])[band].at[i];
    }
    return has_any;
}

static inline void nadir_medoid_raise_bounds(const NadirMedoidSearch *search,
                                             const NadirSortedRow *sum)
{
    for (int date = 0; date < search->job->date_count; date++) {
        const NadirSortedRow *bands = nadir_medoid_date(search, date);
        NadirSortedRow tangent = *sum;
        for (int band = 0; band < search->job->distance_band_count; band++)
            EACH_PIXEL tangent.at[i] +=
                search->gradient[band].at[i] * (bands[band].at[i] - search->point[band].at[i]);
        float *restrict bounds = search->bounds[date].at;
        EACH_PIXEL bounds[i] = tangent.at[i] > bounds[i] ? tangent.at[i] : bounds[i];
    }
}

/* `spare` begins with the dates' gaps. Of equal dates the last wins. */
static inline void nadir_find_medoids(const NadirCompositing *job, const NadirSortedRow *values,
                                      NadirSortedRow *spare, float *output)
{
    const ptrdiff_t dates = job->date_count;
    const NadirMedoidSearch search = {.job = job,
                                      .values = values,
                                      .gaps = spare,
                                      .bounds = spare + dates,
                                      .distance_from_middle = spare + 2 * dates,
                                      .point = spare + 3 * dates,
                                      .gradient = spare + 3 * dates + job->distance_band_count};
    nadir_medoid_begin(&search);
    float lowest[NADIR_SORTED_PIXELS];
    int chosen[NADIR_SORTED_PIXELS];
    EACH_PIXEL lowest[i] = INFINITY;
    EACH_PIXEL output[i] = NAN;
    while (nadir_medoid_choose(&search, lowest, chosen)) {
        NadirSortedRow weights;
        NadirSortedRow sum = nadir_medoid_sum(&search, &weights);
        EACH_PIXEL
        {
            bool wins =
                sum.at[i] < lowest[i] || (sum.at[i] == lowest[i] && (float)chosen[i] > output[i]);
            if (chosen[i] >= 0 && wins) {
                lowest[i] = sum.at[i];
                output[i] = (float)chosen[i];
            }
        }
        nadir_medoid_raise_bounds(&search, &sum);
    }
}
