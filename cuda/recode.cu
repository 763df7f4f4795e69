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

/* A block for each row of the area. `rows` and `runs` begin with its first. */
__global__ void recode_kernel(NadirPlane output, NadirRect area, const int64_t *rows,
                              const NadirRecodedRun *runs)
{
    auto *row = static_cast<uint8_t *>(nadir_plane_at(&output, area.x, area.y + (int)blockIdx.x));
    for (int64_t i = rows[blockIdx.x] + threadIdx.x; i < rows[blockIdx.x + 1]; i += recode_threads)
        nadir_paint_recoded_run(runs[i - rows[0]], area.x, nadir_rect_right(area), row);
}

void recode(const NadirTask *task)
{
    const auto *recoding = static_cast<const NadirRecoding *>(task->analysis);
    const NadirRect area = task->area;
    nadir_map<1>(task, Copy{(int)task->inputs->encoding.fill});
    const int64_t *own_rows = nadir_recoded_rows(recoding) + area.y;
    const int count = (int)(own_rows[area.height] - own_rows[0]);
    if (count == 0)
        return;
    const int64_t *rows = nadir_to_device(task, own_rows, area.height + 1);
    const NadirRecodedRun *runs =
        nadir_to_device(task, nadir_recoded_runs(recoding) + own_rows[0], count);
    if (rows != nullptr && runs != nullptr)
        nadir_launch(recode_kernel, dim3(area.height), dim3(recode_threads), *task->outputs, area,
                     rows, runs);
}
} // namespace

NADIR_KERNELS(recode, {"repaint", recode});
