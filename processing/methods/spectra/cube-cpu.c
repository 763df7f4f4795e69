#include "methods/spectra/cube-maths.h"
#include "methods/spectra/panel-cpu.h"

enum {
    ROWS = 4,  /* whose sums stay in the first cache */
    GROUP = 4, /* bands for each visit to the sums */
};

typedef struct {
    float squares[NADIR_PANEL], lowest[NADIR_PANEL], highest[NADIR_PANEL], excess[NADIR_PANEL];
} Sums;

NADIR_INLINE void add_bands(const NadirTask *task, int first, int band_count, NadirRect run,
                            Sums *restrict sums)
{
    _Alignas(64) float buffers[GROUP][NADIR_PANEL];
    const float *rows[GROUP];
    float levels[GROUP];
    for (int i = 0; i < band_count; i++) {
        if (first + i + GROUP < task->input_count)
            nadir_prefetch_run(&task->inputs[first + i + GROUP], run);
        rows[i] = nadir_row_values(&task->inputs[first + i], run.x, run.y, run.width, buffers[i]);
        levels[i] = ((const float *)task->settings)[first + i];
    }
#pragma GCC ivdep
    for (int x = 0; x < run.width; x++) {
        for (int i = 0; i < band_count; i++) {
            float value = rows[i][x];
            sums->squares[x] += value * value;
            sums->lowest[x] = nadir_lower(sums->lowest[x], value);
            sums->highest[x] = nadir_higher(sums->highest[x], value);
            sums->excess[x] = nadir_higher(sums->excess[x], value - levels[i]);
        }
    }
}

static NadirRect row_of(NadirRect part, int y)
{
    return (NadirRect){part.x, part.y + y, part.width, 1};
}

static void measure_part(const NadirTask *task, NadirRect part, Sums *sums)
{
    for (int y = 0; y < part.height; y++) {
        for (int x = 0; x < part.width; x++) {
            sums[y].squares[x] = 0;
            sums[y].lowest[x] = INFINITY;
            sums[y].highest[x] = sums[y].excess[x] = -INFINITY;
        }
    }
    int band = 0;
    for (; band + GROUP <= task->input_count; band += GROUP)
        for (int y = 0; y < part.height; y++)
            add_bands(task, band, GROUP, row_of(part, y), &sums[y]);
    for (; band < task->input_count; band++)
        for (int y = 0; y < part.height; y++)
            add_bands(task, band, 1, row_of(part, y), &sums[y]);

    for (int y = 0; y < part.height; y++, sums++) {
        float *restrict energies = nadir_plane_at(task->outputs, part.x, part.y + y);
        for (int x = 0; x < part.width; x++)
            energies[x] = nadir_energy(sums->squares[x], sums->highest[x] - sums->lowest[x],
                                       sums->excess[x], task->input_count);
    }
}

static void energy(const NadirTask *task)
{
    Sums *sums = task->scratch(task, sizeof(Sums) * ROWS);
    for (int i = 0; sums != NULL && i < nadir_rect_count_cells(task->area, NADIR_PANEL, ROWS); i++)
        measure_part(task, nadir_rect_cell(task->area, NADIR_PANEL, ROWS, i), sums);
}

NADIR_KERNELS(cube, {"cube-energy", energy});
