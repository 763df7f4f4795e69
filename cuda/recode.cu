#include "methods/classes/recode-maths.h"
#include "pixels.cuh"

namespace
{
constexpr int repaint_threads = 256;

struct Copy {
    int fill;

    __device__ uint8_t operator()(const float *codes) const
    {
        return (uint8_t)(nadir_is_missing(codes[0]) ? fill : (int)codes[0]);
    }
};

__global__ void repaint_kernel(NadirPlane output, const NadirRepaint *repaints, int count)
{
    int index = (int)(blockIdx.x * repaint_threads + threadIdx.x);
    if (index >= count)
        return;
    NadirRepaint repaint = repaints[index];
    int end = nadir_min(repaint.x + repaint.length, nadir_rect_right(output.area));
    for (int x = nadir_max(repaint.x, output.area.x); x < end; x++)
        *static_cast<uint8_t *>(nadir_plane_at(&output, x, repaint.y)) = (uint8_t)repaint.code;
}

void repaint(const NadirTask *task)
{
    const auto *sieving = static_cast<const NadirSieving *>(task->analysis);
    nadir_map<1>(task, Copy{(int)task->inputs->encoding.fill});
    int64_t first = nadir_sieving_find(sieving, 0, task->area.y);
    int count = (int)(nadir_sieving_find(sieving, 0, nadir_rect_bottom(task->area)) - first);
    const NadirRepaint *repaints =
        count > 0 ? nadir_to_device(task, nadir_sieving_repaints(sieving) + first, count) : nullptr;
    if (repaints != nullptr)
        nadir_launch(repaint_kernel, dim3(nadir_divide_up(count, repaint_threads)),
                     dim3(repaint_threads), *task->outputs, repaints, count);
}
} // namespace

NADIR_KERNELS(recode, {"repaint", repaint});
