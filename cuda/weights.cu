#include "bands.cuh"
#include "methods/spectra/weights-maths.h"

namespace
{
/* Rows that are summed in one walk through the bands. */
constexpr int wide_group = 16;
constexpr int narrow_group = 4;

template <int group> struct alignas(16) Column {
    float at[group];
};

struct Pixels {
    Quad<float> squares, best;
    int nearest[quad_size];
};

__device__ inline void take_row(const NadirWeights &weights, int row, Quad<float> dots,
                                Pixels &pixels, const NadirPlane *outputs, int x, int y)
{
    for (int i = 0; i < quad_size; i++) {
        if (row < weights.whitening_count) {
            pixels.squares.at[i] += dots.at[i] * dots.at[i];
        } else if (weights.kind != NADIR_WEIGH_NEAREST) {
            dots.at[i] =
                nadir_weigh(weights.kind, dots.at[i], pixels.squares.at[i], weights.min_cosine);
        } else if (dots.at[i] > pixels.best.at[i]) {
            pixels.best.at[i] = dots.at[i];
            pixels.nearest[i] = row;
        }
    }
    if (row >= weights.whitening_count && weights.kind != NADIR_WEIGH_NEAREST)
        nadir_store_quad(outputs[row - weights.whitening_count], x, y, dots);
}

template <int group, typename Bands>
NADIR_BAND_KERNEL weigh_kernel(Bands bands, NadirWeights weights, const float *origin,
                               const float *numbers, const Column<group> *columns, NadirRect area,
                               const NadirPlane *outputs)
{
    int x, y;
    if (!nadir_thread_pixel(area, quad_size, x, y))
        return;
    Pixels pixels = {{}, {{-INFINITY, -INFINITY, -INFINITY, -INFINITY}}, {}};
    for (int first = 0; first < weights.row_count; first += group, columns += weights.band_count) {
        Quad<float> dots[group] = {};
        Quad<float> squares = {};
        nadir_each_band(bands, weights.band_count, x, y, [&](int band, const Quad<float> &values) {
            Column<group> column = columns[band];
            NADIR_UNROLL
            for (int i = 0; i < quad_size; i++) {
                float value = values.at[i] - origin[band];
                squares.at[i] += value * value;
                NADIR_UNROLL
                for (int row = 0; row < group; row++)
                    dots[row].at[i] += value * column.at[row];
            }
        });
        if (nadir_weighs_angles(weights.kind))
            pixels.squares = squares;
        NADIR_UNROLL
        for (int row = 0; row < group; row++)
            if (first + row < weights.row_count)
                take_row(weights, first + row, dots[row], pixels, outputs, x, y);
    }

    Quad<float> rows;
    Quad<uint8_t> classes;
    for (int i = 0; i < quad_size; i++) {
        rows.at[i] = nadir_nearest_row(numbers[pixels.nearest[i]], pixels.best.at[i],
                                       pixels.squares.at[i], weights.min_cosine);
        classes.at[i] = nadir_nearest_class(rows.at[i]);
    }
    if (weights.kind == NADIR_WEIGH_NEAREST && outputs->encoding.type == NADIR_FLOAT32)
        nadir_store_quad(outputs[0], x, y, rows);
    else if (weights.kind == NADIR_WEIGH_NEAREST)
        nadir_store_quad(outputs[0], x, y, classes);
    if (weights.kind == NADIR_WEIGH_DISTANCE)
        nadir_store_quad(outputs[0], x, y, pixels.squares);
}

/* The weights of a group's rows for one band lie together, for wide loads. */
template <int group> void weigh_in_groups(const NadirTask *task, const NadirWeights *weights)
{
    size_t band_count = weights->band_count;
    std::vector<Column<group>> columns(nadir_divide_up(weights->row_count, group) * band_count);
    for (int row = 0; row < weights->row_count; row++)
        for (size_t band = 0; band < band_count; band++)
            columns[row / group * band_count + band].at[row % group] =
                nadir_weights_row(weights, row)[band];

    const Column<group> *device_columns = nadir_to_device(task, columns.data(), columns.size());
    const float *origin = nadir_to_device(task, nadir_weights_origin(weights), band_count);
    const float *numbers =
        nadir_to_device(task, nadir_weights_numbers(weights), weights->row_count);
    const NadirPlane *outputs = nadir_to_device(task, task->outputs, task->output_count);
    const double steps = 2.0 * group * (double)columns.size();
    nadir_with_bands(task, 0, task->input_count, [&](auto bands) {
        nadir_launch_in_parts(task->area, steps, [&](NadirRect part) {
            nadir_launch(weigh_kernel<group, decltype(bands)>, nadir_blocks_for(part, quad_size),
                         nadir_block_threads(), bands, *weights, origin, numbers, device_columns,
                         part, outputs);
        });
    });
}

void weigh(const NadirTask *task)
{
    const NadirWeights *weights = static_cast<const NadirWeights *>(task->analysis);
    if (weights->row_count <= narrow_group)
        weigh_in_groups<narrow_group>(task, weights);
    else
        weigh_in_groups<wide_group>(task, weights);
}
} // namespace

NADIR_KERNELS(weights, {"weigh", weigh});
