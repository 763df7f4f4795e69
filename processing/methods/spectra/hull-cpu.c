#include "methods/spectra/hull-maths.h"
#include "methods/spectra/panel-cpu.h"

static void remove_continuum(const NadirTask *task)
{
    const NadirContinuumSettings *job = task->settings;
    const int count = task->input_count;
    NadirPanel panel = nadir_panel_new(task, 0, count);
    float *spectrum = task->scratch(task, count * sizeof *spectrum);
    int *stack = task->scratch(task, count * sizeof *stack);
    for (int index = 0; stack != NULL && index < nadir_count_runs(task->area); index++) {
        const NadirRect run = nadir_run_at(task->area, index);
        nadir_panel_load(&panel, run);
        for (int i = 0; i < run.width; i++) {
            for (int band = 0; band < count; band++)
                spectrum[band] = nadir_panel_band(&panel, band)[i];
            nadir_hull_pixel(*job, (const float *)(job + 1), spectrum, stack, 1, count);
            for (int band = 0; band < count; band++)
                nadir_panel_band(&panel, band)[i] = spectrum[band];
        }
        for (int band = 0; band < count; band++)
            memcpy(nadir_plane_at(&task->outputs[band], run.x, run.y),
                   nadir_panel_band(&panel, band), run.width * sizeof(float));
    }
}

NADIR_KERNELS(hull, {"continuum", remove_continuum});
