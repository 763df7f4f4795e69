#include "methods/spectra/panel-cpu.h"
#include "methods/spectra/purify-maths.h"

typedef struct {
    int count;
    int columns[NADIR_PANEL];
    double *sums[NADIR_PANEL];
} PurePixels;

static void find_pure_pixels(const NadirTask *task, const NadirPanel *abundances, PurePixels *pure)
{
    const NadirPurifySettings job = *(const NadirPurifySettings *)task->settings;
    const NadirRect run = abundances->run;
    float totals[NADIR_PANEL] = {0};
    for (int spectrum = 0; spectrum < job.count; spectrum++)
        for (int i = 0; i < run.width; i++)
            totals[i] += nadir_panel_band(abundances, spectrum)[i];
    for (int i = 0; i < run.width; i++)
        totals[i] = nadir_is_usable(nadir_panel_band(abundances, job.count)[i]) ? totals[i] : NAN;

    pure->count = 0;
    for (int spectrum = 0; spectrum < job.count; spectrum++) {
        NadirPurity *purity = nadir_purity_at(job, task->partials, spectrum);
        for (int i = 0; i < run.width; i++) {
            const float share = nadir_panel_band(abundances, spectrum)[i] / totals[i];
            nadir_purity_update(purity, share, run.x + i, run.y);
            if (!(share >= NADIR_PURE_SHARE))
                continue;
            purity->pure_count++;
            pure->columns[pure->count] = i;
            pure->sums[pure->count] = nadir_purity_sums(purity);
            pure->count++;
        }
    }
}

static void sum_pure(const NadirTask *task)
{
    const NadirPurifySettings job = *(const NadirPurifySettings *)task->settings;
    NadirPanel abundances = nadir_panel_new(task, job.band_count, job.count + 1);
    PurePixels pure = {0};
    for (int index = 0; abundances.values != NULL && index < nadir_count_runs(task->area);
         index++) {
        const NadirRect run = nadir_run_at(task->area, index);
        nadir_panel_load(&abundances, run);
        find_pure_pixels(task, &abundances, &pure);
        for (int band = 0; pure.count > 0 && band < job.band_count; band++) {
            _Alignas(64) float buffer[NADIR_PANEL];
            if (band + 4 < job.band_count)
                nadir_prefetch_run(&task->inputs[band + 4], run);
            const float *values =
                nadir_row_values(&task->inputs[band], run.x, run.y, run.width, buffer);
            for (int i = 0; i < pure.count; i++)
                pure.sums[i][band] += values[pure.columns[i]];
        }
    }
}

NADIR_KERNELS(purify, {"sum-pure", sum_pure});
