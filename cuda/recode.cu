#include "methods/classes/recode-maths.h"
#include "pixels.cuh"

namespace
{
constexpr int recode_threads = 256;

struct Copy {
    int fill;

    __device__ uint8_t operator()(const float *codes) const
    {
        return (uint8_t)(nadir_is_missing(codes[0]) ? fill : (int)codes[0]);
    }
};

__global__ void recode_kernel(NadirPlane output, const NadirRecodedRun *runs, int count)
{
    int index = (int)(blockIdx.x * recode_threads + threadIdx.x);
    if (index >= count)
        return;
    NadirRecodedRun run = runs[index];
    int end = nadir_min(run.x + run.length, nadir_rect_right(output.area));
    for (int x = nadir_max(run.x, output.area.x); x < end; x++)
        *static_cast<uint8_t *>(nadir_plane_at(&output, x, run.y)) = (uint8_t)run.code;
}

void recode(const NadirTask *task)
{
    const auto *sieving = static_cast<const NadirRecoding *>(task->analysis);
    nadir_map<1>(task, Copy{(int)task->inputs->encoding.fill});
    int64_t first = nadir_find_recoded_run(sieving, 0, task->area.y);
    int count = (int)(nadir_find_recoded_run(sieving, 0, nadir_rect_bottom(task->area)) - first);
    if (count <= 0)
        return;
    const NadirRecodedRun *runs = nadir_to_device(task, nadir_recoded_runs(sieving) + first, count);
    if (runs != nullptr)
        nadir_launch(recode_kernel, dim3(nadir_divide_up(count, recode_threads)),
                     dim3(recode_threads), *task->outputs, runs, count);
}
} // namespace

NADIR_KERNELS(recode, {"repaint", recode});
