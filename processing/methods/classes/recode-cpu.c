#include "engine/task.h"
#include "methods/classes/recode-maths.h"

#include <string.h>

/* The first of the runs from `low` up to `high` that ends after column `x`. */
static int64_t find_run(const NadirRecodedRun *runs, int64_t low, int64_t high, int x)
{
    while (low < high) {
        int64_t middle = (low + high) / 2;
        if (runs[middle].x + runs[middle].length <= x)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void recode(const NadirTask *task)
{
    const int64_t *rows = nadir_recoded_rows(task->analysis);
    const NadirRecodedRun *runs = nadir_recoded_runs(task->analysis);
    const int left = task->area.x;
    const int right = nadir_rect_right(task->area);
    for (int y = task->area.y; y < nadir_rect_bottom(task->area); y++) {
        uint8_t *row = nadir_plane_at(task->outputs, left, y);
        memcpy(row, nadir_plane_at(task->inputs, left, y), task->area.width);
        const int64_t end = rows[y + 1];
        for (int64_t i = find_run(runs, rows[y], end, left); i < end && runs[i].x < right; i++)
            nadir_paint_recoded_run(runs[i], left, right, row);
    }
}

NADIR_KERNELS(recode, {"repaint", recode});
