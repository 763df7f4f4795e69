#include "methods/statistics/regression.h"

enum {
    DEFAULT_SIDE = 64
};

float *nadir_sample_evenly(NadirRun *run, const NadirSignal *signals, int count,
                           NadirSampling sampling, size_t *length, GError **error)
{
    const NadirRect area = sampling.area;
    const int square = sampling.side > 0 ? sampling.side : DEFAULT_SIDE;
    const int side =
        (int)ceil(square * sqrt(fmax((double)area.width * area.height / sampling.max_pixels, 1)));
    g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(NadirRunOfPixels));
    *length = 0;
    for (int i = 0; i < nadir_rect_count_cells(area, side, side); i++) {
        NadirRect cell = nadir_rect_cell(area, side, side, i);
        int width = MIN(cell.width, square);
        int height = MIN(cell.height, square);
        for (int row = 0; row < height; row++) {
            NadirRunOfPixels pixels = {cell.x + (cell.width - width) / 2,
                                       cell.y + (cell.height - height) / 2 + row, width};
            g_array_append_val(runs, pixels);
            *length += width;
        }
    }
    return nadir_gather(run, signals, count, (const NadirRunOfPixels *)runs->data, runs->len,
                        error);
}

NadirRegression nadir_regress(const float *x, const float *y, size_t length)
{
    NadirRegression sums = {.sampled = (double)length};
    for (size_t i = 0; i < length; i++) {
        if (!isfinite(x[i] + y[i]))
            continue;
        sums.count++;
        sums.mean_x += x[i];
        sums.mean_y += y[i];
    }
    const double share = 1 / fmax(sums.count, 1);
    sums.mean_x *= share;
    sums.mean_y *= share;
    for (size_t i = 0; i < length; i++) {
        if (!isfinite(x[i] + y[i]))
            continue;
        double dx = x[i] - sums.mean_x;
        double dy = y[i] - sums.mean_y;
        sums.xx += share * dx * dx;
        sums.xy += share * dx * dy;
        sums.yy += share * dy * dy;
    }
    return sums;
}

static GBytes *analyse(const NadirNode *node, NadirRun *run, GError **error)
{
    size_t length;
    g_autofree float *values = nadir_sample_evenly(
        run, node->inputs, 2, *(const NadirSampling *)node->settings, &length, error);
    if (values == NULL)
        return NULL;
    NadirRegression line = nadir_regress(values, values + length, length);
    return g_bytes_new(&line, sizeof line);
}

const NadirNode *nadir_regression_node(NadirArena *arena, NadirSignal x, NadirSignal y,
                                       NadirSampling sampling, int step)
{
    static const NadirOperation operation = {.name = "regression", .analyse = analyse};
    return nadir_node_new(arena, &(NadirNode){.operation = &operation,
                                              .inputs = (NadirSignal[]){x, y},
                                              .input_count = 2,
                                              NADIR_SETTINGS(sampling),
                                              .step = step});
}
