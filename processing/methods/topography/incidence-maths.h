/* The cosine of the sun's angle to the ground, with slopes by Horn 1981. */
#pragma once

#include "base/portable.h"

typedef struct {
    float sun[3]; /* a unit vector: to the right, down the grid and up from the ground */
    /* From elevation differences to slopes. `across` is that of the first row. */
    float across, down;
    float widening;   /* of `across` in each row, as on a grid in degrees */
    float min_cosine; /* to which lower results are raised */
    int width, height;
} NadirShading;

/* Half the rise from one side of a pixel to the other. Beside a gap or an edge it is that of the
 * side that is there. */
NADIR_INLINE float nadir_rise(float before, float centre, float after, bool is_first, bool is_last)
{
    bool has_before = !nadir_is_missing(before) & !is_first;
    bool has_after = !nadir_is_missing(after) & !is_last;
    float back = centre - before;
    float ahead = after - centre;
    float both = 0.5F * (after - before);
    float one_sided = has_after ? ahead : back;
    return has_before & has_after ? both : has_before | has_after ? one_sided : NAN;
}

/* Horn's mean of three rises, in which the middle one stands in for one that is not known. */
NADIR_INLINE float nadir_slope(const float *at, ptrdiff_t along, ptrdiff_t aside, bool is_first,
                               bool is_last)
{
    float middle = nadir_rise(at[-along], at[0], at[along], is_first, is_last);
    float one = nadir_rise(at[-aside - along], at[-aside], at[along - aside], is_first, is_last);
    float other = nadir_rise(at[aside - along], at[aside], at[along + aside], is_first, is_last);
    middle = nadir_is_missing(middle) ? 0 : middle;
    return 0.5F * middle + 0.25F * ((nadir_is_missing(one) ? middle : one) +
                                    (nadir_is_missing(other) ? middle : other));
}

NADIR_INLINE float nadir_shade_hill(const void *settings, const float *const *centres,
                                    ptrdiff_t pitch, int x, int y)
{
    const NadirShading *shading = (const NadirShading *)settings;
    const float *at = centres[0];
    float dx = nadir_slope(at, 1, pitch, x == 0, x == shading->width - 1) *
               (shading->across + shading->widening * (float)y);
    float dy = nadir_slope(at, pitch, 1, y == 0, y == shading->height - 1) * shading->down;
    float cosine = (shading->sun[2] - dx * shading->sun[0] - dy * shading->sun[1]) /
                   sqrtf(1 + dx * dx + dy * dy);
    /* The last term is NaN where the centre has no data. */
    return (cosine > shading->min_cosine ? cosine : shading->min_cosine) + 0 * at[0];
}
