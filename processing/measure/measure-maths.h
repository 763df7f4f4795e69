/* Which pixels lie in a polygon, and the moments from which statistics come. */
#pragma once

#include "core/portable.h"

/* In pixels from the raster's outer corner, so the first pixel's centre is (0.5, 0.5). */
typedef struct {
    double x, y;
} NadirVertex;

/* The settings of an outline node. Its vertices follow it in memory. */
typedef struct {
    int64_t vertex_count;
} NadirOutline;

NADIR_INLINE const NadirVertex *nadir_outline_vertices(const NadirOutline *outline)
{
    return (const NadirVertex *)(outline + 1);
}

/* The first pixel whose centre is not before `position`, kept within first..end. */
NADIR_INLINE int nadir_first_centre(double position, int first, int end)
{
    double pixel = ceil(position - 0.5);
    return pixel > first ? (pixel < end ? (int)pixel : end) : first;
}

/* The column of row `y` from which an edge turns inside to outside or back, or `end` if it does not
 * cross the row. Two polygons that share the edge never share a pixel. */
NADIR_INLINE int nadir_edge_column(NadirVertex a, NadirVertex b, int y, int first, int end)
{
    NadirVertex top = a.y < b.y ? a : b, bottom = a.y < b.y ? b : a;
    double centre = y + 0.5;
    if (centre < top.y || centre >= bottom.y)
        return end;
    return nadir_first_centre(top.x + (centre - top.y) * (bottom.x - top.x) / (bottom.y - top.y),
                              first, end);
}

NADIR_INLINE bool nadir_is_measurable(float value)
{
    return fabsf(value) < INFINITY;
}

/* All zero when empty. */
typedef struct {
    double count, mean;
    double squares; /* the sum of squared distances from the mean */
    float minimum, maximum;
} NadirMoments;

/* Sums of distances from `origin`. That is one of the values, so that the squares do not cancel. */
typedef struct {
    double sum, squares;
    float origin, minimum, maximum;
    int count;
} NadirSums;

NADIR_INLINE NadirMoments nadir_sums_moments(NadirSums sums)
{
    double shift = sums.count > 0 ? sums.sum / sums.count : 0;
    NadirMoments moments = {(double)sums.count, sums.origin + shift,
                            sums.squares - sums.sum * shift, sums.minimum, sums.maximum};
    return moments;
}

/* The pairwise update of Chan, Golub and LeVeque. */
NADIR_INLINE NadirMoments nadir_moments_merge(NadirMoments a, NadirMoments b)
{
    if (a.count == 0 || b.count == 0)
        return a.count == 0 ? b : a;
    double share = b.count / (a.count + b.count), distance = b.mean - a.mean;
    NadirMoments both = {a.count + b.count, a.mean + distance * share,
                         a.squares + b.squares + distance * distance * a.count * share,
                         b.minimum < a.minimum ? b.minimum : a.minimum,
                         b.maximum > a.maximum ? b.maximum : a.maximum};
    return both;
}

/* A partial of the statistics. The moments of each input follow it in memory. */
typedef struct {
    int64_t input_count;
} NadirMomentsList;

NADIR_INLINE size_t nadir_moments_list_size(int input_count)
{
    return sizeof(NadirMomentsList) + input_count * sizeof(NadirMoments);
}

NADIR_INLINE NadirMoments *nadir_moments_of(const NadirMomentsList *list)
{
    return (NadirMoments *)(list + 1);
}
