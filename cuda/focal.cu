#include "modules/focal/focal-maths.h"
#include "pixels.cuh"

namespace
{
/* Parts of this side keep the passes over them in the card's cache, and bound the scratch memory.
 */
constexpr int part_side = 1536;
constexpr int pass_threads = 256;

__device__ inline float load_or_missing(const NadirPlane &input, int x, int y)
{
    if (x < 0 || y < 0 || x >= input.grid_width || y >= input.grid_height)
        return NAN;
    return nadir_load_value(input, x, y);
}

template <NadirFocalStatistic statistic>
__global__ void load_kernel(NadirPlane input, NadirRect padded, float *summaries, int plane)
{
    int x, y;
    if (nadir_thread_pixel(padded, 1, x, y))
        nadir_focal_store(statistic, summaries + (y - padded.y) * padded.width + (x - padded.x),
                          plane, nadir_focal_of_pixel(statistic, load_or_missing(input, x, y)));
}

template <NadirFocalStatistic statistic>
__global__ void widen_kernel(bool is_odd, const float *halves, const float *pixels, int plane,
                             int shift, int count, float *windows)
{
    const int i = (int)(blockIdx.x * pass_threads + threadIdx.x);
    if (i < count)
        nadir_focal_store(statistic, windows + i, plane,
                          nadir_focal_widen(statistic, is_odd, halves, pixels, plane, i, shift));
}

template <NadirFocalStatistic statistic>
__global__ void finish_kernel(NadirPlane input, NadirPlane output, NadirRect part,
                              NadirFocalSettings settings, const float *windows, int plane)
{
    int x, y;
    if (!nadir_thread_pixel(part, 1, x, y))
        return;
    const int pitch = part.width + settings.size - 1;
    const NadirFocalSummary window =
        nadir_focal_load(statistic, windows + (y - part.y) * pitch + (x - part.x), plane);
    *static_cast<float *>(nadir_plane_at(&output, x, y)) =
        nadir_focal_output(settings, nadir_load_value(input, x, y),
                           nadir_focal_result(statistic, window, settings.size));
}

/* Three arrays of summaries. A pass reads two, and writes the third. */
struct Buffers {
    float *pixels, *halves, *windows;
    int plane;
};

void exchange(float *&a, float *&b)
{
    float *first = a;
    a = b;
    b = first;
}

/* Replaces `pixels` by the windows of items that are `stride` apart, among the first `count`. */
template <NadirFocalStatistic statistic>
void summarise_along(Buffers &buffers, int size, int stride, int count)
{
    for (int length = 1; length < size;) {
        const int next = nadir_focal_next_length(length, size);
        const int fitting = count - (next - 1) * stride;
        const float *halves = length == 1 ? buffers.pixels : buffers.halves;
        nadir_launch(widen_kernel<statistic>, dim3(nadir_divide_up(fitting, pass_threads)),
                     dim3(pass_threads), next % 2 == 1, halves, buffers.pixels, buffers.plane,
                     length * stride, fitting, buffers.windows);
        exchange(buffers.windows, next == size ? buffers.pixels : buffers.halves);
        length = next;
    }
}

template <NadirFocalStatistic statistic> void summarise(const NadirTask *task)
{
    const auto &settings = nadir_settings<NadirFocalSettings>(task);
    const int radius = settings.size / 2;
    const NadirRect largest =
        nadir_rect_grow(nadir_rect_cell(task->area, part_side, part_side, 0), radius);
    const int plane = largest.width * largest.height;
    const size_t floats = (size_t)nadir_focal_plane_count(statistic) * plane;
    float *memory = nadir_scratch<float>(task, 3 * floats);
    if (memory == nullptr)
        return;
    Buffers buffers = {memory, memory + floats, memory + 2 * floats, plane};
    for (int i = 0; i < nadir_rect_count_cells(task->area, part_side, part_side); i++) {
        const NadirRect part = nadir_rect_cell(task->area, part_side, part_side, i);
        const NadirRect padded = nadir_rect_grow(part, radius);
        const int count = padded.width * padded.height;
        nadir_launch(load_kernel<statistic>, nadir_blocks_for(padded, 1), nadir_block_threads(),
                     *task->inputs, padded, buffers.pixels, plane);
        summarise_along<statistic>(buffers, settings.size, 1, count);
        summarise_along<statistic>(buffers, settings.size, padded.width, count - 2 * radius);
        nadir_launch(finish_kernel<statistic>, nadir_blocks_for(part, 1), nadir_block_threads(),
                     *task->inputs, *task->outputs, part, settings, buffers.pixels, plane);
    }
}

/* How a window's keys lie about a pivot. */
struct Split {
    int count_below; /* or equal */
    uint32_t highest_below, lowest_above;
};

__device__ inline Split split_window(const uint32_t *corner, int pitch, int size, uint32_t pivot)
{
    Split split = {0, 0, NADIR_MISSING_KEY};
    for (int down = 0; down < size; down++) {
        for (int across = 0; across < size; across++) {
            const uint32_t key = corner[down * pitch + across];
            const bool is_below = key <= pivot;
            split.count_below += is_below;
            if (is_below && key > split.highest_below)
                split.highest_below = key;
            if (!is_below && key < split.lowest_above)
                split.lowest_above = key;
        }
    }
    return split;
}

/* Torben Mogensen's selection: bisects the range of keys, whose ends move to keys that occur. */
__device__ inline float find_median(const uint32_t *corner, int pitch, int size)
{
    const Split valid = split_window(corner, pitch, size, NADIR_MISSING_KEY - 1);
    if (valid.count_below == 0)
        return NAN;
    const int half = valid.count_below / 2;
    uint32_t low = split_window(corner, pitch, size, 0).lowest_above;
    uint32_t high = valid.highest_below;
    while (low < high) {
        const Split split = split_window(corner, pitch, size, low + (high - low) / 2);
        if (2 * split.count_below == valid.count_below)
            return 0.5F * (nadir_sort_key_value(split.highest_below) +
                           nadir_sort_key_value(split.lowest_above));
        if (split.count_below > half)
            high = split.highest_below;
        else
            low = split.lowest_above;
    }
    return nadir_sort_key_value(low);
}

__global__ void median_kernel(NadirPlane input, NadirPlane output, NadirRect part,
                              NadirFocalSettings settings)
{
    uint32_t *keys = nadir_shared_memory<uint32_t>();
    const int radius = settings.size / 2;
    const NadirRect padded = nadir_rect_grow(nadir_block_area(part, 1), radius);
    const int pitch = padded.width;
    for (int row = (int)threadIdx.y; row < padded.height; row += threads_down)
        for (int column = (int)threadIdx.x; column < pitch; column += threads_across)
            keys[row * pitch + column] =
                nadir_sort_key(load_or_missing(input, padded.x + column, padded.y + row));
    __syncthreads();
    int x, y;
    if (!nadir_thread_pixel(part, 1, x, y))
        return;
    const uint32_t *corner = keys + (int)threadIdx.y * pitch + (int)threadIdx.x;
    const float centre = nadir_sort_key_value(corner[radius * pitch + radius]);
    *static_cast<float *>(nadir_plane_at(&output, x, y)) =
        nadir_focal_output(settings, centre, find_median(corner, pitch, settings.size));
}

void median(const NadirTask *task)
{
    constexpr double steps_per_key = 6 * 34; /* in as many splits as a key has bits, and two */
    const auto &settings = nadir_settings<NadirFocalSettings>(task);
    const int size = settings.size;
    const size_t shared_bytes =
        sizeof(uint32_t) * (threads_across + size - 1) * (threads_down + size - 1);
    nadir_launch_in_parts(task->area, steps_per_key * size * size, [&](NadirRect part) {
        nadir_launch_shared(median_kernel, nadir_blocks_for(part, 1), nadir_block_threads(),
                            shared_bytes, *task->inputs, *task->outputs, part, settings);
    });
}

constexpr int majority_threads = 64;
constexpr int code_count = 256;

/* One thread's counts of the codes in its window, interleaved with those of the block's others. */
struct Histogram {
    uint16_t *counts;
    int lowest, highest; /* of the codes that it has seen */

    __device__ uint16_t &at(int code) const
    {
        return counts[code * majority_threads];
    }

    __device__ void change_row(const NadirPlane &input, int x, int y, int radius, int change)
    {
        if (y < 0 || y >= input.grid_height)
            return;
        const int left = nadir_max(x - radius, 0);
        const int count = nadir_min(x + radius + 1, input.grid_width) - left;
        const auto *codes = static_cast<const uint8_t *>(nadir_plane_at(&input, left, y));
        for (int i = 0; i < count; i++) {
            const int code = codes[i];
            if (input.encoding.has_fill && code == input.encoding.fill)
                continue;
            at(code) = (uint16_t)(at(code) + change);
            lowest = nadir_min(lowest, code);
            highest = nadir_max(highest, code);
        }
    }

    /* A tie goes to the centre, or else to the lowest code. */
    __device__ int find_commonest(int centre) const
    {
        int winner = centre;
        for (int code = lowest; code <= highest; code++)
            if (at(code) > at(winner))
                winner = code;
        return winner;
    }
};

/* Each thread slides a window down `rows` pixels of a column. */
__global__ void majority_kernel(NadirPlane input, NadirPlane output, NadirRect part,
                                NadirFocalSettings settings, int rows)
{
    __shared__ uint16_t counts[code_count * majority_threads];
    const NadirRect block = nadir_rect_cell(part, majority_threads, rows, (int)blockIdx.x);
    if ((int)threadIdx.x >= block.width)
        return;
    const int x = block.x + (int)threadIdx.x;
    const int radius = settings.size / 2;
    Histogram histogram = {counts + threadIdx.x, code_count, -1};
    for (int code = 0; code < code_count; code++)
        histogram.at(code) = 0;
    for (int y = block.y - radius; y < block.y + radius; y++)
        histogram.change_row(input, x, y, radius, 1);
    for (int y = block.y; y < nadir_rect_bottom(block); y++) {
        histogram.change_row(input, x, y + radius, radius, 1);
        const int centre = *static_cast<const uint8_t *>(nadir_plane_at(&input, x, y));
        const bool stays =
            input.encoding.has_fill && centre == input.encoding.fill && !settings.fills_nodata;
        *static_cast<uint8_t *>(nadir_plane_at(&output, x, y)) =
            (uint8_t)(stays ? centre : histogram.find_commonest(centre));
        histogram.change_row(input, x, y - radius, radius, -1);
    }
}

void majority(const NadirTask *task)
{
    const auto &settings = nadir_settings<NadirFocalSettings>(task);
    const int rows = nadir_max(32, settings.size);
    nadir_launch_in_parts(task->area, 30.0 * settings.size + 4 * code_count, [&](NadirRect part) {
        nadir_launch(majority_kernel, dim3(nadir_rect_count_cells(part, majority_threads, rows)),
                     dim3(majority_threads), *task->inputs, *task->outputs, part, settings, rows);
    });
}
} // namespace

NADIR_KERNELS(focal, {"focal-mean", summarise<NADIR_FOCAL_MEAN>}, {"focal-median", median},
              {"focal-minimum", summarise<NADIR_FOCAL_MINIMUM>},
              {"focal-maximum", summarise<NADIR_FOCAL_MAXIMUM>},
              {"focal-deviation", summarise<NADIR_FOCAL_DEVIATION>}, {"focal-majority", majority});
