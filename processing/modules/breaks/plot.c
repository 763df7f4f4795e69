/* The segments and breaks of one place, from the same code that makes the map. */
#include "modules/breaks/fit-rows.h"
#include "modules/breaks/fit.h"

/* The values are those of the first pixel. The caller frees them with g_aligned_free. */
static NadirSortedRow *new_rows(const NadirSeriesModel *model, const double *values,
                                size_t spare_count)
{
    const int count = model->date_count * model->band_count;
    NadirSortedRow *rows =
        g_aligned_alloc0(count + spare_count, sizeof *rows, _Alignof(NadirSortedRow));
    for (int i = 0; i < count; i++) {
        const int band = i % model->band_count;
        rows[i].at[0] = (float)values[band * model->date_count + i / model->band_count];
    }
    return rows;
}

static void plot_monitor(const NadirSeriesModel *model, const double *values, NadirCurve *curve,
                         NadirSortedRow *outputs)
{
    const NadirBreaksFit *breaks = model->data;
    const NadirMonitorJob *job = breaks->node->settings;
    NadirSortedRow *rows = new_rows(model, values, nadir_monitor_spare_rows(job));
    const NadirMonitorFit fit = nadir_monitor_rows(job, rows, outputs);
    int first = 0;
    while (first < job->history_count && isnan(rows[first].at[0]))
        first++;
    g_aligned_free(rows);
    if (isnan(fit.deviation[0]))
        return;
    const double origin = nadir_decimal_year(model->dates[job->history_count - 1]->days);
    double *y = (double *)curve->y;
    for (int i = 0; i < curve->count; i++) {
        const NadirHarmonicDate date = nadir_harmonic_date(nadir_decimal_year(curve->x[i]), origin);
        if (curve->x[i] >= model->dates[first]->days)
            y[i] = nadir_harmonic_value(fit.coefficients, NADIR_MONITOR_TERMS, date.terms)[0];
    }
}

/* A segment ends where the next begins, and a gap parts them. */
static void plot_segment(const NadirSeriesModel *model, const NadirSegmentModel *segment,
                         NadirCurve *curves)
{
    const double origin = nadir_decimal_year(model->dates[0]->days);
    const double *x = curves->x;
    for (int i = 0; i < curves->count; i++) {
        if (x[i] < model->dates[segment->first]->days || x[i] > model->dates[segment->last]->days)
            continue;
        const gboolean is_first = i > 0 && x[i - 1] < model->dates[segment->first]->days;
        const NadirHarmonicDate date = nadir_harmonic_date(nadir_decimal_year(x[i]), origin);
        const NadirEightFloats bands = nadir_model_predict(segment, &date);
        for (int band = 0; band < model->band_count; band++)
            ((double *)curves[band].y)[i] = is_first ? NAN : bands.at[band];
    }
}

static void plot_continuous(const NadirSeriesModel *model, const double *values, NadirCurve *curves,
                            NadirSortedRow *outputs)
{
    const NadirBreaksFit *breaks = model->data;
    const NadirContinuousJob *job = breaks->node->settings;
    g_autofree NadirSegmentModel *segments =
        g_new(NadirSegmentModel, job->date_count / NADIR_SEGMENT_MIN_DATES);
    NadirSortedRow *rows = new_rows(model, values, nadir_continuous_spare_rows(job));
    const int count = nadir_continuous_rows(job, rows, 1, outputs, segments);
    g_aligned_free(rows);
    for (int i = 0; i < count; i++)
        plot_segment(model, &segments[i], curves);
}

static gboolean has_break(const NadirBreakFilter *filter, const NadirSortedRow *outputs,
                          double days)
{
    for (int slot = 0; slot < filter->slot_count; slot++)
        if (outputs[NADIR_FIT_DATE + 2 * slot].at[0] == (float)nadir_decimal_year(days))
            return nadir_break_passes(filter, outputs[NADIR_FIT_AUTOMATIC_LIMIT].at[0],
                                      outputs[NADIR_FIT_MAGNITUDE + 2 * slot].at[0]);
    return FALSE;
}

NadirSeriesFit nadir_plot_breaks(const NadirSeriesModel *model, const double *values,
                                 NadirArena *arena)
{
    const NadirBreaksFit *fit = model->data;
    NadirCurve *curves = nadir_series_model_new_curves(model, arena);
    NadirSortedRow outputs[1 + 2 * NADIR_MAX_BREAK_SLOTS] = {0};
    if (fit->method == NADIR_BREAKS_MONITOR)
        plot_monitor(model, values, curves, outputs);
    else
        plot_continuous(model, values, curves, outputs);

    double *breaks = nadir_arena_alloc(arena, double, model->date_count);
    int count = 0;
    for (int i = 0; i < model->date_count; i++)
        if (!isnan(values[i]) && has_break(&fit->filter, outputs, model->dates[i]->days))
            breaks[count++] = model->dates[i]->days;
    return (NadirSeriesFit){.curves = curves, .breaks = breaks, .break_count = count};
}
