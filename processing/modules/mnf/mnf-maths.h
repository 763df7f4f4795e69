/* The shift differences from which the minimum noise fraction estimates the noise. */
#pragma once

#include "methods/spectra/cube-maths.h"

/* Of two neighbours: the difference of a band, or an energy that is usable only if both are. */
NADIR_INLINE float nadir_pair_neighbours(int are_energies, float own, float other)
{
    if (!are_energies)
        return own - other;
    return nadir_is_usable(own) ? other : own;
}
