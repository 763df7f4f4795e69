/* For CPU kernels: sorts many pixels' values at once, by a network that has no branch. */
#pragma once

#include "raster/operations/row.h"

enum {
    NADIR_SORTED_PIXELS = 32 /* in a row */
};

typedef struct {
    _Alignas(64) float at[NADIR_SORTED_PIXELS];
} NadirSortedRow;

NADIR_INLINE void nadir_order_rows(NadirSortedRow *restrict low, NadirSortedRow *restrict high)
{
    for (int i = 0; i < NADIR_SORTED_PIXELS; i++) {
        float a = low->at[i];
        float b = high->at[i];
        low->at[i] = a < b ? a : b;
        high->at[i] = b < a ? a : b;
    }
}

/* By Batcher's merge exchange, with the missing values last. Counts each pixel's other values. */
static inline void nadir_sort_rows(NadirSortedRow *rows, int count, int *restrict valid)
{
    memset(valid, 0, NADIR_SORTED_PIXELS * sizeof *valid);
    for (int row = 0; row < count; row++) {
        for (int i = 0; i < NADIR_SORTED_PIXELS; i++) {
            valid[i] += !nadir_is_missing(rows[row].at[i]);
            rows[row].at[i] = nadir_is_missing(rows[row].at[i]) ? INFINITY : rows[row].at[i];
        }
    }
    /* Algorithm 5.2.2M of Knuth, whose p, q, r and d are `bit`, `limit`, `start` and `gap`. */
    const int top = count > 1 ? 1 << (31 - __builtin_clz((unsigned)count - 1)) : 0;
    for (int bit = top; bit > 0; bit /= 2)
        for (int limit = top, start = 0, gap = bit; gap > 0;
             gap = limit - bit, limit /= 2, start = bit)
            for (int block = start; block + gap < count; block += 2 * bit)
                for (int row = block; row < block + bit && row + gap < count; row++)
                    nadir_order_rows(&rows[row], &rows[row + gap]);
}

/* The median of each pixel's valid values, or NaN. It sorts the rows. */
static inline void nadir_rows_median(NadirSortedRow *rows, int count, float *medians)
{
    int valid[NADIR_SORTED_PIXELS];
    nadir_sort_rows(rows, count, valid);
    for (int i = 0; i < NADIR_SORTED_PIXELS; i++)
        medians[i] =
            valid[i] > 0 ? 0.5F * (rows[(valid[i] - 1) / 2].at[i] + rows[valid[i] / 2].at[i]) : NAN;
}

/* `values` has a row for each input, and then `spare_count` more. `output` has a row for each of
 * the task's outputs. */
typedef void (*NadirRowsFunc)(const NadirTask *task, NadirSortedRow *values, float *output);

/* The loop of a kernel with any number of inputs. Pixels past the task's area have no data. */
static inline void nadir_map_rows(const NadirTask *task, size_t spare_count, NadirRowsFunc compute)
{
    const NadirRect area = task->area;
    const ptrdiff_t parts = nadir_divide_up(area.width, NADIR_SORTED_PIXELS);
    const ptrdiff_t count = task->input_count;
    NadirSortedRow *lines = task->scratch(
        task, (parts * count + count + spare_count + task->output_count) * sizeof *lines);
    if (lines == NULL)
        return;
    NadirSortedRow *values = lines + parts * count;
    NadirSortedRow *outputs = values + count + spare_count;
    /* A float with all bits set is NaN. */
    memset(lines, 0xff, parts * count * sizeof *lines);
    for (int y = area.y; y < nadir_rect_bottom(area); y++) {
        for (int input = 0; input < count; input++)
            nadir_row_copy(&task->inputs[input], area.x, y, area.width,
                           (float *)(lines + input * parts));
        for (int part = 0, x = 0; part < parts; part++, x += NADIR_SORTED_PIXELS) {
            for (int input = 0; input < count; input++)
                values[input] = lines[input * parts + part];
            compute(task, values, (float *)outputs);
            for (int i = 0; i < task->output_count; i++)
                memcpy(nadir_plane_at(&task->outputs[i], area.x + x, y), &outputs[i],
                       nadir_min(area.width - x, NADIR_SORTED_PIXELS) * sizeof(float));
        }
    }
}
