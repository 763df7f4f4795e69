#include "methods/time/change-maths.h"
#include "methods/time/sorting.h"

static void magnitude_rows(const NadirTask *task, NadirSortedRow *values, float *output)
{
    for (int i = 0; i < NADIR_SORTED_PIXELS; i += NADIR_LANES)
        nadir_vector_store(output + i, nadir_mad_squares(task->analysis, (const float *)values + i,
                                                         NADIR_SORTED_PIXELS));
    for (int i = 0; i < NADIR_SORTED_PIXELS; i++)
        output[i] = sqrtf(output[i]);
}

static void magnitude(const NadirTask *task)
{
    nadir_map_rows(task, 0, magnitude_rows);
}

static void difference_span(const NadirTask *task, const NadirSpan *span)
{
    const float *before = span->inputs[0];
    const float *after = span->inputs[1];
    float *restrict output = span->output;
    for (int i = 0, count = span->count; i < count; i++)
        output[i] = after[i] - before[i];
}

static void difference(const NadirTask *task)
{
    nadir_map_spans(task, difference_span);
}

static void codes_span(const NadirTask *task, const NadirSpan *span)
{
    const NadirChangeCoding coding = nadir_change_coding(task->settings, task->analysis);
    const float *changes = span->inputs[0];
    uint8_t *restrict output = span->output;
    for (int i = 0, count = span->count; i < count; i++)
        output[i] = nadir_change_code(coding, changes[i]);
}

static void codes(const NadirTask *task)
{
    nadir_map_spans(task, codes_span);
}

static void transitions_span(const NadirTask *task, const NadirSpan *span)
{
    const float *before = span->inputs[0];
    const float *after = span->inputs[1];
    uint8_t *restrict output = span->output;
    for (int i = 0, count = span->count; i < count; i++)
        output[i] = nadir_transition_code(task->settings, before[i], after[i]);
}

static void transitions(const NadirTask *task)
{
    nadir_map_spans(task, transitions_span);
}

NADIR_KERNELS(change, {"change-magnitude", magnitude}, {"change-difference", difference},
              {"change-codes", codes}, {"change-transitions", transitions});
