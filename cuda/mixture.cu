#include "bands.cuh"
#include "spectra/mixture-maths.h"

#include <algorithm>

namespace
{
constexpr int row_group = 4;
constexpr int thread_count = 64;
constexpr size_t most_work_bytes = (size_t)192 << 20, most_threads = 1 << 18;

/* A solver needs more memory than a thread can have to itself. So a limited number of threads walk
 * through the quads, with their arrays interleaved in scratch memory. */
template <typename Bands>
__global__ void unmix_kernel(Bands bands, const NadirMixture *mixture, NadirRect area, double *work,
                             int *active, const NadirPlane *outputs, int output_count)
{
    ptrdiff_t stride = (ptrdiff_t)gridDim.x * thread_count;
    ptrdiff_t thread = (ptrdiff_t)blockIdx.x * thread_count + threadIdx.x;
    int count = mixture->count, columns = nadir_divide_up(area.width, quad_size);
    double *dots = work + thread;
    NadirSolver solver =
        nadir_solver_new(mixture, dots + stride * quad_size * count, active + thread, stride);

    for (ptrdiff_t quad = thread; quad < (ptrdiff_t)columns * area.height; quad += stride) {
        int x = area.x + (int)(quad % columns) * quad_size, y = area.y + (int)(quad / columns);
        double squares[quad_size] = {};
        for (int first = 0; first < count; first += row_group) {
            ExactProducts<row_group> sums = nadir_exact_products<row_group>(
                bands, mixture->band_count, x, y, nadir_mixture_spectrum(mixture, first),
                mixture->band_count, count - first);
            NADIR_UNROLL
            for (int i = 0; i < quad_size; i++) {
                squares[i] = sums.squares[i];
                NADIR_UNROLL
                for (int row = 0; row < row_group; row++)
                    if (first + row < count)
                        dots[(i * count + first + row) * stride] = sums.dots[row][i];
            }
        }
        for (int i = 0; i < nadir_min(quad_size, nadir_rect_right(area) - x); i++) {
            solver.dots = dots + stride * i * count;
            float rmse = nadir_unmix(&solver, squares[i]);
            for (int output = 0; output < output_count; output++)
                *static_cast<float *>(nadir_plane_at(&outputs[output], x + i, y)) =
                    nadir_unmix_output(&solver, rmse, output, output_count);
        }
    }
}

void unmix(const NadirTask *task)
{
    const NadirMixture *mixture = static_cast<const NadirMixture *>(task->analysis);
    size_t doubles = (size_t)quad_size * mixture->count + nadir_solver_doubles(mixture);
    size_t quads = (size_t)nadir_divide_up(task->area.width, quad_size) * task->area.height;
    size_t wanted = std::min({quads, most_work_bytes / sizeof(double) / doubles, most_threads});
    size_t blocks = nadir_divide_up((int)wanted, thread_count);

    double *work = nadir_scratch<double>(task, blocks * thread_count * doubles);
    int *active = nadir_scratch<int>(task, blocks * thread_count * mixture->most_active);
    const char *copy =
        nadir_to_device(task, reinterpret_cast<const char *>(mixture), nadir_mixture_size(mixture));
    const NadirPlane *outputs = nadir_to_device(task, task->outputs, task->output_count);
    nadir_with_bands(task, 0, task->input_count, [&](auto bands) {
        nadir_launch(unmix_kernel<decltype(bands)>, dim3(blocks), dim3(thread_count), bands,
                     reinterpret_cast<const NadirMixture *>(copy), task->area, work, active,
                     outputs, task->output_count);
    });
}
} // namespace

NADIR_KERNELS(mixture, {"unmix", unmix});
