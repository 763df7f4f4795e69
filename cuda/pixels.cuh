/* How CUDA kernels read and write planes: the counterpart of raster/operations/row.h. A thread
 * handles a quad, four pixels along a row, with one wide load or store wherever alignment allows.
 */
#pragma once

#include "runtime.cuh"

constexpr int quad_size = 4;
constexpr int threads_across = 32;
constexpr int threads_down = 8;

template <typename T> struct alignas(sizeof(T) * quad_size) Quad {
    T at[quad_size];
};

/* One-dimensional, because a scene may have more rows of blocks than a grid's second dimension. */
inline dim3 nadir_blocks_for(NadirRect area, int pixels_per_thread)
{
    return dim3(nadir_rect_count_cells(area, threads_across * pixels_per_thread, threads_down));
}

inline dim3 nadir_block_threads()
{
    return dim3(threads_across, threads_down);
}

/* The size of the parts of an area that have about `pixels` pixels at most. Parts begin where a
 * block of quads would, and are whole blocks high unless the pixels are too few for that. */
inline NadirRect nadir_part_shape(NadirRect area, double pixels)
{
    constexpr int block_width = threads_across * quad_size;
    double blocks_across = fmax(floor(pixels / threads_down / block_width), 1);
    int width = (int)fmin(blocks_across * block_width, area.width);
    double rows = fmax(floor(pixels / width), 1);
    if (rows > threads_down)
        rows = floor(rows / threads_down) * threads_down;
    return {0, 0, width, (int)fmin(rows, area.height)};
}

/* Calls `launch(part)` for parts of an area that each stay within NADIR_LAUNCH_STEPS. */
template <typename Launch>
void nadir_launch_in_parts(NadirRect area, double steps_per_pixel, Launch launch)
{
    NadirRect shape = nadir_part_shape(area, NADIR_LAUNCH_STEPS / steps_per_pixel);
    for (int i = 0; i < nadir_rect_count_cells(area, shape.width, shape.height); i++)
        launch(nadir_rect_cell(area, shape.width, shape.height, i));
}

/* The pixels of this block, in a launch of nadir_blocks_for(area, pixels_per_thread). */
__device__ inline NadirRect nadir_block_area(NadirRect area, int pixels_per_thread)
{
    return nadir_rect_cell(area, threads_across * pixels_per_thread, threads_down, (int)blockIdx.x);
}

/* This thread's first pixel. False if it lies outside the area. */
__device__ inline bool nadir_thread_pixel(NadirRect area, int pixels_per_thread, int &x, int &y)
{
    NadirRect block = nadir_block_area(area, pixels_per_thread);
    x = block.x + (int)threadIdx.x * pixels_per_thread;
    y = block.y + (int)threadIdx.y;
    return x < nadir_rect_right(area) && y < nadir_rect_bottom(area);
}

/* Mirrors a position at the band's edges. One that is still outside the plane belongs to a pixel
 * that nobody stores, and any sample will do for it. */
__device__ inline const void *nadir_sample_address(const NadirPlane &plane, int x, int y)
{
    x = nadir_max(nadir_mirror(x, plane.grid_width), plane.area.x);
    y = nadir_max(nadir_mirror(y, plane.grid_height), plane.area.y);
    return nadir_plane_at(&plane, nadir_min(x, nadir_rect_right(plane.area) - 1),
                          nadir_min(y, nadir_rect_bottom(plane.area) - 1));
}

template <typename T> __device__ inline float nadir_decode(const NadirPlane &plane, T sample)
{
    return plane.encoding.has_fill && sample == (T)plane.encoding.fill ? NAN : (float)sample;
}

/* Out of line: it serves only edges and rare types, and would swell every kernel. */
static __device__ __noinline__ float nadir_load_stored(NadirPlane plane, int x, int y)
{
    const void *sample = nadir_sample_address(plane, x, y);
#define NADIR_DECODE(constant, T, name)                                                            \
    case constant:                                                                                 \
        return nadir_decode(plane, *static_cast<const T *>(sample));
    switch (plane.encoding.type) {
        NADIR_SAMPLE_TYPES(NADIR_DECODE)
    }
    return NAN;
}

__device__ inline float nadir_load_value(const NadirPlane &plane, int x, int y)
{
    float stored = plane.encoding.type == NADIR_FLOAT32
                       ? *static_cast<const float *>(nadir_sample_address(plane, x, y))
                       : nadir_load_stored(plane, x, y);
    return nadir_transfer_apply(plane.transfer.kind, plane.transfer, stored);
}

template <typename T>
__device__ inline bool nadir_is_whole_quad(const NadirPlane &plane, int x, int y)
{
    return x >= plane.area.x && x + quad_size <= nadir_rect_right(plane.area) &&
           y >= plane.area.y && y < nadir_rect_bottom(plane.area) &&
           (uintptr_t)nadir_plane_at(&plane, x, y) % sizeof(Quad<T>) == 0;
}

template <typename T>
__device__ inline Quad<float> nadir_decode_quad(const NadirPlane &plane, const void *address)
{
    Quad<T> samples = *static_cast<const Quad<T> *>(address);
    Quad<float> values;
    for (int i = 0; i < quad_size; i++)
        values.at[i] = nadir_decode(plane, samples.at[i]);
    return values;
}

template <typename T>
__device__ inline bool nadir_load_wide(const NadirPlane &plane, int x, int y, Quad<float> &values)
{
    if (!nadir_is_whole_quad<T>(plane, x, y))
        return false;
    values = nadir_decode_quad<T>(plane, nadir_plane_at(&plane, x, y));
    return true;
}

/* It branches on the kind once, and not for each pixel. */
__device__ inline Quad<float> nadir_transfer_quad(const NadirTransfer &transfer, Quad<float> values)
{
    auto apply = [&](NadirTransferKind kind) {
        for (float &value : values.at)
            value = nadir_transfer_apply(kind, transfer, value);
    };
    if (transfer.kind == NADIR_TRANSFER_LINEAR)
        apply(NADIR_TRANSFER_LINEAR);
    else if (transfer.kind == NADIR_TRANSFER_CLAMPED)
        apply(NADIR_TRANSFER_CLAMPED);
    else if (transfer.kind == NADIR_TRANSFER_PLANCK)
        apply(NADIR_TRANSFER_PLANCK);
    return values;
}

__device__ inline Quad<float> nadir_load_quad(const NadirPlane &plane, int x, int y)
{
    Quad<float> values;
    NadirSampleType type = plane.encoding.type;
    bool loaded = (type == NADIR_UINT8 && nadir_load_wide<uint8_t>(plane, x, y, values)) ||
                  (type == NADIR_UINT16 && nadir_load_wide<uint16_t>(plane, x, y, values)) ||
                  (type == NADIR_INT16 && nadir_load_wide<int16_t>(plane, x, y, values)) ||
                  (type == NADIR_FLOAT32 && nadir_load_wide<float>(plane, x, y, values));
    for (int i = 0; !loaded && i < quad_size; i++)
        values.at[i] = nadir_load_stored(plane, x + i, y);
    return nadir_transfer_quad(plane.transfer, values);
}

/* Whether a rectangle lies inside the plane, in aligned quads of a common type. */
__device__ inline bool nadir_is_aligned_rect(const NadirPlane &plane, NadirRect part)
{
    NadirRect common = nadir_rect_intersect(part, plane.area);
    NadirSampleType type = plane.encoding.type;
    uintptr_t quad_bytes = quad_size * nadir_sample_size(type);
    return common.width == part.width && common.height == part.height &&
           (type == NADIR_UINT8 || type == NADIR_UINT16 || type == NADIR_FLOAT32) &&
           ((uintptr_t)nadir_plane_at(&plane, part.x, part.y) & (quad_bytes - 1)) == 0;
}

/* A quad of such a rectangle. */
__device__ inline Quad<float> nadir_load_aligned_quad(const NadirPlane &plane, const void *address)
{
    Quad<float> values;
    if (plane.encoding.type == NADIR_UINT8)
        values = nadir_decode_quad<uint8_t>(plane, address);
    else if (plane.encoding.type == NADIR_UINT16)
        values = nadir_decode_quad<uint16_t>(plane, address);
    else
        values = nadir_decode_quad<float>(plane, address);
    return nadir_transfer_quad(plane.transfer, values);
}

/* Loads the quads of one rectangle, having looked only once at how the plane holds it. */
struct RowReader {
    const NadirPlane &plane;
    int x, y;
    const char *corner; /* NULL unless the plane holds it plainly */

    __device__ RowReader(const NadirPlane &source, NadirRect part)
        : plane(source), x(part.x), y(part.y),
          corner(nadir_is_aligned_rect(source, part)
                     ? static_cast<const char *>(nadir_plane_at(&source, x, y))
                     : nullptr)
    {
    }

    __device__ Quad<float> load(int column, int row) const
    {
        if (corner == nullptr)
            return nadir_load_quad(plane, x + column, y + row);
        return nadir_load_aligned_quad(plane, corner + row * plane.pitch +
                                                  column * nadir_sample_size(plane.encoding.type));
    }
};

/* Stores the part of a quad that lies in the plane, of which `y` must be a row. */
template <typename T>
__device__ inline void nadir_store_quad(const NadirPlane &plane, int x, int y, const Quad<T> &quad)
{
    void *target = nadir_plane_at(&plane, x, y);
    if (nadir_is_whole_quad<T>(plane, x, y)) {
        *static_cast<Quad<T> *>(target) = quad;
        return;
    }
    for (int i = 0; i < quad_size; i++)
        if (x + i >= plane.area.x && x + i < nadir_rect_right(plane.area))
            static_cast<T *>(target)[i] = quad.at[i];
}

/* The sum over a warp, in a fixed order. Only its first lane gets it. */
template <typename T> __device__ inline T nadir_warp_sum(T value)
{
    for (int distance = threads_across / 2; distance > 0; distance /= 2)
        value += __shfl_down_sync(~0U, value, distance);
    return value;
}

/* Adds to one of a reduction's counters. */
__device__ inline void nadir_count(uint64_t *counter, unsigned more)
{
    if (more > 0)
        atomicAdd(reinterpret_cast<unsigned long long *>(counter), (unsigned long long)more);
}

template <int count> struct Planes {
    NadirPlane at[count];
};

template <int count> Planes<count> nadir_planes(const NadirPlane *planes)
{
    Planes<count> copy;
    memcpy(copy.at, planes, sizeof copy.at);
    return copy;
}

template <int input_count, typename Function>
__global__ void nadir_map_kernel(Planes<input_count> inputs, NadirPlane output, Function function)
{
    int x, y;
    if (!nadir_thread_pixel(output.area, quad_size, x, y))
        return;
    float pixels[quad_size][input_count];
    NADIR_UNROLL
    for (int input = 0; input < input_count; input++) {
        Quad<float> values = nadir_load_quad(inputs.at[input], x, y);
        for (int i = 0; i < quad_size; i++)
            pixels[i][input] = values.at[i];
    }
    Quad<decltype(function(pixels[0]))> results;
    for (int i = 0; i < quad_size; i++)
        results.at[i] = function(pixels[i]);
    nadir_store_quad(output, x, y, results);
}

/* A pointwise kernel. `function` takes a pixel's input values and gives its output sample. */
template <int input_count, typename Function>
void nadir_map(const NadirTask *task, Function function, int output = 0)
{
    nadir_launch(nadir_map_kernel<input_count, Function>, nadir_blocks_for(task->area, quad_size),
                 nadir_block_threads(), nadir_planes<input_count>(task->inputs),
                 task->outputs[output], function);
}
