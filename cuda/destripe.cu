#include "modules/destripe/destripe-maths.h"
#include "patch.cuh"

namespace
{
static_assert(block_threads == NADIR_BLOCK_LINES, "a thread sums each column");

/* One block of threads sums one block of pixels: a warp to a row, or a thread to a column. */
__global__ void lines_kernel(NadirPlane input, NadirRect area, NadirStripeDirection direction,
                             NadirBlockLines *partials)
{
    NadirRect block = nadir_rect_cell(area, NADIR_BLOCK_LINES, NADIR_BLOCK_LINES, (int)blockIdx.x);
    NadirBlockLines *partial = &partials[blockIdx.x];
    int thread = nadir_thread_number();
    if (thread == 0)
        nadir_block_lines_place(partial, block, direction);

    if (direction == NADIR_STRIPES_COLUMNS) {
        NadirLineSums line = {0, 0, 0};
        for (int y = block.y; thread < block.width && y < nadir_rect_bottom(block); y++)
            nadir_line_add(&line.pixels, &line.sum, &line.squares,
                           nadir_load_value(input, block.x + thread, y));
        partial->lines[thread] = line;
        return;
    }
    for (int y = (int)threadIdx.y; y < block.height; y += threads_down) {
        NadirLineSums line = {0, 0, 0};
        for (int x = (int)threadIdx.x * quad_size; x < block.width;
             x += threads_across * quad_size) {
            Quad<float> values = nadir_load_quad(input, block.x + x, block.y + y);
            for (int i = 0; i < quad_size; i++)
                nadir_line_add(&line.pixels, &line.sum, &line.squares,
                               x + i < block.width ? values.at[i] : NAN);
        }
        line = {nadir_warp_sum(line.pixels), nadir_warp_sum(line.sum),
                nadir_warp_sum(line.squares)};
        if (threadIdx.x == 0)
            partial->lines[y] = line;
    }
}

/* `lines` begin with the output's first. */
__global__ void correct_kernel(NadirPlane input, NadirPlane output, bool by_rows,
                               const NadirLineCorrection *lines)
{
    int x, y;
    if (!nadir_thread_pixel(output.area, quad_size, x, y))
        return;
    Quad<float> values = nadir_load_quad(input, x, y);
    for (int i = 0; i < quad_size; i++) {
        int column = nadir_min(x + i - output.area.x, output.area.width - 1);
        values.at[i] =
            nadir_line_correct(lines[by_rows ? y - output.area.y : column], values.at[i]);
    }
    nadir_store_quad(output, x, y, values);
}

void sum_lines(const NadirTask *task)
{
    nadir_launch(lines_kernel,
                 dim3(nadir_rect_count_cells(task->area, NADIR_BLOCK_LINES, NADIR_BLOCK_LINES)),
                 nadir_block_threads(), task->inputs[0], task->area,
                 nadir_settings<NadirStripeDirection>(task),
                 static_cast<NadirBlockLines *>(task->partials));
}

void correct(const NadirTask *task)
{
    NadirRect area = task->area;
    bool by_rows = nadir_settings<NadirStripeDirection>(task) == NADIR_STRIPES_ROWS;
    const NadirLineCorrection *lines = nadir_to_device(
        task,
        static_cast<const NadirLineCorrection *>(task->analysis) + (by_rows ? area.y : area.x),
        by_rows ? area.height : area.width);
    nadir_launch(correct_kernel, nadir_blocks_for(area, quad_size), nadir_block_threads(),
                 task->inputs[0], task->outputs[0], by_rows, lines);
}
} // namespace

NADIR_KERNELS(destripe, {"destripe-lines", sum_lines}, {"destripe", correct});
