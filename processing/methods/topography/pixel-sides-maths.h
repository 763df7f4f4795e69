/* The size of pixels on the ground, which on a grid in degrees changes from row to row. */
#pragma once

#include "base/portable.h"

enum {
    NADIR_MAX_SIDE_KNOTS = 129
};

/* In metres, to the next pixel. */
typedef struct {
    float across, down;
} NadirPixelSides;

/* At even steps from the first row to the last. There are at least two. */
typedef struct {
    int count;
    float knots_per_row;
    NadirPixelSides knots[NADIR_MAX_SIDE_KNOTS];
} NadirRowSides;

NADIR_INLINE NadirPixelSides nadir_sides_of_row(const NadirRowSides *rows, int y)
{
    const float position = (float)y * rows->knots_per_row;
    const int knot = nadir_min((int)position, rows->count - 2);
    const float fraction = position - (float)knot;
    const NadirPixelSides above = rows->knots[knot];
    const NadirPixelSides below = rows->knots[knot + 1];
    NadirPixelSides sides = {above.across + fraction * (below.across - above.across),
                             above.down + fraction * (below.down - above.down)};
    return sides;
}
