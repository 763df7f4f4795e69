/* The breaks that a fit leaves for a pixel, and the bands that are made of those which are large
 * enough. The limit belongs to this second part, so changing it refits nothing. */
#pragma once

#include "engine/sample.h"

/* Noise below this share of a pixel's values is taken for rounding. */
#define NADIR_RELATIVE_NOISE 1e-4F

/* Half a day less than one, since the years of the dates are rounded. */
#define NADIR_ONE_YEAR 0.9986F

/* The outputs of a fit. A date and a magnitude follow for each slot; an empty slot has no date. */
enum {
    NADIR_FIT_AUTOMATIC_LIMIT, /* of the magnitude; no data where there are too few dates */
    NADIR_FIT_DATE,
    NADIR_FIT_MAGNITUDE,
};

enum {
    NADIR_MAX_BREAK_SLOTS = 12
};

NADIR_INLINE int nadir_break_output_count(int slot_count)
{
    return 1 + 2 * slot_count;
}

/* Takes an empty slot, or else that of the smallest break if this one is larger. */
NADIR_INLINE void nadir_keep_break(float *outputs, ptrdiff_t stride, int slot_count, float date,
                                   float magnitude)
{
    float *chosen = NULL;
    float smallest = fabsf(magnitude);
    for (ptrdiff_t slot = 0; slot < slot_count; slot++) {
        float *own = outputs + 2 * slot * stride;
        const bool is_empty = nadir_is_missing(own[NADIR_FIT_DATE * stride]);
        const float size = is_empty ? -1 : fabsf(own[NADIR_FIT_MAGNITUDE * stride]);
        if (size < smallest) {
            smallest = size;
            chosen = own;
        }
    }
    if (chosen != NULL) {
        chosen[NADIR_FIT_DATE * stride] = date;
        chosen[NADIR_FIT_MAGNITUDE * stride] = magnitude;
    }
}

typedef enum {
    NADIR_BREAK_DATE, /* of the largest */
    NADIR_BREAK_MAGNITUDE,
    NADIR_BREAK_COUNT,
    NADIR_BREAK_FIRST,
    NADIR_BREAK_LAST,
    NADIR_BREAK_YEAR, /* of the largest, from 1 for `first_year`; 0 without a break */
    NADIR_BREAK_BANDS
} NadirBreakBand;

/* In the order of the choices of --direction. */
typedef enum {
    NADIR_BREAKS_ANY,
    NADIR_BREAKS_LOSS,
    NADIR_BREAKS_GAIN,
} NadirBreakDirection;

typedef struct {
    int band, slot_count, direction;
    int keeps_sign;
    float least_magnitude; /* NaN for each pixel's automatic limit */
    float first_year;
} NadirBreakFilter;

NADIR_INLINE bool nadir_break_passes(const NadirBreakFilter *filter, float automatic_limit,
                                     float magnitude)
{
    const float limit =
        nadir_is_missing(filter->least_magnitude) ? automatic_limit : filter->least_magnitude;
    if (filter->direction == NADIR_BREAKS_LOSS && magnitude >= 0)
        return false;
    if (filter->direction == NADIR_BREAKS_GAIN && magnitude <= 0)
        return false;
    return fabsf(magnitude) >= limit;
}

/* One band of a pixel, from the outputs of its fit, which lie `stride` floats apart. */
NADIR_INLINE float nadir_summarise_breaks(const NadirBreakFilter *filter, const float *fit,
                                          ptrdiff_t stride)
{
    const float automatic_limit = fit[NADIR_FIT_AUTOMATIC_LIMIT * stride];
    if (nadir_is_missing(automatic_limit))
        return NAN;
    float bands[NADIR_BREAK_BANDS] = {NAN, NAN, 0, NAN, NAN, 0};
    for (ptrdiff_t slot = 0; slot < filter->slot_count; slot++) {
        const float date = fit[(NADIR_FIT_DATE + 2 * slot) * stride];
        const float magnitude = fit[(NADIR_FIT_MAGNITUDE + 2 * slot) * stride];
        if (nadir_is_missing(date))
            break;
        if (!nadir_break_passes(filter, automatic_limit, magnitude))
            continue;
        if (!(fabsf(magnitude) <= fabsf(bands[NADIR_BREAK_MAGNITUDE]))) {
            bands[NADIR_BREAK_DATE] = date;
            bands[NADIR_BREAK_MAGNITUDE] = filter->keeps_sign ? magnitude : fabsf(magnitude);
            bands[NADIR_BREAK_YEAR] = floorf(date) - filter->first_year + 1;
        }
        bands[NADIR_BREAK_COUNT]++;
        bands[NADIR_BREAK_FIRST] = fminf(bands[NADIR_BREAK_FIRST], date);
        bands[NADIR_BREAK_LAST] = fmaxf(bands[NADIR_BREAK_LAST], date);
    }
    return bands[filter->band];
}
