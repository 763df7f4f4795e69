/* The CPU loop of a kernel that gives each pixel a code, and then looks at 3 × 3 windows of them.
 * Its node has a halo of 1. cuda/windows.cuh is the counterpart. */
#pragma once

#include "methods/clouds/clouds-maths.h"
#include "raster/operations/row.h"

typedef void (*NadirSpanFunc)(const NadirTask *task, const NadirSpan *span);
typedef uint8_t (*NadirWindowFunc)(uint8_t setting, const uint8_t window[9]);

/* Fills the part of `codes` that lies past the band's edges. */
static inline void nadir_fill_border(const NadirPlane *codes, NadirRect inner, int outside)
{
    NadirRect area = codes->area;
    for (int y = area.y; y < nadir_rect_bottom(area); y++) {
        bool is_inner = y >= inner.y && y < nadir_rect_bottom(inner);
        const uint8_t *source = nadir_plane_at(codes, area.x, nadir_mirror(y, codes->grid_height));
        uint8_t *row = nadir_plane_at(codes, area.x, y);
        if (!is_inner && outside == NADIR_MIRRORED)
            memcpy(row, source, area.width);
        else if (!is_inner)
            memset(row, outside, area.width);
        if (area.x < inner.x)
            row[0] = outside == NADIR_MIRRORED ? row[1] : outside;
        if (nadir_rect_right(area) > nadir_rect_right(inner))
            row[area.width - 1] = outside == NADIR_MIRRORED ? row[area.width - 2] : outside;
    }
}

/* Without `classify`, the one input holds the codes. `outside` is the code past the band's edges,
 * or NADIR_MIRRORED. `filter` is inlined. */
NADIR_INLINE void nadir_map_windows(const NadirTask *task, NadirSpanFunc classify, int outside,
                                    NadirWindowFunc filter, uint8_t setting)
{
    const NadirRect area = task->area;
    NadirPlane codes = *task->outputs;
    codes.area = nadir_rect_grow(area, 1);
    codes.pitch = codes.area.width;
    codes.data = task->scratch(task, codes.pitch * codes.area.height);
    if (codes.data == NULL)
        return;
    NadirTask first = *task;
    first.area =
        nadir_rect_intersect(codes.area, (NadirRect){0, 0, codes.grid_width, codes.grid_height});
    first.outputs = &codes;
    if (classify != NULL) {
        nadir_map_spans(&first, classify);
    } else {
        for (int y = first.area.y; y < nadir_rect_bottom(first.area); y++)
            memcpy(nadir_plane_at(&codes, first.area.x, y),
                   nadir_plane_at(task->inputs, first.area.x, y), first.area.width);
    }
    nadir_fill_border(&codes, first.area, outside);

    for (int y = area.y; y < nadir_rect_bottom(area); y++) {
        const uint8_t *row = nadir_plane_at(&codes, area.x, y);
        const uint8_t *above = row - codes.pitch;
        const uint8_t *below = row + codes.pitch;
        uint8_t *restrict output = nadir_plane_at(task->outputs, area.x, y);
#pragma GCC ivdep
        for (int i = 0; i < area.width; i++) {
            const uint8_t window[9] = {above[i - 1], above[i], above[i + 1],
                                       row[i - 1],   row[i],   row[i + 1],
                                       below[i - 1], below[i], below[i + 1]};
            output[i] = filter(setting, window);
        }
    }
}
