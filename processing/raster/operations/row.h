/* How CPU kernels read their inputs. This is the one place where stored types become floats, no
 * data becomes NaN, transfers are applied and edges are mirrored. */
#pragma once

#include "engine/task.h"

#define nadir_row_copy NADIR_TARGETED(nadir_row_copy)
#define nadir_rows_copy_with_overrun NADIR_TARGETED(nadir_rows_copy_with_overrun)
#define nadir_row_values NADIR_TARGETED(nadir_row_values)
#define nadir_row_classes NADIR_TARGETED(nadir_row_classes)
#define nadir_map_spans NADIR_TARGETED(nadir_map_spans)
#define nadir_map_unscaled_spans NADIR_TARGETED(nadir_map_unscaled_spans)

enum {
    NADIR_SPAN = 512, /* samples in a row buffer on the stack */
    NADIR_MAX_SPAN_INPUTS = 8,
};

/* Writes the values of row `y` from column `x` on. */
void nadir_row_copy(const NadirPlane *plane, int x, int y, int count, float *values);

/* The same for every row of `area`, and quicker on a tiled plane. It may write up to a vector
 * before and after each row. */
void nadir_rows_copy_with_overrun(const NadirPlane *plane, NadirRect area, float *const *rows);

/* These give the plane's own memory where it already holds the answer, and `buffer` otherwise. */
const float *nadir_row_values(const NadirPlane *plane, int x, int y, int count, float *buffer);
const uint8_t *nadir_row_classes(const NadirPlane *plane, int x, int y, int count, uint8_t *buffer);

typedef struct {
    const float *inputs[NADIR_MAX_SPAN_INPUTS];
    int x, y, count;
    void *output; /* in the task's first output */
    /* What is left to apply to the inputs; see nadir_map_unscaled_spans. */
    float gains[NADIR_MAX_SPAN_INPUTS], offsets[NADIR_MAX_SPAN_INPUTS];
} NadirSpan;

NADIR_INLINE float nadir_span_value(const NadirSpan *span, int input, int i)
{
    return span->inputs[input][i] * span->gains[input] + span->offsets[input];
}

/* The loop of a pointwise kernel: calls `compute` for each run of at most NADIR_SPAN pixels. */
void nadir_map_spans(const NadirTask *task,
                     void (*compute)(const NadirTask *task, const NadirSpan *span));

/* The same for a kernel that reads with nadir_span_value, which applies the linear transfers.
 * Planes of floats are then read in place, while it computes. */
void nadir_map_unscaled_spans(const NadirTask *task,
                              void (*compute)(const NadirTask *task, const NadirSpan *span));
