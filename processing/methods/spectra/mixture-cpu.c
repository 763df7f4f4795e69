#include "methods/spectra/mixture-maths.h"
#include "methods/spectra/panel-cpu.h"

typedef struct {
    NadirPanel panel;
    double (*dots)[NADIR_PANEL];
    float *results; /* a panel of the outputs, whose planes would share a few cache sets */
    double *work;
    int *active;
} Memory;

static float unmix_pixel(NadirSolver *solver, double squares)
{
    if (!isfinite(squares))
        return NAN;
    if (solver->mixture->method != NADIR_UNMIX_LS) {
        nadir_solver_start(solver, squares);
        nadir_solver_iterate(solver, squares, nadir_solver_max_rounds(solver->mixture));
    }
    return nadir_solver_finish(solver, squares);
}

static void unmix_run(const NadirTask *task, const Memory *memory)
{
    const NadirMixture *mixture = task->analysis;
    NadirRect run = memory->panel.run;
    double squares[NADIR_PANEL];
    nadir_panel_exact_squares(&memory->panel, squares);
    for (int row = 0; row < mixture->count; row += NADIR_PANEL_ROWS)
        nadir_panel_exact_dots(&memory->panel, nadir_mixture_spectrum(mixture, row),
                               mixture->band_count, mixture->count - row, memory->dots + row);

    NadirSolver solver =
        nadir_solver_new(mixture, memory->work + mixture->count, memory->active, 1);
    solver.dots = memory->work;
    for (int i = 0; i < run.width; i++) {
        for (int row = 0; row < mixture->count; row++)
            solver.dots[row] = memory->dots[row][i];
        float rmse = unmix_pixel(&solver, squares[i]);
        for (int output = 0; output < task->output_count; output++)
            memory->results[output * NADIR_PANEL_PITCH + i] =
                nadir_unmix_output(&solver, rmse, output, task->output_count);
    }
    for (int output = 0; output < task->output_count; output++)
        memcpy(nadir_plane_at(&task->outputs[output], run.x, run.y),
               memory->results + (ptrdiff_t)output * NADIR_PANEL_PITCH, sizeof(float) * run.width);
}

static void unmix(const NadirTask *task)
{
    const NadirMixture *mixture = task->analysis;
    Memory memory = {.panel = nadir_panel_new(task, 0, task->input_count)};
    memory.dots = task->scratch(task, sizeof *memory.dots * (mixture->count + NADIR_PANEL_ROWS));
    memory.results = task->scratch(task, sizeof(float) * NADIR_PANEL_PITCH * task->output_count);
    memory.work =
        task->scratch(task, sizeof(double) * (mixture->count + nadir_solver_doubles(mixture)));
    memory.active = task->scratch(task, sizeof(int) * mixture->max_active);
    for (int i = 0; memory.active != NULL && i < nadir_count_runs(task->area); i++) {
        nadir_panel_load(&memory.panel, nadir_run_at(task->area, i));
        unmix_run(task, &memory);
    }
}

NADIR_KERNELS(mixture, {"unmix", unmix});
