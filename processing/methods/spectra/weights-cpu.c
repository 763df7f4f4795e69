#include "methods/spectra/panel-cpu.h"
#include "methods/spectra/weights-maths.h"

typedef struct {
    _Alignas(64) float dots[NADIR_PANEL_ROWS][NADIR_PANEL];
    float squares[NADIR_PANEL], best[NADIR_PANEL];
    int nearest[NADIR_PANEL];
} Run;

static void subtract_origin(const NadirPanel *panel, const float *origin)
{
    for (int band = 0; band < panel->band_count; band++) {
        float *restrict values = nadir_panel_band(panel, band);
        float offset = origin[band];
        for (int i = 0, count = offset != 0 ? panel->run.width : 0; i < count; i++)
            values[i] -= offset;
    }
}

static void take_row(const NadirTask *task, NadirRect pixels, int row, Run *restrict run)
{
    const NadirWeights weights = *(const NadirWeights *)task->analysis;
    const float *dots = run->dots[row % NADIR_PANEL_ROWS];
    if (row < weights.whitening_count) {
        for (int i = 0; i < pixels.width; i++)
            run->squares[i] += dots[i] * dots[i];
    } else if (weights.kind == NADIR_WEIGH_NEAREST) {
        for (int i = 0; i < pixels.width; i++) {
            float best = run->best[i];
            run->nearest[i] += (row - run->nearest[i]) * (dots[i] > best);
            run->best[i] = dots[i] > best ? dots[i] : best;
        }
    } else {
        float *restrict scores =
            nadir_plane_at(&task->outputs[row - weights.whitening_count], pixels.x, pixels.y);
        for (int i = 0; i < pixels.width; i++)
            scores[i] = nadir_weigh(weights.kind, dots[i], run->squares[i], weights.min_cosine);
    }
}

static void weigh_run(const NadirTask *task, const NadirPanel *panel)
{
    const NadirWeights *weights = task->analysis;
    NadirRect pixels = panel->run;
    Run run;
    for (int i = 0; i < NADIR_PANEL; i++) {
        run.squares[i] = 0;
        run.best[i] = -INFINITY;
        run.nearest[i] = 0;
    }
    subtract_origin(panel, nadir_weights_origin(weights));
    if (nadir_weighs_angles(weights->kind))
        nadir_panel_squares(panel, run.squares);

    for (int row = 0; row < weights->row_count; row++) {
        if (row % NADIR_PANEL_ROWS == 0)
            nadir_panel_dots(panel, nadir_weights_row(weights, row), weights->band_count,
                             weights->row_count - row, run.dots);
        take_row(task, pixels, row, &run);
    }

    void *output = nadir_plane_at(task->outputs, pixels.x, pixels.y);
    if (weights->kind == NADIR_WEIGH_DISTANCE)
        memcpy(output, run.squares, sizeof(float) * pixels.width);
    for (int i = 0; weights->kind == NADIR_WEIGH_NEAREST && i < pixels.width; i++) {
        float row = nadir_nearest_row(nadir_weights_numbers(weights)[run.nearest[i]], run.best[i],
                                      run.squares[i], weights->min_cosine);
        if (task->outputs->encoding.type == NADIR_FLOAT32)
            ((float *)output)[i] = row;
        else
            ((uint8_t *)output)[i] = nadir_nearest_class(row);
    }
}

static void weigh(const NadirTask *task)
{
    NadirPanel panel = nadir_panel_new(task, 0, task->input_count);
    for (int i = 0; panel.values != NULL && i < nadir_count_runs(task->area); i++) {
        nadir_panel_load(&panel, nadir_run_at(task->area, i));
        weigh_run(task, &panel);
    }
}

NADIR_KERNELS(weights, {"weigh", weigh});
