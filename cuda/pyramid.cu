/* One thread for each output pixel. */
#include "pixels.cuh"
#include "raster/operations/pyramid-maths.h"

namespace
{
/* Sums in the CPU's order, down columns and then across, so that both give the same bits. */
__global__ void mean_kernel(NadirPlane input, NadirPlane output, int factor)
{
    int x, y;
    if (!nadir_thread_pixel(output.area, 1, x, y))
        return;
    NadirRect cell = nadir_reduction_cell(&input, x, y, factor);
    float sum = 0;
    int64_t count = 0;
    for (int column = cell.x; column < nadir_rect_right(cell); column += quad_size) {
        Quad<float> sums = {};
        for (int row = cell.y; row < nadir_rect_bottom(cell); row++) {
            Quad<float> values = nadir_load_quad(input, column, row);
            for (int i = 0; i < quad_size; i++) {
                bool valid = column + i < nadir_rect_right(cell) && !nadir_is_missing(values.at[i]);
                sums.at[i] += valid ? values.at[i] : 0.0F;
                count += valid;
            }
        }
        for (float column_sum : sums.at)
            sum += column_sum;
    }
    *static_cast<float *>(nadir_plane_at(&output, x, y)) = sum / (float)count;
}

/* A cell holds few classes, so a thread visits it once for each, from the lowest code up, instead
 * of keeping 256 counters. */
__global__ void mode_kernel(NadirPlane input, NadirPlane output, int factor)
{
    int x, y;
    if (!nadir_thread_pixel(output.area, 1, x, y))
        return;
    NadirRect cell = nadir_reduction_cell(&input, x, y, factor);
    int fill = input.encoding.has_fill ? (int)input.encoding.fill : -1;
    int mode = fill;
    int max_count = 0;
    for (int code = -1, next; code < 256; code = next) {
        int count = 0;
        next = 256;
        for (int row = cell.y; row < nadir_rect_bottom(cell); row++) {
            const auto *codes = static_cast<const uint8_t *>(nadir_plane_at(&input, cell.x, row));
            for (int i = 0; i < cell.width; i++) {
                count += codes[i] == code;
                if (codes[i] > code)
                    next = nadir_min(next, codes[i]);
            }
        }
        if (code != fill && count > max_count) {
            mode = code;
            max_count = count;
        }
    }
    *static_cast<uint8_t *>(nadir_plane_at(&output, x, y)) = (uint8_t)mode;
}

template <typename Word>
__global__ void pick_kernel(NadirPlane input, NadirPlane output, NadirPicking picking)
{
    int x, y;
    if (!nadir_thread_pixel(output.area, 1, x, y))
        return;
    int column = nadir_pick(x, picking.scale_x, picking.offset_x);
    int row = nadir_pick(y, picking.scale_y, picking.offset_y);
    bool inside = column >= 0 && column < input.grid_width && row >= 0 && row < input.grid_height;
    *static_cast<Word *>(nadir_plane_at(&output, x, y)) =
        inside ? *static_cast<const Word *>(nadir_plane_at(&input, column, row))
               : (Word)nadir_missing_bits(input.encoding);
}

template <typename Settings>
void launch(void (*kernel)(NadirPlane, NadirPlane, Settings), const NadirTask *task)
{
    nadir_launch(kernel, nadir_blocks_for(task->area, 1), nadir_block_threads(), task->inputs[0],
                 task->outputs[0], nadir_settings<Settings>(task));
}

void reduce_mean(const NadirTask *task)
{
    launch(mean_kernel, task);
}

void reduce_mode(const NadirTask *task)
{
    launch(mode_kernel, task);
}

void pick(const NadirTask *task)
{
    switch (nadir_sample_size(task->inputs->encoding.type)) {
    case 1:
        launch(pick_kernel<uint8_t>, task);
        break;
    case 2:
        launch(pick_kernel<uint16_t>, task);
        break;
    case 4:
        launch(pick_kernel<uint32_t>, task);
        break;
    default:
        launch(pick_kernel<uint64_t>, task);
    }
}
} // namespace

NADIR_KERNELS(pyramid, {"reduce-mean", reduce_mean}, {"reduce-mode", reduce_mode}, {"pick", pick});
