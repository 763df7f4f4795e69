#include "engine/task.h"
#include "methods/classes/recode-maths.h"

#include <string.h>

static void repaint(const NadirTask *task)
{
    const NadirSieving *sieving = task->analysis;
    const NadirRepaint *all = nadir_sieving_repaints(sieving);
    const int left = task->area.x, right = nadir_rect_right(task->area);
    for (int y = task->area.y; y < nadir_rect_bottom(task->area); y++) {
        uint8_t *row = nadir_plane_at(task->outputs, left, y);
        memcpy(row, nadir_plane_at(task->inputs, left, y), task->area.width);
        for (int64_t i = nadir_sieving_find(sieving, left, y);
             i < sieving->count && all[i].y == y && all[i].x < right; i++) {
            int first = nadir_max(all[i].x, left);
            memset(row + (first - left), all[i].code,
                   nadir_min(all[i].x + all[i].length, right) - first);
        }
    }
}

NADIR_KERNELS(recode, {"repaint", repaint});
