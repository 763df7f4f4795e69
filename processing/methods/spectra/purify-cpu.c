#include "methods/spectra/panel-cpu.h"
#include "methods/spectra/purify-maths.h"

typedef struct {
    int count;
    int columns[NADIR_PANEL];
    double *sums[NADIR_PANEL];
} Members;

static void find_members(const NadirTask *task, const NadirPanel *shares, Members *members)
{
    const NadirPurifying job = *(const NadirPurifying *)task->settings;
    const NadirRect run = shares->run;
    float totals[NADIR_PANEL] = {0};
    for (int spectrum = 0; spectrum < job.count; spectrum++)
        for (int i = 0; i < run.width; i++)
            totals[i] += nadir_panel_band(shares, spectrum)[i];
    for (int i = 0; i < run.width; i++)
        totals[i] = nadir_is_usable(nadir_panel_band(shares, job.count)[i]) ? totals[i] : NAN;

    members->count = 0;
    for (int spectrum = 0; spectrum < job.count; spectrum++) {
        NadirPurity *purity = nadir_purity_at(job, task->partials, spectrum);
        for (int i = 0; i < run.width; i++) {
            const float share = nadir_panel_band(shares, spectrum)[i] / totals[i];
            nadir_purity_offer(purity, share, run.x + i, run.y);
            if (!(share >= NADIR_PURE_SHARE))
                continue;
            purity->pure_count++;
            members->columns[members->count] = i;
            members->sums[members->count++] = (double *)(purity + 1);
        }
    }
}

static void sum_pure(const NadirTask *task)
{
    const NadirPurifying job = *(const NadirPurifying *)task->settings;
    NadirPanel shares = nadir_panel_new(task, job.band_count, job.count + 1);
    Members members = {0};
    for (int index = 0; shares.values != NULL && index < nadir_count_runs(task->area); index++) {
        const NadirRect run = nadir_run_at(task->area, index);
        nadir_panel_load(&shares, run);
        find_members(task, &shares, &members);
        for (int band = 0; members.count > 0 && band < job.band_count; band++) {
            _Alignas(64) float buffer[NADIR_PANEL];
            if (band + 4 < job.band_count)
                nadir_prefetch_run(&task->inputs[band + 4], run);
            const float *values =
                nadir_row_values(&task->inputs[band], run.x, run.y, run.width, buffer);
            for (int i = 0; i < members.count; i++)
                members.sums[i][band] += values[members.columns[i]];
        }
    }
}

NADIR_KERNELS(purify, {"sum-pure", sum_pure});
