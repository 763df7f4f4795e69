/* Which input pixels a reduction or a pick reads, for the CPU and CUDA. */
#pragma once

#include "engine/plane.h"

/* From positions in the output to positions in the input, both from the outer corner. */
typedef struct {
    double scale_x, offset_x, scale_y, offset_y;
} NadirPicking;

NADIR_INLINE int nadir_pick(int position, double scale, double offset)
{
    /* The small bias settles centres that fall on a border between two pixels. */
    return (int)floor((position + 0.5) * scale + offset - 1e-6);
}

/* The input pixels behind one pixel of a reduction. */
NADIR_INLINE NadirRect nadir_reduction_cell(const NadirPlane *input, int x, int y, int factor)
{
    NadirRect cell = {x * factor, y * factor, factor, factor};
    return nadir_rect_intersect(cell, input->area);
}

/* The bytes of a missing sample, in the low end of the word. */
NADIR_INLINE uint64_t nadir_missing_bits(NadirEncoding encoding)
{
    if (encoding.type == NADIR_FLOAT32)
        return nadir_float_to_bits(NAN);
    if (encoding.type == NADIR_FLOAT64)
        return UINT64_C(0x7ff8) << 48; /* a quiet NaN */
    return (uint64_t)encoding.fill;
}
