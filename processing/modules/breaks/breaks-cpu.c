#include "modules/breaks/fit-rows.h"

static void monitor_rows(const NadirTask *task, NadirSortedRow *values, float *outputs)
{
    nadir_monitor_rows(task->settings, values, (NadirSortedRow *)outputs);
}

static void monitor(const NadirTask *task)
{
    nadir_map_rows(task, nadir_monitor_spare_rows(task->settings), monitor_rows);
}

static void continuous_rows(const NadirTask *task, NadirSortedRow *values, float *outputs)
{
    nadir_continuous_rows(task->settings, values, NADIR_SORTED_PIXELS, (NadirSortedRow *)outputs,
                          NULL);
}

static void continuous(const NadirTask *task)
{
    nadir_map_rows(task, nadir_continuous_spare_rows(task->settings), continuous_rows);
}

static void summarise_rows(const NadirTask *task, NadirSortedRow *values, float *output)
{
    for (int i = 0; i < NADIR_SORTED_PIXELS; i++)
        output[i] =
            nadir_summarise_breaks(task->settings, (float *)values + i, NADIR_SORTED_PIXELS);
}

static void summarise(const NadirTask *task)
{
    nadir_map_rows(task, 0, summarise_rows);
}

NADIR_KERNELS(breaks, {"breaks-monitor", monitor}, {"breaks-continuous", continuous},
              {"breaks-summary", summarise});
