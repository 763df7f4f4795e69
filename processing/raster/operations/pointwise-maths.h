#pragma once

#include "base/portable.h"

NADIR_INLINE float nadir_mask_out(float value, float validity)
{
    return validity > 0 ? value : NAN;
}
