#include "modules/slope/slope-maths.h"
#include "raster/operations/row.h"

static bool are_finite(const float *values, int count)
{
    int any_is_not = 0;
    for (int i = 0; i < count; i++)
        any_is_not |= nadir_is_missing(0 * values[i]);
    return !any_is_not;
}

/* A run of pixels along a row. */
typedef struct {
    const float *heights; /* among rows that are `pitch` apart */
    ptrdiff_t pitch;
    int x, y, count;
} Run;

NADIR_INLINE void compute_run(bool is_aspect, bool is_inside,
                              const NadirSlopeSettings *restrict settings, Run run,
                              float *restrict output)
{
    const NadirPixelSides sides = nadir_sides_of_row(&settings->rows, run.y);
    for (int i = 0; i < run.count; i++) {
        const NadirGradient rise =
            is_inside ? nadir_rise_inside(run.heights + i, run.pitch)
                      : nadir_rise_anywhere(settings, run.heights + i, run.pitch, run.x + i, run.y);
        output[i] = nadir_slope_or_aspect(is_aspect, settings, sides, rise);
    }
}

/* Rows that touch no gap and no edge take the plain formula, which is several times as quick. */
NADIR_INLINE void compute(bool is_aspect, const NadirTask *task)
{
    const NadirSlopeSettings settings = *(const NadirSlopeSettings *)task->settings;
    const NadirRect padded = nadir_rect_grow(task->area, 1);
    const ptrdiff_t pitch = padded.width;
    float *heights = task->scratch(task, sizeof(float) * pitch * padded.height);
    if (heights == NULL)
        return;
    const bool touches_side = padded.x < 0 || nadir_rect_right(padded) > settings.width;
    int whole_rows = 0; /* in succession, up to the one that was loaded last */
    for (int row = 0; row < padded.height; row++) {
        const int y = padded.y + row;
        float *loaded = heights + row * pitch;
        nadir_row_copy(task->inputs, padded.x, y, padded.width, loaded);
        whole_rows++;
        if (touches_side || y < 0 || y >= settings.height || !are_finite(loaded, padded.width))
            whole_rows = 0;
        if (row < 2)
            continue;
        const Run run = {.heights = loaded - pitch + 1,
                         .pitch = pitch,
                         .x = task->area.x,
                         .y = y - 1,
                         .count = task->area.width};
        float *output = nadir_plane_at(task->outputs, run.x, run.y);
        if (whole_rows >= 3)
            compute_run(is_aspect, true, &settings, run, output);
        else
            compute_run(is_aspect, false, &settings, run, output);
    }
}

static void slope(const NadirTask *task)
{
    compute(false, task);
}

static void aspect(const NadirTask *task)
{
    compute(true, task);
}

NADIR_KERNELS(slope, {"slope", slope}, {"aspect", aspect});
