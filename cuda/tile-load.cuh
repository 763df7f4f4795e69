/* Brings a rectangle of a band into a block's working memory, with wide loads. */
#pragma once

#include "pixels.cuh"

/* Pixels outside `valid` become no data; those in it but beyond the band's edges are mirrored.
 * Each of the block's `threads` calls this, and they synchronise afterwards. */
__device__ inline void nadir_load_tile(const NadirPlane &plane, NadirRect tile, NadirRect valid,
                                       float *values, int pitch, int thread, int threads)
{
    const int left = tile.x & -quad_size;
    const int right = nadir_rect_right(tile);
    const int quads = nadir_divide_up(right - left, quad_size);
    const NadirRect common = nadir_rect_intersect(tile, valid);
    if (common.width == tile.width && common.height == tile.height && quads <= threads &&
        nadir_is_aligned_rect(plane, {left, tile.y, quads * quad_size, tile.height})) {
        const int rows_per_pass = threads / quads;
        const int column = left + thread % quads * quad_size - tile.x;
        int row = thread < rows_per_pass * quads ? thread / quads : tile.height;
        auto *samples =
            static_cast<const char *>(nadir_plane_at(&plane, tile.x + column, tile.y + row));
        for (float *target = &values[row * pitch + column]; row < tile.height;
             row += rows_per_pass) {
            Quad<float> quad = nadir_load_aligned_quad(plane, samples);
            NADIR_UNROLL
            for (int j = 0; j < quad_size; j++)
                if ((unsigned)(column + j) < (unsigned)tile.width)
                    target[j] = quad.at[j];
            samples += rows_per_pass * plane.pitch;
            target += rows_per_pass * pitch;
        }
        return;
    }
    for (int i = thread; i < quads * tile.height; i += threads) {
        const int row = i / quads;
        const int x = left + i % quads * quad_size;
        const int y = tile.y + row;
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
