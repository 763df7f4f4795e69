/* The search for a fragment's best offset by a block of threads: the counterpart of
 * methods/registration/correlation-cpu.h. The correlation is direct: at the usual sizes,
 * multiply-adds on registers cost less than a transform's trips through memory. */
#pragma once

#include "thread-group.cuh"

#include "methods/registration/square-maths.h"

/* A block takes a square of offsets at a time, and each of its threads a small one of those. */
constexpr int offsets_per_thread = 3;
constexpr int threads_per_side = 11;
constexpr int offset_square = offsets_per_thread * threads_per_side;
constexpr int weight_chunk = 16;

using OffsetSums = float[offsets_per_thread][offsets_per_thread];

/* The fragment is kept a second time, with zeros for no data, in rows of whole chunks, and with
 * rows of zeros below it for the last offsets of a thread. */
NADIR_INLINE int nadir_weights_pitch(int window)
{
    return nadir_divide_up(window, weight_chunk) * weight_chunk;
}

NADIR_INLINE int nadir_weights_rows(int window)
{
    return window + offsets_per_thread - 1;
}

NADIR_INLINE int nadir_column_sum_floats(int window)
{
    return threads_per_side * (window + offset_square);
}

NADIR_INLINE NadirRect nadir_offsets_of(const NadirMatchWorkspace *work)
{
    int range = work->search.side - work->fragment.side + 1;
    return {0, 0, range, range};
}

__device__ inline void nadir_copy_weights(NadirSquare fragment, float *weights)
{
    const int pitch = nadir_weights_pitch(fragment.side);
    for (int y = (int)threadIdx.x / threads_across; y < nadir_weights_rows(fragment.side);
         y += NADIR_GROUP_SIZE / threads_across) {
        for (int x = (int)threadIdx.x % threads_across; x < pitch; x += threads_across) {
            float value =
                x < fragment.side && y < fragment.side ? *nadir_square_at(fragment, x, y) : 0;
            weights[y * pitch + x] = fabsf(value) < INFINITY ? value : 0;
        }
    }
}

__device__ inline bool nadir_has_gaps(NadirSquare search)
{
    float sum = 0;
    NADIR_EACH_ITEM(i, nadir_square_floats(search.side, NADIR_SEARCH_MARGIN) / quad_size)
    {
        Quad<float> quad = reinterpret_cast<const Quad<float> *>(search.values)[i];
        for (float value : quad.at)
            sum += value;
    }
    return __syncthreads_or(!(fabsf(sum) < INFINITY));
}

/* While it is correlated, the window's memory has −0 in place of no data, so that the inner loop
 * need not look. Reads may run over a row's end, where the weights are 0. */
__device__ inline void nadir_hide_gaps(NadirSquare search, bool hides)
{
    const uint32_t minus_zero = 0x80000000;
    auto *quads = reinterpret_cast<Quad<float> *>(search.values);
    NADIR_EACH_ITEM(i, nadir_square_floats(search.side, NADIR_SEARCH_MARGIN) / quad_size)
    {
        Quad<float> quad = quads[i];
        for (float &value : quad.at) {
            if (hides)
                value = fabsf(value) < INFINITY ? value + 0.0F : nadir_float_from_bits(minus_zero);
            else
                value = nadir_float_to_bits(value) == minus_zero ? NAN : value;
        }
        quads[i] = quad;
    }
    __syncthreads();
}

using RecentWeights = Quad<float>[offsets_per_thread][weight_chunk / quad_size];

/* A row of samples meets the rows of weights that came from `first` to `last` turns before. */
template <int turn, int first, int last>
__device__ __forceinline__ void nadir_add_row(const float *samples, const float *weights,
                                              RecentWeights &recent, OffsetSums &products)
{
    constexpr int side = offsets_per_thread;
    for (int i = 0; first == 0 && i < weight_chunk / quad_size; i++)
        recent[turn][i] = reinterpret_cast<const Quad<float> *>(weights)[i];
    float values[weight_chunk + side - 1];
    NADIR_UNROLL
    for (int i = 0; i < weight_chunk + side - 1; i++)
        values[i] = samples[i];
    NADIR_UNROLL
    for (int k = first * weight_chunk; k < (last + 1) * weight_chunk; k++) {
        const int j = k / weight_chunk;
        const int at = k % weight_chunk;
        const float weight = recent[(turn + side - j) % side][at / quad_size].at[at % quad_size];
        for (int i = 0; i < side; i++)
            products[j][i] = fmaf(weight, values[at + i], products[j][i]);
    }
}

/* Goes down a strip of the fragment. Each row of samples meets the last three rows of weights. */
__device__ __forceinline__ void nadir_add_strip(const float *samples, int pitch,
                                                const float *weights, int window,
                                                OffsetSums &products)
{
    const int weights_pitch = nadir_weights_pitch(window);
    RecentWeights recent;
    nadir_add_row<0, 0, 0>(samples, weights, recent, products);
    nadir_add_row<1, 0, 1>(samples + pitch, weights + weights_pitch, recent, products);
    int row = 2;
    for (; row < window; row += 3) {
        samples += 3 * pitch;
        weights += 3 * weights_pitch;
        nadir_add_row<2, 0, 2>(samples - pitch, weights - weights_pitch, recent, products);
        nadir_add_row<0, 0, 2>(samples, weights, recent, products);
        nadir_add_row<1, 0, 2>(samples + pitch, weights + weights_pitch, recent, products);
    }
    if (row < window + 2)
        nadir_add_row<2, 1, 2>(samples + 2 * pitch, nullptr, recent, products);
    if (row < window + 1)
        nadir_add_row<0, 2, 2>(samples + 3 * pitch, nullptr, recent, products);
}

/* The sums of the samples, or of their squares, under each of the thread's offsets. The block
 * shares the sums down the columns, which slide from one row of offsets to the next. */
template <bool squares>
__device__ inline void nadir_sum_boxes(NadirSquare search, int window, NadirRect square,
                                       bool has_work, float *columns, OffsetSums &sums)
{
    constexpr int side = offsets_per_thread;
    auto term = [](float value) { return squares ? value * value : value; };
    const int pitch = window + offset_square;
    const int rows = nadir_divide_up(square.height, side);
    const int width = window + nadir_divide_up(square.width, side) * side - 1;
    NADIR_UNROLL
    for (int j = 0; j < side; j++) {
        NADIR_EACH_ITEM(x, width)
        {
            const float *top = nadir_square_at(search, square.x + x, square.y + j);
            float sum = 0;
            for (int y = 0; j == 0 && y < window; y++)
                sum += term(top[y * search.pitch]);
            for (int row = 0; row < rows; row++, top += side * search.pitch) {
                const float *bottom = top + window * search.pitch;
                for (int y = -side; j == 0 && row > 0 && y < 0; y++)
                    sum += term(bottom[y * search.pitch]) - term(top[y * search.pitch]);
                float &stored = columns[row * pitch + x];
                stored = j == 0 ? sum
                                : stored + (term(bottom[-search.pitch]) - term(top[-search.pitch]));
            }
        }
        __syncthreads();
        const float *own = columns + threadIdx.x / threads_per_side * pitch +
                           threadIdx.x % threads_per_side * side;
        if (has_work) {
            float sum = 0;
#pragma unroll 32
            for (int x = 0; x < window; x++)
                sum += own[x];
            for (int i = 0; i < side; i++) {
                sum += i > 0 ? own[window + i - 1] - own[i - 1] : 0;
                sums[j][i] = sum;
            }
        }
        __syncthreads();
    }
}

/* A score above its offset's number, such that the larger of two is the better or else the first.
 * Zero is worse than any. */
using PackedPeak = unsigned long long;

NADIR_INLINE NadirPeak nadir_unpack_peak(PackedPeak packed, int range)
{
    int offset = packed > 0 ? (int)~(uint32_t)packed : 0;
    return {offset % range, offset / range};
}

/* The best offset of a square of them, for the first thread of each warp. The window's gaps are
 * hidden. `columns` may be the memory of the weights, which are then lost. */
__device__ inline PackedPeak nadir_search_square(const NadirMatchWorkspace *work,
                                                 const float *weights, float *columns, int index,
                                                 bool either_sign)
{
    constexpr int side = offsets_per_thread;
    const int window = work->fragment.side;
    const NadirRect offsets = nadir_offsets_of(work);
    const NadirRect square = nadir_rect_cell(offsets, offset_square, offset_square, index);
    const int x = square.x + (int)threadIdx.x % threads_per_side * side;
    const int y = square.y + (int)threadIdx.x / threads_per_side * side;
    const bool has_work = x < nadir_rect_right(square) && y < nadir_rect_bottom(square);

    OffsetSums products = {};
    OffsetSums sums = {};
    OffsetSums squares = {};
    for (int first = 0; has_work && first < window; first += weight_chunk)
        nadir_add_strip(nadir_square_at(work->search, x + first, y), work->search.pitch,
                        weights + first, window, products);
    __syncthreads();
    nadir_sum_boxes<false>(work->search, window, square, has_work, columns, sums);
    nadir_sum_boxes<true>(work->search, window, square, has_work, columns, squares);

    float best = 0;
    int best_offset = 0;
    NADIR_UNROLL
    for (int k = 0; k < side * side; k++) {
        const int i = k % side;
        const int j = k / side;
        float score = nadir_peak_score(products[j][i], sums[j][i], squares[j][i],
                                       (float)(window * window), either_sign);
        if (has_work && x + i < offsets.width && y + j < offsets.height && score > best) {
            best = score;
            best_offset = (y + j) * offsets.width + x + i;
        }
    }
    PackedPeak packed =
        best > 0 ? (PackedPeak)nadir_float_to_bits(best) << 32 | ~(uint32_t)best_offset : 0;
    for (int distance = threads_across / 2; distance > 0; distance /= 2) {
        PackedPeak other = __shfl_down_sync(~0U, packed, distance);
        packed = other > packed ? other : packed;
    }
    return packed;
}
