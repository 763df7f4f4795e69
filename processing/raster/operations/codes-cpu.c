#include "raster/operations/codes-maths.h"
#include "raster/operations/row.h"

/* Class maps have long runs of one code, so the pairs are searched once for each run. */
static void look_up(const NadirCodeMap *map, const float *values, int count, float *restrict codes)
{
    for (int first = 0, end = 0; first < count; first = end) {
        const uint32_t bits = nadir_float_to_bits(values[first]);
        const float code = nadir_map_code(*map, nadir_code_pairs(map), values[first]);
        for (; end < count && nadir_float_to_bits(values[end]) == bits; end++)
            codes[end] = code;
    }
}

static void map_span(const NadirTask *task, const NadirSpan *span)
{
    const NadirCodeMap *map = task->settings;
    const int count = span->count;
    const float *values = span->inputs[0];
    if (task->outputs->encoding.type == NADIR_FLOAT32) {
        look_up(map, values, count, span->output);
        return;
    }
    float codes[NADIR_SPAN];
    if (map->count > 0) {
        look_up(map, values, count, codes);
    } else {
        /* Without a search this vectorises. */
        const NadirCodeMap empty = {.count = 0, .unlisted = map->unlisted};
        for (int i = 0; i < count; i++)
            codes[i] = nadir_map_code(empty, NULL, values[i]);
    }
    uint8_t *restrict bytes = span->output;
    for (int i = 0; i < count; i++)
        bytes[i] = nadir_code_of(codes[i]);
}

static void map_codes(const NadirTask *task)
{
    nadir_map_spans(task, map_span);
}

NADIR_KERNELS(codes, {"codes", map_codes});
