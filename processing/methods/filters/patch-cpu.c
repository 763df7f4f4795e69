#include "methods/filters/patch.h"

#include "raster/operations/row.h"

bool nadir_area_is_empty(const NadirPlane *input, NadirRect area)
{
    float buffer[NADIR_SPAN];
    for (int i = 0; i < nadir_rect_count_cells(area, NADIR_SPAN, 1); i++) {
        NadirRect span = nadir_rect_cell(area, NADIR_SPAN, 1, i);
        const float *values = nadir_row_values(input, span.x, span.y, span.width, buffer);
        int present = 0;
        for (int x = 0; x < span.width; x++)
            present += !nadir_is_missing(values[x]);
        if (present > 0)
            return false;
    }
    return true;
}

void nadir_fill_output(const NadirTask *task, float value)
{
    for (int y = task->area.y; y < nadir_rect_bottom(task->area); y++) {
        float *row = nadir_plane_at(task->outputs, task->area.x, y);
        for (int x = 0; x < task->area.width; x++)
            row[x] = value;
    }
}

static float *new_floats(const NadirTask *task, ptrdiff_t count)
{
    return task->scratch(task, count * sizeof(float));
}

/* Copies the input into the patch, and tells whether it met a gap. */
static bool load(const NadirPlane *input, const NadirPatch *patch, int padded_rows)
{
    NadirRect area = patch->area;
    NadirMask gaps = {0};
    float *row = patch->values;
    for (int y = area.y; y < nadir_rect_bottom(area); y++, row += patch->pitch) {
        for (int x = area.width / NADIR_LANES * NADIR_LANES; x < patch->pitch; x += NADIR_LANES)
            nadir_vector_store(row + x, nadir_vector_of(0));
        nadir_row_copy(input, area.x, y, area.width, row);
        for (int x = 0; x < area.width; x += NADIR_LANES)
            gaps |= nadir_find_gaps(nadir_vector_load(row + x));
    }
    memset(row, 0, (padded_rows - area.height) * patch->pitch * sizeof(float));
    return nadir_mask_any(gaps);
}

/* Weighted sums of the values that are there, and of their weights. */
typedef struct {
    float *values, *weights;
} Sums;

typedef struct {
    const float *weights;
    int count;
} Window;

NADIR_INLINE NadirVector convolve(Window window, const float *samples, ptrdiff_t step)
{
    NadirVector sum = nadir_vector_of(0);
    for (int i = 0; i < window.count; i++)
        sum = nadir_vector_fma(nadir_vector_of(window.weights[i]),
                               nadir_vector_load(samples + i * step), sum);
    return sum;
}

/* `line` has room for one row of `wide`, which is the patch with the window around it. */
static void sum_across(const NadirPlane *input, NadirRect wide, Window window, Sums line, Sums sums,
                       ptrdiff_t pitch)
{
    for (int y = 0; y < wide.height; y++) {
        nadir_row_copy(input, wide.x, wide.y + y, wide.width, line.values);
        for (int x = 0; x < wide.width; x++) {
            bool is_gap = nadir_is_gap(line.values[x]);
            line.weights[x] = is_gap ? 0.0F : 1.0F;
            line.values[x] = is_gap ? 0.0F : line.values[x];
        }
        for (int x = 0; x <= wide.width - window.count; x += NADIR_LANES) {
            nadir_vector_store(sums.values + y * pitch + x, convolve(window, line.values + x, 1));
            nadir_vector_store(sums.weights + y * pitch + x, convolve(window, line.weights + x, 1));
        }
    }
}

/* Normalised convolution: a gap takes the weighted mean of the values within `reach`. */
static bool fill_gaps(const NadirTask *task, const NadirPatch *patch, int reach)
{
    NadirRect wide = nadir_rect_grow(patch->area, reach);
    ptrdiff_t pitch = patch->pitch;
    ptrdiff_t line_size = wide.width + NADIR_LANES;
    int count = 2 * reach + 1;
    float *weights = new_floats(task, count + 2 * line_size);
    Sums sums = {new_floats(task, wide.height * pitch), new_floats(task, wide.height * pitch)};
    if (weights == NULL || sums.values == NULL || sums.weights == NULL)
        return false;
    for (int i = 0; i < count; i++)
        weights[i] = nadir_fill_weight(i - reach);
    Window window = {.weights = weights, .count = count};
    Sums line = {weights + count, weights + count + line_size};
    memset(line.values, 0, 2 * line_size * sizeof(float));
    sum_across(task->inputs, wide, window, line, sums, pitch);

    for (int y = 0; y < patch->area.height; y++) {
        for (ptrdiff_t at = y * pitch; at < y * pitch + patch->area.width; at += NADIR_LANES) {
            NadirVector values = nadir_vector_load(patch->values + at);
            NadirMask gaps = nadir_find_gaps(values);
            if (!nadir_mask_any(gaps))
                continue;
            NadirVector fill = nadir_fill_value(convolve(window, sums.values + at, pitch),
                                                convolve(window, sums.weights + at, pitch));
            nadir_vector_store(patch->values + at, nadir_vector_select(gaps, fill, values));
        }
    }
    return true;
}

static void restore_gaps(const NadirTask *task, const NadirSpan *span)
{
    float *restrict output = span->output;
    const float *input = span->inputs[0];
    for (int i = 0; i < span->count; i++)
        output[i] = nadir_is_gap(input[i]) ? input[i] : output[i];
}

void nadir_patch_filter(const NadirTask *task, NadirReach reach,
                        void (*filter)(const NadirTask *task, const NadirPatch *patch))
{
    NadirRect area = task->area;
    if (nadir_area_is_empty(task->inputs, area)) {
        nadir_fill_output(task, NAN);
        return;
    }
    int columns = nadir_whole_vectors(area.width);
    int rows = nadir_divide_up(area.height, NADIR_PATCH_ROWS) * NADIR_PATCH_ROWS + 2 * reach.pixels;
    NadirPatch patch = {.pitch = nadir_whole_vectors(columns + 2 * reach.pixels),
                        .area = nadir_rect_grow(area, reach.pixels)};
    const ptrdiff_t slack = 3 * (ptrdiff_t)NADIR_LANES;
    float *memory = new_floats(task, slack + rows * patch.pitch + slack);
    if (memory == NULL)
        return;
    patch.values = memory + slack;
    memset(memory, 0, slack * sizeof(float));
    memset(patch.values + rows * patch.pitch, 0, slack * sizeof(float));

    bool has_gaps = load(task->inputs, &patch, rows);
    if (has_gaps && !fill_gaps(task, &patch, reach.into_gaps))
        return;
    filter(task, &patch);
    if (has_gaps)
        nadir_map_spans(task, restore_gaps);
}
