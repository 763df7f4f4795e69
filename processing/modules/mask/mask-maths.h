/* Which cloud codes a mask keeps. */
#pragma once

#include "base/portable.h"

/* `removed` has a bit for each cloud code. A pixel that could not be tested has the last. */
NADIR_INLINE uint8_t nadir_mask_keeps(int removed, float code)
{
    const float last_bit = 7;
    int bit = (int)(code < last_bit ? code : last_bit);
    return (removed >> bit & 1) == 0;
}
