/* The path radiance of dark-object subtraction, as a reflectance. */
#pragma once

#include "base/portable.h"

/* The darkest ground is taken to reflect 1 %, and the atmosphere never to darken it. */
NADIR_INLINE float nadir_haze(double darkest)
{
    return darkest > 0.01 ? (float)(darkest - 0.01) : 0;
}
