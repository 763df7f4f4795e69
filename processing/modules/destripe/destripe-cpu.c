#include "modules/destripe/destripe-maths.h"
#include "raster/operations/row.h"

/* A row is summed in this many interleaved parts, whatever the width of the vectors. */
enum {
    ROW_PARTS = 16
};

/* Sums side by side, which vectorise. */
typedef struct {
    double pixels[NADIR_BLOCK_LINES], sums[NADIR_BLOCK_LINES], squares[NADIR_BLOCK_LINES];
} Columns;

NADIR_INLINE void add_values(Columns *restrict columns, const float *restrict values, int count)
{
    for (int i = 0; i < count; i++)
        nadir_line_add(&columns->pixels[i], &columns->sums[i], &columns->squares[i], values[i]);
}

/* Leaves the column empty. */
NADIR_INLINE NadirLineSums take_column(Columns *columns, int i)
{
    NadirLineSums sums = {
        .pixels = columns->pixels[i], .sum = columns->sums[i], .squares = columns->squares[i]};
    columns->pixels[i] = columns->sums[i] = columns->squares[i] = 0;
    return sums;
}

static void sum_lines(const NadirTask *task)
{
    NadirStripeDirection direction = *(const NadirStripeDirection *)task->settings;
    NadirBlockLines *partial = task->partials;
    NadirRect area = task->area;
    nadir_block_lines_place(partial, area, direction);

    Columns columns = {0};
    float buffer[NADIR_BLOCK_LINES];
    for (int y = 0; y < area.height; y++) {
        const float *values =
            nadir_row_values(task->inputs, area.x, area.y + y, area.width, buffer);
        if (direction == NADIR_STRIPES_COLUMNS) {
            add_values(&columns, values, area.width);
            continue;
        }
        for (int x = 0; x < area.width; x += ROW_PARTS)
            add_values(&columns, values + x, nadir_min(ROW_PARTS, area.width - x));
        for (int i = 0; i < ROW_PARTS; i++)
            nadir_line_merge(&partial->lines[y], take_column(&columns, i));
    }
    for (int x = 0; direction == NADIR_STRIPES_COLUMNS && x < area.width; x++)
        partial->lines[x] = take_column(&columns, x);
}

static void correct_span(const NadirTask *task, const NadirSpan *span)
{
    const NadirLineCorrection *lines = task->analysis;
    const float *values = span->inputs[0];
    float *restrict output = span->output;
    if (*(const NadirStripeDirection *)task->settings == NADIR_STRIPES_ROWS)
        for (int i = 0; i < span->count; i++)
            output[i] = nadir_line_correct(lines[span->y], values[i]);
    else
        for (int i = 0; i < span->count; i++)
            output[i] = nadir_line_correct(lines[span->x + i], values[i]);
}

static void correct(const NadirTask *task)
{
    nadir_map_spans(task, correct_span);
}

NADIR_KERNELS(destripe, {"destripe-lines", sum_lines}, {"destripe", correct});
