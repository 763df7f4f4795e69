#pragma once

#include "base/portable.h"

/* `removed` has a bit for each cloud code. A pixel that could not be tested has the last. */
NADIR_INLINE uint8_t nadir_mask_keeps(int removed, float code)
{
    return (removed >> (int)(code < 7 ? code : 7) & 1) == 0;
}
