/* The C-correction of Teillet, Guindon and Goodenough 1982. */
#pragma once

#include "base/portable.h"
#include "methods/statistics/regression-maths.h"

/* NaN unless the band grows brighter towards the sun. One that would be dark before the sun has set
 * on a slope gets the plain cosine correction. */
NADIR_INLINE float nadir_illumination_c(const NadirRegression *line)
{
    if (!(line->xx > 1e-12 && line->xy > 0))
        return NAN;
    return (float)fmax(line->mean_y * line->xx / line->xy - line->mean_x, 0.0);
}

/* A slope with under a tenth of the light of flat ground shows too little to be corrected. */
NADIR_INLINE float nadir_illuminate(float flat_cosine, float c, float value, float cosine)
{
    float factor = (flat_cosine + c) / (cosine + c);
    factor = cosine + c >= 0.1F * (flat_cosine + c) ? factor : NAN;
    /* Without a C the value stays, except that 0 * cosine passes a gap in the DEM on. */
    return value * (nadir_is_missing(c) ? 1 + 0 * cosine : factor);
}
