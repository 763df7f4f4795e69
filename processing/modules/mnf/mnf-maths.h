#pragma once

#include "methods/spectra/cube-maths.h"

/* Of two neighbours: the difference of a band, or an energy that is usable only if both are. */
NADIR_INLINE float nadir_pair_neighbours(int are_energies, float own, float other)
{
    return !are_energies ? own - other : nadir_is_usable(own) ? other : own;
}
