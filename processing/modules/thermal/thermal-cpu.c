#include "modules/thermal/thermal-maths.h"
#include "raster/operations/row.h"

static void classify_span(const NadirTask *task, const NadirSpan *span)
{
    const NadirThermalThresholds thresholds =
        *(const NadirThermalThresholds *)(task->analysis != NULL ? task->analysis : task->settings);
    const float *kelvin = span->inputs[0];
    uint8_t *restrict codes = span->output;
    for (int i = 0, count = span->count; i < count; i++)
        codes[i] = nadir_thermal_class(&thresholds, kelvin[i]);
}

static void classify(const NadirTask *task)
{
    nadir_map_spans(task, classify_span);
}

NADIR_KERNELS(thermal, {"thermal", classify});
