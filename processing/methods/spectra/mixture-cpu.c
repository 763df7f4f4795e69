#include "methods/spectra/active-set-maths.h"
#include "methods/spectra/panel-cpu.h"
#include "methods/spectra/pivoting-maths.h"

typedef struct {
    const NadirMixture *mixture;
    NadirPanel panel;
    double (*dots)[NADIR_PANEL], (*abundances)[NADIR_PANEL];
    double *work;
    int *active;
} Workspace;

/* Some of the pixels of a run. */
typedef struct {
    int count;
    int columns[NADIR_PANEL];
} PixelList;

static NadirMixedPixels pixels_at(const Workspace *space, int column)
{
    return (NadirMixedPixels){.dots = *space->dots + column,
                              .abundances = *space->abundances + column,
                              .stride = NADIR_PANEL};
}

typedef struct {
    _Alignas(64) double values[NADIR_PANEL][NADIR_MAX_TABLEAU_PITCH];
    unsigned subsets[NADIR_PANEL];
    unsigned infeasible[NADIR_PANEL]; /* in the order of the open pixels */
} Pivoting;

NADIR_INLINE void apply_tableaux_of(int count, const Workspace *space, const PixelList *open,
                                    Pivoting *restrict state)
{
    for (int i = 0; i < open->count; i++) {
        const int x = open->columns[i];
        state->infeasible[i] = nadir_tableau_apply(space->mixture, count, state->subsets[x],
                                                   *space->dots + x, NADIR_PANEL, state->values[x]);
    }
}

/* With few spectra, the counting of a loop would take longer than its products. */
static void apply_tableaux(const Workspace *space, const PixelList *open, Pivoting *state)
{
    const int count = space->mixture->count;
    if (count == 3)
        apply_tableaux_of(3, space, open, state);
    else if (count == 4)
        apply_tableaux_of(4, space, open, state);
    else if (count == 5)
        apply_tableaux_of(5, space, open, state);
    else if (count == 6)
        apply_tableaux_of(6, space, open, state);
    else
        apply_tableaux_of(count, space, open, state);
}

/* Takes the pixels that it solves off the list. Each round goes over all that are left, so that no
 * branch depends on a pixel, and their products overlap in the CPU. */
static void solve_by_pivoting(const Workspace *space, PixelList *open)
{
    const NadirMixture *mixture = space->mixture;
    const int width = open->count;
    Pivoting state;
    for (int x = 0; x < NADIR_PANEL; x++)
        state.subsets[x] = mixture->tableau_count - 1;

    for (int round = 0; round < NADIR_MAX_PIVOTS && open->count > 0; round++) {
        apply_tableaux(space, open, &state);
        int kept = 0;
        for (int i = 0, count = open->count; i < count; i++) {
            const int x = open->columns[i];
            state.subsets[x] = nadir_pivot(state.subsets[x], state.infeasible[i], round);
            open->columns[kept] = x;
            kept += state.infeasible[i] != 0;
        }
        open->count = kept;
    }
    for (int j = 0; j < mixture->count; j++) {
        double *restrict abundances = space->abundances[j];
        for (int x = 0; x < width; x++)
            abundances[x] = state.values[x][j];
        for (int x = 0; x < width; x++)
            abundances[x] = nadir_tableau_abundance(abundances[x], state.subsets[x], j);
    }
}

static void solve_by_active_sets(const Workspace *space, int x, double squares)
{
    const NadirMixture *mixture = space->mixture;
    NadirSolver solver = nadir_solver_new(mixture, space->work + mixture->count, space->active, 1);
    solver.dots = space->work;
    for (int j = 0; j < mixture->count; j++)
        solver.dots[j] = space->dots[j][x];
    nadir_solver_start(&solver, squares);
    nadir_solver_iterate(&solver, squares, nadir_solver_max_rounds(mixture));
    nadir_solver_finish(&solver);
    for (int j = 0; j < mixture->count; j++)
        space->abundances[j][x] = solver.abundances[j];
}

static void solve_with_constraints(const Workspace *space, const double *squares)
{
    PixelList open;
    open.count = space->panel.run.width;
    for (int x = 0; x < NADIR_PANEL; x++)
        open.columns[x] = x;
    if (space->mixture->tableau_count > 0)
        solve_by_pivoting(space, &open);
    for (int i = 0; i < open.count; i++) {
        const int x = open.columns[i];
        if (isfinite(squares[x]))
            solve_by_active_sets(space, x, squares[x]);
    }
}

/* The last output is the RMSE. */
static void store_run(const NadirTask *task, const Workspace *space, const double *rmse)
{
    const NadirRect run = space->panel.run;
    for (int output = 0; output < task->output_count; output++) {
        float *restrict values = nadir_plane_at(&task->outputs[output], run.x, run.y);
        const bool is_abundance = output < space->mixture->count;
        const double *source = is_abundance ? space->abundances[output] : rmse;
        for (int x = 0; x < run.width; x++)
            values[x] = (float)source[x];
        if (is_abundance || output == task->output_count - 1)
            continue;
        for (int x = 0; x < run.width; x++)
            values[x] = nadir_absent_abundance(values[x]);
    }
}

static void unmix_run(const NadirTask *task, const Workspace *space)
{
    const NadirMixture *mixture = space->mixture;
    const int width = space->panel.run.width;
    _Alignas(64) double squares[NADIR_PANEL] = {0};
    nadir_panel_exact_squares(&space->panel, squares);
    for (int row = 0; row < mixture->count; row += NADIR_PANEL_ROWS)
        nadir_panel_exact_dots(&space->panel, nadir_mixture_spectrum(mixture, row),
                               mixture->band_count, mixture->count - row, space->dots + row);

    if (mixture->method == NADIR_UNMIX_LS) {
        for (int x = 0; x < width; x += NADIR_DOUBLE_LANES)
            nadir_mixture_solve_freely(mixture, pixels_at(space, x));
    } else {
        solve_with_constraints(space, squares);
    }

    _Alignas(64) double rmse[NADIR_PANEL];
    for (int x = 0; x < width; x += NADIR_DOUBLE_LANES)
        nadir_doubles_store(rmse + x, nadir_mixture_finish(mixture, pixels_at(space, x),
                                                           nadir_doubles_load(squares + x)));
    store_run(task, space, rmse);
}

static void unmix(const NadirTask *task)
{
    const NadirMixture *mixture = task->analysis;
    const size_t row_bytes = sizeof(double) * NADIR_PANEL;
    Workspace space = {.mixture = mixture, .panel = nadir_panel_new(task, 0, task->input_count)};
    space.dots = task->scratch(task, row_bytes * (mixture->count + NADIR_PANEL_ROWS));
    space.abundances = task->scratch(task, row_bytes * mixture->count);
    space.work =
        task->scratch(task, sizeof(double) * (mixture->count + nadir_solver_doubles(mixture)));
    space.active = task->scratch(task, sizeof(int) * mixture->max_active);
    if (space.active == NULL)
        return;
    /* The last vector of a run may reach past its pixels. */
    memset(space.abundances, 0, row_bytes * mixture->count);
    for (int i = 0; i < nadir_count_runs(task->area); i++) {
        nadir_panel_load(&space.panel, nadir_run_at(task->area, i));
        unmix_run(task, &space);
    }
}

NADIR_KERNELS(mixture, {"unmix", unmix});
