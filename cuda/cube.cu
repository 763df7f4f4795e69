#include "bands.cuh"
#include "methods/spectra/cube-maths.h"

namespace
{
template <typename Bands>
NADIR_BAND_KERNEL energy_kernel(Bands bands, int band_count, const float *levels, NadirRect area,
                                NadirPlane output)
{
    int x, y;
    if (!nadir_thread_pixel(area, quad_size, x, y))
        return;
    Quad<float> squares = {};
    Quad<float> lowest;
    Quad<float> highest;
    Quad<float> excess;
    for (int i = 0; i < quad_size; i++) {
        lowest.at[i] = INFINITY;
        highest.at[i] = excess.at[i] = -INFINITY;
    }
    nadir_each_band(bands, band_count, x, y, [&](int band, const Quad<float> &values) {
        for (int i = 0; i < quad_size; i++) {
            squares.at[i] += values.at[i] * values.at[i];
            lowest.at[i] = nadir_lower(lowest.at[i], values.at[i]);
            highest.at[i] = nadir_higher(highest.at[i], values.at[i]);
            excess.at[i] = nadir_higher(excess.at[i], values.at[i] - levels[band]);
        }
    });
    for (int i = 0; i < quad_size; i++)
        squares.at[i] =
            nadir_energy(squares.at[i], highest.at[i] - lowest.at[i], excess.at[i], band_count);
    nadir_store_quad(output, x, y, squares);
}

void energy(const NadirTask *task)
{
    const float *levels = nadir_to_device(task, &nadir_settings<float>(task), task->input_count);
    nadir_with_bands(task, 0, task->input_count, [&](auto bands) {
        nadir_launch(energy_kernel<decltype(bands)>, nadir_blocks_for(task->area, quad_size),
                     nadir_block_threads(), bands, task->input_count, levels, task->area,
                     task->outputs[0]);
    });
}
} // namespace

NADIR_KERNELS(cube, {"cube-energy", energy});
