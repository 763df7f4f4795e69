/* The per-pixel maths of pointwise.h, for the CPU and CUDA. */
#pragma once

#include "base/portable.h"

NADIR_INLINE float nadir_mask_out(float value, float validity)
{
    return validity > 0 ? value : NAN;
}
