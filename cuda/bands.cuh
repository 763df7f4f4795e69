/* How CUDA kernels read hundreds of bands. Each thread walks through the spectra of a quad, with
 * the loads of several bands in flight at once. That needs a loop without branches, so cubes of one
 * common type get a kernel of their own. */
#pragma once

#include "pixels.cuh"

#include <type_traits>
#include <vector>

struct alignas(16) StoredBand {
    const char *corner;
    ptrdiff_t pitch;
    float gain, offset;
    float fill; /* NaN if there is none */
};

/* Rows are padded, so the last quad of each can be loaded whole. */
template <typename T> struct StoredBands {
    const StoredBand *bands;
    int left, top;

    __device__ Quad<float> load(int index, int x, int y) const
    {
        StoredBand band = bands[index];
        Quad<T> samples = *reinterpret_cast<const Quad<T> *>(band.corner + (y - top) * band.pitch +
                                                             (x - left) * sizeof(T));
        Quad<float> values;
        for (int i = 0; i < quad_size; i++) {
            float sample = (float)samples.at[i];
            values.at[i] = sample == band.fill ? NAN : sample * band.gain + band.offset;
        }
        return values;
    }
};

struct AnyBands {
    const NadirPlane *planes;

    __device__ Quad<float> load(int index, int x, int y) const
    {
        return nadir_load_quad(planes[index], x, y);
    }
};

/* For a kernel that calls nadir_each_band. Without it ptxas saves registers by loading one band at
 * a time. */
#define NADIR_BAND_KERNEL __global__ void __launch_bounds__(threads_across *threads_down, 2)

/* Calls `use(band, quad)` for each band in order. */
template <typename Bands, typename Use>
__device__ inline void nadir_each_band(const Bands &bands, int count, int x, int y, Use use)
{
    constexpr int in_flight = std::is_same_v<Bands, AnyBands> ? 1 : 8;
    int band = 0;
    for (; band + in_flight <= count; band += in_flight) {
        Quad<float> values[in_flight];
        NADIR_UNROLL
        for (int i = 0; i < in_flight; i++)
            values[i] = bands.load(band + i, x, y);
        NADIR_UNROLL
        for (int i = 0; i < in_flight; i++)
            use(band + i, values[i]);
    }
    for (; in_flight > 1 && band < count; band++)
        use(band, bands.load(band, x, y));
}

/* The dot products of a quad's spectra with `group` rows of weights, of which the first `row_count`
 * exist, and their squared lengths. */
template <int group> struct ExactProducts {
    double dots[group][quad_size], squares[quad_size];
};

/* With `are_floats` every weight is a float32 value. Its products are then exact, so one fused
 * operation gives the bits of the CPU's two. */
template <int group, bool are_floats = false, typename Bands>
__device__ inline ExactProducts<group> nadir_exact_products(const Bands &bands, int band_count,
                                                            int x, int y, const double *rows,
                                                            int row_length, int row_count)
{
    ExactProducts<group> sums = {};
    nadir_each_band(bands, band_count, x, y, [&](int band, const Quad<float> &values) {
        for (int i = 0; i < quad_size; i++)
            sums.squares[i] = fma((double)values.at[i], (double)values.at[i], sums.squares[i]);
        NADIR_UNROLL
        for (int row = 0; row < group; row++) {
            double weight = rows[nadir_min(row, row_count - 1) * row_length + band];
            for (int i = 0; i < quad_size; i++) {
                if constexpr (are_floats)
                    sums.dots[row][i] = fma(weight, (double)values.at[i], sums.dots[row][i]);
                else
                    sums.dots[row][i] += weight * values.at[i];
            }
        }
    });
    return sums;
}

/* Calls `launch` with the fastest reader of `count` of the task's inputs. */
template <typename Launch>
void nadir_with_bands(const NadirTask *task, int first, int count, Launch launch)
{
    const NadirPlane *planes = task->inputs + first;
    NadirSampleType type = planes->encoding.type;
    NadirRect area = task->area;
    bool is_plain = type == NADIR_FLOAT32 || type == NADIR_INT16 || type == NADIR_UINT16;
    std::vector<StoredBand> stored;
    for (const NadirPlane *plane = planes; is_plain && plane < planes + count; plane++) {
        const char *corner = static_cast<const char *>(nadir_plane_at(plane, area.x, area.y));
        bool is_linear = plane->transfer.kind == NADIR_TRANSFER_LINEAR;
        stored.push_back({corner, plane->pitch, is_linear ? plane->transfer.gain : 1,
                          is_linear ? plane->transfer.offset : 0,
                          plane->encoding.has_fill ? (float)plane->encoding.fill : NAN});
        is_plain = plane->encoding.type == type && plane->transfer.kind <= NADIR_TRANSFER_LINEAR &&
                   (uintptr_t)corner % ((size_t)quad_size * nadir_sample_size(type)) == 0;
    }

    if (!is_plain) {
        launch(AnyBands{nadir_to_device(task, planes, count)});
        return;
    }
    const StoredBand *bands = nadir_to_device(task, stored.data(), count);
    if (type == NADIR_FLOAT32)
        launch(StoredBands<float>{bands, area.x, area.y});
    else if (type == NADIR_INT16)
        launch(StoredBands<int16_t>{bands, area.x, area.y});
    else
        launch(StoredBands<uint16_t>{bands, area.x, area.y});
}
