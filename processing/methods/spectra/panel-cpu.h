/* How CPU kernels work on many bands. A panel holds a run of pixels as floats, band after band, and
 * stays in the cache while it is multiplied by any number of spectra. Every sum runs over the bands
 * in order, so all instruction sets round alike. */
#pragma once

#include "raster/operations/row.h"
#include "raster/operations/vector.h"

#define nadir_panel_new NADIR_TARGETED(nadir_panel_new)
#define nadir_panel_load NADIR_TARGETED(nadir_panel_load)
#define nadir_panel_dots NADIR_TARGETED(nadir_panel_dots)
#define nadir_panel_exact_dots NADIR_TARGETED(nadir_panel_exact_dots)
#define nadir_panel_squares NADIR_TARGETED(nadir_panel_squares)
#define nadir_panel_exact_squares NADIR_TARGETED(nadir_panel_exact_squares)

#define NADIR_VECTOR_BYTES (NADIR_LANES * sizeof(float))

enum {
    NADIR_PANEL = 256,                    /* pixels */
    NADIR_PANEL_PITCH = NADIR_PANEL + 16, /* keeps a pixel's bands out of one cache set */
    NADIR_PANEL_ROWS = 4,                 /* spectra that are multiplied at once */
};

typedef struct {
    const NadirPlane *planes;
    int band_count;
    float *values; /* NULL when memory is short */
    NadirRect run;
} NadirPanel;

NadirPanel nadir_panel_new(const NadirTask *task, int first_input, int band_count);

/* `run` is at most NADIR_PANEL pixels of one row. */
void nadir_panel_load(NadirPanel *panel, NadirRect run);

/* The dot product of each pixel with the first NADIR_PANEL_ROWS of `row_count` rows of weights,
 * which begin `row_length` apart. If there are fewer, the last one is repeated. */
void nadir_panel_dots(const NadirPanel *panel, const float *rows, int row_length, int row_count,
                      float (*dots)[NADIR_PANEL]);
void nadir_panel_exact_dots(const NadirPanel *panel, const double *rows, int row_length,
                            int row_count, double (*dots)[NADIR_PANEL]);

void nadir_panel_squares(const NadirPanel *panel, float *squares);
void nadir_panel_exact_squares(const NadirPanel *panel, double *squares);

NADIR_INLINE float *nadir_panel_band(const NadirPanel *panel, int band)
{
    return panel->values + (ptrdiff_t)band * NADIR_PANEL_PITCH;
}

NADIR_INLINE int nadir_count_runs(NadirRect area)
{
    return nadir_rect_count_cells(area, NADIR_PANEL, 1);
}

NADIR_INLINE NadirRect nadir_run_at(NadirRect area, int index)
{
    return nadir_rect_cell(area, NADIR_PANEL, 1, index);
}

/* The hardware does not follow hundreds of short streams by itself. */
NADIR_INLINE void nadir_prefetch(const char *bytes, ptrdiff_t size)
{
    for (ptrdiff_t at = 0; at < size; at += 64)
        __builtin_prefetch(bytes + at);
}

NADIR_INLINE void nadir_prefetch_run(const NadirPlane *plane, NadirRect run)
{
    nadir_prefetch(nadir_plane_at(plane, run.x, run.y),
                   (ptrdiff_t)run.width * nadir_sample_size(plane->encoding.type));
}
