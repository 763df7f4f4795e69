/* The weighted mean of the data around each gap, across and then down, in the CPU's order. */
#include "gaps.cuh"

#include <vector>

namespace
{
constexpr int lane_pixels = gap_cell_width / threads_across;
/* The sums across are made for this many rows at a time, which bounds their memory. */
constexpr int band_rows = 32 * gap_cell_height;

struct FillPass {
    NadirRect band;       /* the part of the filled plane that is in hand */
    const uint8_t *cells; /* the marks of the whole plane, or NULL */
    const float *weights;
    int reach;
    float2 *sums; /* values and weights, for the band's rows and `reach` more on either side */
    int columns;  /* of cells */
};

/* Whether a column of cells is marked anywhere from row `top` to `bottom` of the plane. */
__device__ inline bool is_marked(const FillPass &pass, NadirRect area, int column, int top,
                                 int bottom)
{
    bool marked = pass.cells == nullptr;
    int last = (nadir_min(bottom, nadir_rect_bottom(area) - 1) - area.y) / gap_cell_height;
    for (int row = nadir_max(top - area.y, 0) / gap_cell_height; !marked && row <= last; row++)
        marked = pass.cells[row * pass.columns + column] != 0;
    return marked;
}

/* A warp takes one row of a cell. */
__global__ void across_kernel(NadirPlane input, NadirRect area, FillPass pass)
{
    const int reach = pass.reach;
    const int column = (int)blockIdx.x;
    const int lane = (int)threadIdx.x;
    const int row = (int)(blockIdx.y * threads_down + threadIdx.y);
    const int y = pass.band.y - reach + row;
    if (row >= pass.band.height + 2 * reach || !is_marked(pass, area, column, y - reach, y + reach))
        return;

    const int left = area.x + column * gap_cell_width - reach;
    const int lead = left & (quad_size - 1);
    const int length = gap_cell_width + 2 * reach + 2 * quad_size;
    float2 *line = nadir_shared_memory<float2>() + threadIdx.y * length;
    const RowReader reader(input, {left - lead, y, length / quad_size * quad_size, 1});
    for (int at = lane * quad_size; at + quad_size <= length; at += threads_across * quad_size) {
        Quad<float> values = reader.load(at, 0);
        for (int i = 0; i < quad_size; i++)
            line[at + i] = nadir_is_gap(values.at[i]) ? float2{0, 0} : float2{values.at[i], 1};
    }
    __syncwarp();

    float2 sums[lane_pixels] = {};
    const float2 *samples = line + lead + lane;
#pragma unroll 4
    for (int tap = 0; tap <= 2 * reach; tap++) {
        const float weight = pass.weights[tap];
        NADIR_UNROLL
        for (int i = 0; i < lane_pixels; i++) {
            float2 sample = samples[tap + i * threads_across];
            sums[i] = {fmaf(weight, sample.x, sums[i].x), fmaf(weight, sample.y, sums[i].y)};
        }
    }
    float2 *stored = pass.sums + ((size_t)row * pass.columns + column) * gap_cell_width + lane;
    for (int i = 0; i < lane_pixels; i++)
        stored[i * threads_across] = sums[i];
}

__device__ inline void fill_quad(const FillPass &pass, const float2 *source, int pitch,
                                 Quad<float> &values)
{
    float sums[2 * quad_size] = {};
#pragma unroll 4
    for (int tap = 0; tap <= 2 * pass.reach; tap++, source += pitch) {
        const auto *pairs = reinterpret_cast<const Quad<float> *>(source);
        const Quad<float> halves[2] = {pairs[0], pairs[1]};
        const float weight = pass.weights[tap];
        for (int i = 0; i < 2 * quad_size; i++)
            sums[i] = fmaf(weight, halves[i / quad_size].at[i % quad_size], sums[i]);
    }
    for (int i = 0; i < quad_size; i++)
        if (nadir_is_gap(values.at[i]))
            values.at[i] = nadir_fill_value(sums[2 * i], sums[2 * i + 1]);
}

/* A block takes a cell, and a thread a quad at a time. A warp's quads lie four rows high, so that
 * more warps fall between two slanting gaps. */
__global__ void down_kernel(NadirPlane input, NadirPlane output, FillPass pass)
{
    constexpr int warp_rows = 4;
    constexpr int warp_quads = threads_across / warp_rows;
    static_assert(threads_down * warp_quads * quad_size == gap_cell_width);
    const int column = (int)blockIdx.x;
    const int top = (int)blockIdx.y * gap_cell_height;
    const int offset = column * gap_cell_width +
                       (int)(threadIdx.y * warp_quads + threadIdx.x % warp_quads) * quad_size;
    if (offset >= output.area.width ||
        !is_marked(pass, output.area, column, pass.band.y + top, pass.band.y + top))
        return;
    const int pitch = pass.columns * gap_cell_width;
    const int x = output.area.x + offset;
    const int rows = nadir_min(gap_cell_height, pass.band.height - top);
    const RowReader reader(input, {x, pass.band.y + top, quad_size, rows});
    for (int row = (int)threadIdx.x / warp_quads; row < rows; row += warp_rows) {
        Quad<float> values = reader.load(0, row);
        bool has_gaps = false;
        for (float value : values.at)
            has_gaps |= nadir_is_gap(value);
        if (has_gaps)
            fill_quad(pass, pass.sums + (size_t)(top + row) * pitch + offset, pitch, values);
        *static_cast<Quad<float> *>(nadir_plane_at(&output, x, pass.band.y + top + row)) = values;
    }
}

/* It begins on a quad of the band, so that loads and stores are aligned. */
NadirRect grow_within_band(const NadirTask *task, int margin)
{
    NadirRect area =
        nadir_rect_intersect(nadir_rect_grow(task->area, margin),
                             {0, 0, task->outputs->grid_width, task->outputs->grid_height});
    return nadir_rect_between(area.x / quad_size * quad_size, area.y, nadir_rect_right(area),
                              nadir_rect_bottom(area));
}
} // namespace

NadirPlane nadir_scratch_plane(const NadirTask *task, int margin)
{
    NadirPlane plane = task->outputs[0];
    plane.area = grow_within_band(task, margin);
    plane.pitch = nadir_divide_up(plane.area.width, 16) * (ptrdiff_t)64;
    plane.data = nadir_scratch<char>(task, plane.pitch * plane.area.height);
    return plane;
}

NadirPlane nadir_filled_plane(const NadirTask *task, NadirReach reach, const GapMarks *marks)
{
    NadirPlane filled = nadir_scratch_plane(task, reach.pixels);
    const NadirRect area = filled.area;
    std::vector<float> weights;
    for (int offset = -reach.into_gaps; offset <= reach.into_gaps; offset++)
        weights.push_back(nadir_fill_weight(offset));
    FillPass pass = {};
    pass.cells = marks != nullptr ? marks->cells : nullptr;
    pass.weights = nadir_to_device(task, weights.data(), weights.size());
    pass.reach = reach.into_gaps;
    pass.columns = nadir_divide_up(area.width, gap_cell_width);
    size_t rows = nadir_min(area.height, band_rows) + 2 * pass.reach;
    pass.sums = nadir_scratch<float2>(task, rows * pass.columns * gap_cell_width);
    if (pass.sums == nullptr)
        return {};

    size_t line_bytes = sizeof(float2) * (gap_cell_width + 2 * pass.reach + 2 * quad_size);
    for (int i = 0; i < nadir_divide_up(area.height, band_rows); i++) {
        pass.band = nadir_rect_cell(area, area.width, band_rows, i);
        int height = pass.band.height;
        nadir_launch_shared(
            across_kernel,
            dim3(pass.columns, nadir_divide_up(height + 2 * pass.reach, threads_down)),
            nadir_block_threads(), threads_down * line_bytes, task->inputs[0], area, pass);
        nadir_launch(down_kernel, dim3(pass.columns, nadir_divide_up(height, gap_cell_height)),
                     nadir_block_threads(), task->inputs[0], filled, pass);
    }
    return filled;
}

GapMarks nadir_gap_marks_new(const NadirTask *task, NadirReach reach, int block_count)
{
    GapMarks marks = {grow_within_band(task, reach.pixels)};
    size_t cell_count = nadir_rect_count_cells(marks.area, gap_cell_width, gap_cell_height);
    size_t size = sizeof(int) + cell_count + block_count;
    auto *memory = nadir_scratch<uint8_t>(task, size);
    if (memory == nullptr)
        return marks;
    nadir_clear(memory, size);
    return {marks.area, reinterpret_cast<int *>(memory), memory + sizeof(int),
            memory + sizeof(int) + cell_count};
}

bool nadir_gap_marks_any(const GapMarks &marks)
{
    int has_any = 0;
    nadir_copy(&has_any, marks.has_any, 1);
    return has_any != 0;
}
