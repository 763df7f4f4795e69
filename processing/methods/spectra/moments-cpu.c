#include "methods/spectra/moments-maths.h"
#include "methods/spectra/panel-cpu.h"

typedef double Vector __attribute__((vector_size(NADIR_VECTOR_BYTES), aligned(8), may_alias));

enum {
    LANES = NADIR_VECTOR_BYTES / sizeof(double),
    ROWS = 4,
    COLUMNS = 2 * LANES,
    BATCH = 64, /* pixels */
};

/* Rows of both arrays are `pitch` apart, which leaves room for whole tiles. */
typedef struct {
    NadirMomentShape shape;
    ptrdiff_t pitch;
    double *pixels, *sums;
} Work;

static void add_tile(const Work *work, int pixel_count, int row, int column)
{
    double *corner = work->sums + (row - work->shape.first_row) * work->pitch + column;
    Vector sums[ROWS][2];
    for (int i = 0; i < ROWS; i++) {
        sums[i][0] = *(const Vector *)(corner + i * work->pitch);
        sums[i][1] = *(const Vector *)(corner + i * work->pitch + LANES);
    }
    const double *pixel = work->pixels;
    for (int done = 0; done < pixel_count; done++, pixel += work->pitch) {
        Vector left = *(const Vector *)(pixel + column);
        Vector right = *(const Vector *)(pixel + column + LANES);
        for (int i = 0; i < ROWS; i++) {
            sums[i][0] += left * pixel[row + i];
            sums[i][1] += right * pixel[row + i];
        }
    }
    for (int i = 0; i < ROWS; i++) {
        *(Vector *)(corner + i * work->pitch) = sums[i][0];
        *(Vector *)(corner + i * work->pitch + LANES) = sums[i][1];
    }
}

static void add_batch(const Work *work, const NadirPanel *panel, int start)
{
    int ones = work->shape.side - 1;
    int count = 0;
    for (int i = start; i < nadir_min(start + BATCH, panel->run.width); i++) {
        if (!nadir_is_usable(nadir_panel_band(panel, ones)[i]))
            continue;
        double *pixel = work->pixels + count * work->pitch;
        count++;
        for (int band = 0; band < ones; band++)
            pixel[band] = nadir_panel_band(panel, band)[i];
        pixel[ones] = 1;
    }
    for (int row = work->shape.first_row; row < work->shape.side; row += ROWS)
        for (int column = 0; column < nadir_min(row + ROWS, work->shape.side); column += COLUMNS)
            add_tile(work, count, row, column);
}

static void moments(const NadirTask *task)
{
    NadirMomentShape shape = *(const NadirMomentShape *)task->settings;
    /* An odd number of cache lines, so that the pixels of a batch fall in different sets. */
    Work work = {.shape = shape,
                 .pitch = (ptrdiff_t)(nadir_divide_up(shape.side + COLUMNS, 8) | 1) * 8};
    size_t size = sizeof(double) * work.pitch * (BATCH + shape.side - shape.first_row + ROWS);
    NadirPanel panel = nadir_panel_new(task, 0, shape.side);
    work.pixels = task->scratch(task, size);
    if (work.pixels == NULL)
        return;
    memset(work.pixels, 0, size);
    work.sums = work.pixels + BATCH * work.pitch;

    for (int i = 0; i < nadir_count_runs(task->area); i++) {
        nadir_panel_load(&panel, nadir_run_at(task->area, i));
        for (int start = 0; start < panel.run.width; start += BATCH)
            add_batch(&work, &panel, start);
    }
    for (int row = shape.first_row; row < shape.side; row++)
        memcpy((double *)task->partials + nadir_moment_index(shape, row, 0),
               work.sums + (row - shape.first_row) * work.pitch, sizeof(double) * (row + 1));
}

NADIR_KERNELS(moments, {"moments", moments});
