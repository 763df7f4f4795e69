#include "engine/task.h"
#include "modules/reclassify/reclassify-maths.h"

static void reclassify(const NadirTask *task)
{
    const NadirCodeTable table = *(const NadirCodeTable *)task->settings;
    const NadirRect area = task->area;
    for (int y = area.y; y < nadir_rect_bottom(area); y++) {
        const uint8_t *codes = nadir_plane_at(task->inputs, area.x, y);
        uint8_t *restrict output = nadir_plane_at(task->outputs, area.x, y);
#pragma GCC unroll 8
        for (int i = 0; i < area.width; i++)
            output[i] = table.codes[codes[i]];
    }
}

NADIR_KERNELS(reclassify, {"reclassify", reclassify});
