/* Brings a rectangle of a band into a block's working memory, with wide loads. */
#pragma once

#include "pixels.cuh"

/* Pixels outside `valid` become no data; those in it but beyond the band's edges are mirrored.
 * Each of the block's `threads` calls this, and they synchronise afterwards. */
__device__ inline void nadir_load_tile(const NadirPlane &plane, NadirRect tile, NadirRect valid,
                                       float *values, int pitch, int thread, int threads)
{
    const int left = tile.x & -quad_size, right = nadir_rect_right(tile);
    const int quads = nadir_divide_up(right - left, quad_size);
    const NadirRect common = nadir_rect_intersect(tile, valid);
    const bool is_all_valid = common.width == tile.width && common.height == tile.height;
    const int rows_on = threads / quads, quads_on = threads % quads;
    for (int row = thread / quads, index = thread % quads;; row += rows_on, index += quads_on) {
        row += index >= quads;
        index -= index >= quads ? quads : 0;
        if (row >= tile.height)
            return;
        const int x = left + index * quad_size, y = tile.y + row;
        if (is_all_valid) {
            Quad<float> quad = nadir_load_quad(plane, x, y);
            float *target = &values[row * pitch + x - tile.x];
            NADIR_UNROLL
            for (int j = 0; j < quad_size; j++)
                if ((unsigned)(x + j - tile.x) < (unsigned)tile.width)
                    target[j] = quad.at[j];
            continue;
        }
        bool has_row = y >= valid.y && y < nadir_rect_bottom(valid);
        Quad<float> quad = has_row ? nadir_load_quad(plane, x, y) : Quad<float>{};
        NADIR_UNROLL
        for (int j = 0; j < quad_size; j++) {
            bool has_pixel = has_row && x + j >= valid.x && x + j < nadir_rect_right(valid);
            if (x + j >= tile.x && x + j < right)
                values[row * pitch + x + j - tile.x] = has_pixel ? quad.at[j] : NAN;
        }
    }
}
