/* The CPU loop of a kernel that looks at a small square of each input around a pixel. Its node's
 * halo is the radius. cuda/stencil.cuh is the counterpart. */
#pragma once

#include "raster/operations/row.h"

/* `centres` point at the pixel in each input, among rows that are `pitch` floats apart. */
typedef float (*NadirStencilFunc)(const void *settings, const float *const *centres,
                                  ptrdiff_t pitch, int x, int y);

/* `stencil` is inlined. */
NADIR_INLINE void nadir_map_stencil(const NadirTask *task, int input_count, int radius,
                                    NadirStencilFunc stencil, const void *settings)
{
    const NadirRect area = task->area;
    const NadirRect padded = nadir_rect_grow(area, radius);
    const ptrdiff_t pitch = padded.width;
    const ptrdiff_t size = pitch * padded.height;
    float *values = task->scratch(task, input_count * size * sizeof(float));
    if (values == NULL)
        return;
    for (int input = 0; input < input_count; input++)
        for (int row = 0; row < padded.height; row++)
            nadir_row_copy(&task->inputs[input], padded.x, padded.y + row, padded.width,
                           values + input * size + row * pitch);
    for (int row = 0; row < area.height; row++) {
        const float *first = values + (row + radius) * pitch + radius;
        float *restrict output = nadir_plane_at(task->outputs, area.x, area.y + row);
#pragma GCC ivdep
        for (int i = 0; i < area.width; i++) {
            const float *const centres[3] = {first + i, first + i + (input_count > 1 ? size : 0),
                                             first + i + (input_count > 2 ? 2 * size : 0)};
            output[i] = stencil(settings, centres, pitch, area.x + i, area.y + row);
        }
    }
}
