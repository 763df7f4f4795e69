/* Rectangles of pixels. x is the column and y the row, both from 0. */
#pragma once

#include "base/portable.h"

enum {
    NADIR_MAX_SIDE = 1 << 20 /* of a raster, in pixels */
};

typedef struct {
    int x, y;
} NadirPixel;

typedef struct {
    int x, y, width, height;
} NadirRect;

typedef struct {
    double x, y;
} NadirPosition;

NADIR_INLINE NadirRect nadir_rect_between(int left, int top, int right, int bottom)
{
    NadirRect rect = {left, top, nadir_max(right - left, 0), nadir_max(bottom - top, 0)};
    return rect;
}

NADIR_INLINE int nadir_rect_right(NadirRect rect)
{
    return rect.x + rect.width;
}

NADIR_INLINE int nadir_rect_bottom(NadirRect rect)
{
    return rect.y + rect.height;
}

NADIR_INLINE bool nadir_rect_is_empty(NadirRect rect)
{
    return rect.width <= 0 || rect.height <= 0;
}

NADIR_INLINE NadirRect nadir_rect_intersect(NadirRect a, NadirRect b)
{
    return nadir_rect_between(nadir_max(a.x, b.x), nadir_max(a.y, b.y),
                              nadir_min(nadir_rect_right(a), nadir_rect_right(b)),
                              nadir_min(nadir_rect_bottom(a), nadir_rect_bottom(b)));
}

NADIR_INLINE NadirRect nadir_rect_union(NadirRect a, NadirRect b)
{
    return nadir_rect_between(nadir_min(a.x, b.x), nadir_min(a.y, b.y),
                              nadir_max(nadir_rect_right(a), nadir_rect_right(b)),
                              nadir_max(nadir_rect_bottom(a), nadir_rect_bottom(b)));
}

NADIR_INLINE NadirRect nadir_rect_grow(NadirRect rect, int margin)
{
    return nadir_rect_between(rect.x - margin, rect.y - margin, nadir_rect_right(rect) + margin,
                              nadir_rect_bottom(rect) + margin);
}

/* How many cells of the given size cover `rect`. */
NADIR_INLINE int nadir_rect_count_cells(NadirRect rect, int width, int height)
{
    return nadir_divide_up(rect.width, width) * nadir_divide_up(rect.height, height);
}

/* Cell `index` of `rect`, counted along rows from its corner and cut to it. */
NADIR_INLINE NadirRect nadir_rect_cell(NadirRect rect, int width, int height, int index)
{
    int columns = nadir_divide_up(rect.width, width);
    NadirRect cell = {rect.x + index % columns * width, rect.y + index / columns * height, width,
                      height};
    return nadir_rect_intersect(cell, rect);
}

/* Folds any position into 0..size-1 with the edge sample repeated, as SciPy's `reflect` does. */
NADIR_INLINE int nadir_mirror(int position, int size)
{
    if (position >= 0 && position < size)
        return position;
    if (position < 0)
        position = -1 - position;
    position %= 2 * size;
    return position < size ? position : 2 * size - 1 - position;
}
