#include "methods/spectra/panel-cpu.h"

NadirPanel nadir_panel_new(const NadirTask *task, int first_input, int band_count)
{
    return (NadirPanel){.planes = task->inputs + first_input,
                        .band_count = band_count,
                        .values =
                            task->scratch(task, sizeof(float) * NADIR_PANEL_PITCH * band_count)};
}

void nadir_panel_load(NadirPanel *panel, NadirRect run)
{
    enum {
        AHEAD = 3,
        WIDEST_STEP = 32
    };
    int padding = nadir_divide_up(run.width, WIDEST_STEP) * WIDEST_STEP - run.width;
    panel->run = run;
    for (int band = 0; band < panel->band_count; band++) {
        if (band + AHEAD < panel->band_count && panel->planes[band + AHEAD].tiled == NULL)
            nadir_prefetch_run(&panel->planes[band + AHEAD], run);
        float *values = nadir_panel_band(panel, band);
        nadir_row_copy(&panel->planes[band], run.x, run.y, run.width, values);
        for (int i = 0; i < padding; i++)
            values[run.width + i] = 0;
    }
}

/* Four rows by two vectors of pixels stay in registers. */
#define DEFINE_PRODUCTS(dots_name, squares_name, T)                                                \
    void dots_name(const NadirPanel *panel, const T *rows, int row_length, int row_count,          \
                   T(*dots)[NADIR_PANEL])                                                          \
    {                                                                                              \
        enum {                                                                                     \
            LANES = NADIR_VECTOR_BYTES / sizeof(T)                                                 \
        };                                                                                         \
        typedef T Sums __attribute__((vector_size(NADIR_VECTOR_BYTES), aligned(4), may_alias));    \
        const T *weights[NADIR_PANEL_ROWS];                                                        \
        for (int row = 0; row < NADIR_PANEL_ROWS; row++)                                           \
            weights[row] = rows + (ptrdiff_t)nadir_min(row, row_count - 1) * row_length;           \
                                                                                                   \
        for (int x = 0; x < panel->run.width; x += 2 * LANES) {                                    \
            Sums sums[NADIR_PANEL_ROWS][2] = {0};                                                  \
            for (int band = 0; band < panel->band_count; band++) {                                 \
                const float *stored = nadir_panel_band(panel, band) + x;                           \
                Sums left, right;                                                                  \
                for (int i = 0; i < LANES; i++) {                                                  \
                    left[i] = stored[i];                                                           \
                    right[i] = stored[LANES + i];                                                  \
                }                                                                                  \
                for (int row = 0; row < NADIR_PANEL_ROWS; row++) {                                 \
                    sums[row][0] += left * weights[row][band];                                     \
                    sums[row][1] += right * weights[row][band];                                    \
                }                                                                                  \
            }                                                                                      \
            for (int row = 0; row < NADIR_PANEL_ROWS; row++) {                                     \
                *(Sums *)&dots[row][x] = sums[row][0];                                             \
                *(Sums *)&dots[row][x + LANES] = sums[row][1];                                     \
            }                                                                                      \
        }                                                                                          \
    }                                                                                              \
                                                                                                   \
    void squares_name(const NadirPanel *panel, T squares[restrict])                                \
    {                                                                                              \
        memset(squares, 0, sizeof(T) * panel->run.width);                                          \
        for (int band = 0; band < panel->band_count; band++) {                                     \
            const float *values = nadir_panel_band(panel, band);                                   \
            for (int i = 0, count = panel->run.width; i < count; i++)                              \
                squares[i] += (T)values[i] * values[i];                                            \
        }                                                                                          \
    }

DEFINE_PRODUCTS(nadir_panel_dots, nadir_panel_squares, float)
DEFINE_PRODUCTS(nadir_panel_exact_dots, nadir_panel_exact_squares, double)
