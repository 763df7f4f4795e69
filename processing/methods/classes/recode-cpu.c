#include "engine/task.h"
#include "methods/classes/recode-maths.h"

#include <string.h>

static void recode(const NadirTask *task)
{
    const NadirRecoding *sieving = task->analysis;
    const NadirRecodedRun *runs = nadir_recoded_runs(sieving);
    const int left = task->area.x;
    const int right = nadir_rect_right(task->area);
    for (int y = task->area.y; y < nadir_rect_bottom(task->area); y++) {
        uint8_t *row = nadir_plane_at(task->outputs, left, y);
        memcpy(row, nadir_plane_at(task->inputs, left, y), task->area.width);
        for (int64_t i = nadir_find_recoded_run(sieving, left, y);
             i < sieving->count && runs[i].y == y && runs[i].x < right; i++) {
            int first = nadir_max(runs[i].x, left);
            memset(row + (first - left), runs[i].code,
                   nadir_min(runs[i].x + runs[i].length, right) - first);
        }
    }
}

NADIR_KERNELS(recode, {"repaint", recode});
