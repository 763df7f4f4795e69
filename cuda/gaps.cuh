/* How filters on a GPU see across gaps. A first launch does the blocks without any, and marks the
 * others. If there are some, a copy of the input is filled around them, and a second launch does
 * them from that. So a band without gaps costs nothing more, and no gap is filled twice. */
#pragma once

#include "patch.cuh"

/* In device memory, but for the sizes. */
struct GapMarks {
    NadirRect area;  /* that the filter reads */
    int *has_any;    /* NULL if the whole area is to be filled */
    uint8_t *cells;  /* of the area: those that must be filled */
    uint8_t *blocks; /* of the filter's launch: those that wait for that */
};

constexpr int gap_cell_width = 256;
constexpr int gap_cell_height = 32;

/* How a launch of a filter reads its samples. */
struct GapPass {
    enum {
        first,
        second,
        filled, /* all of them were filled beforehand */
    } turn;
    GapMarks marks;
};

/* Whether a sample for each thread already shows both gaps and data in a patch. */
template <int width, int height>
__device__ inline bool nadir_probe_for_gaps(const NadirPlane &samples, int x, int y)
{
    constexpr int side = 16;
    const int thread = nadir_thread_number();
    bool is_gap = nadir_is_gap(nadir_load_value(samples, x + thread % side * width / side,
                                                y + thread / side * height / side));
    return __syncthreads_or(is_gap) && __syncthreads_or(!is_gap);
}

/* Loads a block's patch and waits for it. False if the block has nothing to do in this launch. A
 * patch without any data gives no data as it is. */
template <int width, int height, int pitch>
__device__ inline bool nadir_load_for_pass(const NadirPlane &samples, const GapPass &pass, int x,
                                           int y, float *patch, bool &has_gaps)
{
    const GapMarks &marks = pass.marks;
    if (pass.turn == GapPass::second && marks.blocks[blockIdx.x] == 0)
        return false;
    if (pass.turn != GapPass::first || !nadir_probe_for_gaps<width, height>(samples, x, y)) {
        PatchContents contents = nadir_load_patch<width, height, pitch>(samples, x, y, patch);
        has_gaps = __syncthreads_or(contents.has_gaps) || pass.turn != GapPass::first;
        if (pass.turn != GapPass::first || !has_gaps || !__syncthreads_or(contents.has_data))
            return true;
    }

    NadirRect read = nadir_rect_intersect({x, y, width, height}, marks.area);
    int column = (read.x - marks.area.x) / gap_cell_width + (int)threadIdx.x;
    int row = (read.y - marks.area.y) / gap_cell_height + (int)threadIdx.y;
    if (marks.area.x + column * gap_cell_width < nadir_rect_right(read) &&
        marks.area.y + row * gap_cell_height < nadir_rect_bottom(read))
        marks.cells[row * nadir_divide_up(marks.area.width, gap_cell_width) + column] = 1;
    if (nadir_thread_number() == 0) {
        marks.blocks[blockIdx.x] = 1;
        *marks.has_any = 1;
    }
    return false;
}

__device__ inline void nadir_put_gaps_back(const NadirPlane &input, int x, int y,
                                           Quad<float> &results)
{
    Quad<float> values = nadir_load_quad(input, x, y);
    for (int i = 0; i < quad_size; i++)
        if (nadir_is_gap(values.at[i]))
            results.at[i] = values.at[i];
}

/* Float values of the task's area with a margin, as far as the band goes. Its data is NULL if
 * memory is short. */
NadirPlane nadir_scratch_plane(const NadirTask *task, int margin);

/* The task's input with its gaps filled, in the marked cells or everywhere. Its data is NULL if
 * memory is short. */
NadirPlane nadir_filled_plane(const NadirTask *task, NadirReach reach, const GapMarks *marks);

/* Cleared marks for a filter of so many blocks. `has_any` is NULL if memory is short. */
GapMarks nadir_gap_marks_new(const NadirTask *task, NadirReach reach, int block_count);
/* Waits for the first launch. */
bool nadir_gap_marks_any(const GapMarks &marks);

/* Calls `launch(samples, pass)` once or twice. */
template <typename Launch>
void nadir_filter_around_gaps(const NadirTask *task, NadirReach reach, int block_count,
                              Launch launch)
{
    GapMarks marks = nadir_gap_marks_new(task, reach, block_count);
    if (marks.has_any == nullptr)
        return;
    launch(task->inputs[0], GapPass{GapPass::first, marks});
    if (!nadir_gap_marks_any(marks))
        return;
    NadirPlane filled = nadir_filled_plane(task, reach, &marks);
    launch(filled, GapPass{GapPass::second, marks});
}
