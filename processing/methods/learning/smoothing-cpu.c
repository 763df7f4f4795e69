#include "methods/learning/smoothing-maths.h"
#include "raster/operations/row.h"

enum {
    CELL_WIDTH = 128,
    CELL_HEIGHT = 128,
    CELL_VECTORS = CELL_WIDTH / NADIR_LANES, /* in a row */
    PADDED_WIDTH = CELL_WIDTH + 64,
};

_Static_assert(PADDED_WIDTH >= CELL_WIDTH + 2 * NADIR_MAX_SMOOTHING_RADIUS, "the halo must fit");

/* Rows are PADDED_WIDTH floats apart, and are filled up to whole vectors. */
static void load_levels(const NadirPlane *input, NadirRect padded, float *restrict levels)
{
    for (int y = padded.y; y < nadir_rect_bottom(padded); y++, levels += PADDED_WIDTH) {
        uint8_t buffer[PADDED_WIDTH];
        const uint8_t *bytes = nadir_row_classes(input, padded.x, y, padded.width, buffer);
        for (int i = 0; i < padded.width; i++)
            levels[i] = nadir_level_or_zero(bytes[i]);
        for (int i = padded.width; i < nadir_whole_vectors(padded.width); i++)
            levels[i] = 0;
    }
}

static void add_class(const NadirSmoothingSettings *settings, int index, NadirRect cell,
                      const float *levels, NadirSmoothedClasses *classes)
{
    const int radius = settings->radius;
    _Alignas(64) float line[PADDED_WIDTH] = {0};
    for (ptrdiff_t row = 0; row < cell.height; row++, classes += CELL_VECTORS) {
        const float *centres = levels + (row + radius) * PADDED_WIDTH;
        for (int i = 0; i < cell.width + 2 * radius; i += NADIR_LANES)
            nadir_vector_store(line + i, nadir_blur_levels(settings, centres + i, PADDED_WIDTH));
        for (int i = 0; i < cell.width; i += NADIR_LANES)
            nadir_smoothed_add(&classes[i / NADIR_LANES], index,
                               nadir_blur_levels(settings, line + radius + i, 1));
    }
}

static void store_row(const NadirTask *task, NadirRect cell, int y,
                      const NadirSmoothedClasses *classes)
{
    const NadirSmoothingSettings *settings = task->settings;
    float results[CELL_WIDTH] = {0};
    for (int i = 0; i < cell.width; i += NADIR_LANES)
        nadir_vector_store(results + i, nadir_smoothed_result(settings, &classes[i / NADIR_LANES]));
    const uint8_t *own_levels = nadir_plane_at(task->inputs, cell.x, y);
    if (nadir_output_has_classes(settings->output)) {
        uint8_t *restrict codes = nadir_plane_at(task->outputs, cell.x, y);
        for (int i = 0; i < cell.width; i++)
            codes[i] = own_levels[i] == NADIR_NO_CLASS ? NADIR_NO_CLASS
                                                       : nadir_smoothed_code(settings, results[i]);
    } else {
        float *restrict values = nadir_plane_at(task->outputs, cell.x, y);
        for (int i = 0; i < cell.width; i++)
            values[i] = own_levels[i] == NADIR_NO_CLASS ? NAN : results[i];
    }
}

static void smooth(const NadirTask *task)
{
    const NadirSmoothingSettings *settings = task->settings;
    const int padded_height = CELL_HEIGHT + 2 * settings->radius;
    float *levels = task->scratch(task, sizeof(float) * PADDED_WIDTH * padded_height);
    NadirSmoothedClasses *classes =
        task->scratch(task, sizeof *classes * CELL_VECTORS * CELL_HEIGHT);
    if (levels == NULL || classes == NULL)
        return;
    for (int i = 0; i < nadir_rect_count_cells(task->area, CELL_WIDTH, CELL_HEIGHT); i++) {
        const NadirRect cell = nadir_rect_cell(task->area, CELL_WIDTH, CELL_HEIGHT, i);
        for (int j = 0; j < CELL_VECTORS * cell.height; j++)
            classes[j] = nadir_smoothed_begin();
        for (int index = 0; index < task->input_count; index++) {
            load_levels(&task->inputs[index], nadir_rect_grow(cell, settings->radius), levels);
            add_class(settings, index, cell, levels, classes);
        }
        for (ptrdiff_t row = 0; row < cell.height; row++)
            store_row(task, cell, cell.y + (int)row, classes + row * CELL_VECTORS);
    }
}

NADIR_KERNELS(smoothing, {"smooth-classes", smooth});
