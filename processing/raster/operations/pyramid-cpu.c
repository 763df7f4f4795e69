#include "raster/operations/pyramid-maths.h"
#include "raster/operations/row.h"

enum {
    MAX_COMPARED_CLASSES = 32,
    MAX_COMPARED_FACTOR = 128, /* a byte counts a cell's column, and two bytes the cell */
};

/* Sums down the columns, which vectorises. Without `valid`, no data spoils its column's sum. */
static void sum_columns(const NadirPlane *input, NadirRect rows, float *buffer,
                        float *restrict sums, float *restrict valid)
{
    const int width = input->area.width;
    memset(sums, 0, width * sizeof(float));
    if (valid != NULL)
        memset(valid, 0, width * sizeof(float));
    for (int y = rows.y; y < nadir_rect_bottom(rows); y++) {
        const float *restrict values = nadir_row_values(input, rows.x, y, width, buffer);
        for (int i = 0; valid == NULL && i < width; i++)
            sums[i] += values[i];
        for (int i = 0; valid != NULL && i < width; i++) {
            bool missing = nadir_is_missing(values[i]);
            sums[i] += missing ? 0.0F : values[i];
            valid[i] += missing ? 0.0F : 1.0F;
        }
    }
}

NADIR_INLINE void sum_whole_cells(const float *restrict columns, int count, int factor,
                                  float *restrict cells)
{
    for (ptrdiff_t x = 0; x < count; x++) {
        float sum = 0;
        for (int i = 0; i < factor; i++)
            sum += columns[x * factor + i];
        cells[x] = sum;
    }
}

/* A constant factor lets the compiler take several cells at once. */
static void sum_cells(const float *columns, int width, int factor, float *cells)
{
    int count = width / factor;
    if (factor == 2)
        sum_whole_cells(columns, count, 2, cells);
    else if (factor == 4)
        sum_whole_cells(columns, count, 4, cells);
    else if (factor == 8)
        sum_whole_cells(columns, count, 8, cells);
    else
        sum_whole_cells(columns, count, factor, cells);
    if (width % factor != 0)
        sum_whole_cells(columns + (ptrdiff_t)count * factor, 1, width % factor, cells + count);
}

static bool has_missing(const float *values, int count)
{
    int missing = 0;
    for (int i = 0; i < count; i++)
        missing |= nadir_is_missing(values[i]);
    return missing != 0;
}

static void reduce_mean(const NadirTask *task)
{
    const NadirPlane *input = task->inputs;
    const int factor = *(const int *)task->settings;
    const int width = input->area.width;
    float *buffer = task->scratch(task, sizeof(float) * 3 * width);
    if (buffer == NULL)
        return;
    float *sums = buffer + width;
    float *valid = sums + width;

    bool had_gaps = false; /* then the next row is likely to have some too */
    for (int y = task->area.y; y < nadir_rect_bottom(task->area); y++) {
        NadirRect rows = nadir_reduction_cell(input, task->area.x, y, factor);
        float *restrict means = nadir_plane_at(task->outputs, task->area.x, y);
        if (!had_gaps) {
            sum_columns(input, rows, buffer, sums, NULL);
            had_gaps = has_missing(sums, width);
        }
        if (had_gaps) {
            sum_columns(input, rows, buffer, sums, valid);
            sum_cells(valid, width, factor, buffer);
        }
        sum_cells(sums, width, factor, means);
        for (int x = 0; x < task->area.width; x++)
            means[x] /= had_gaps
                            ? buffer[x]
                            : (float)rows.height * (float)nadir_min(factor, width - x * factor);
    }
}

/* Leaves `counts` zeroed, as it finds them. */
static uint8_t find_mode(const NadirPlane *input, NadirRect cell, uint32_t counts[256])
{
    uint8_t seen[257];
    int seen_count = 0;
    const uint8_t *row = nadir_plane_at(input, cell.x, cell.y);
    for (int y = 0; y < cell.height; y++, row += input->pitch) {
        for (int x = 0; x < cell.width; x++) {
            /* Without a branch: the entry is kept only if the code is new. */
            seen[seen_count] = row[x];
            seen_count += counts[row[x]]++ == 0;
        }
    }

    uint8_t mode = (uint8_t)input->encoding.fill;
    uint32_t best_count = 0;
    for (int i = 0; i < seen_count; i++) {
        uint8_t code = seen[i];
        bool is_fill = input->encoding.has_fill && code == input->encoding.fill;
        if (!is_fill &&
            (counts[code] > best_count || (counts[code] == best_count && code < mode))) {
            mode = code;
            best_count = counts[code];
        }
        counts[code] = 0;
    }
    return mode;
}

typedef struct {
    int lowest, highest;
} CodeRange;

/* Of the pixels with data. A fill value counts as 255 for the minimum and 0 for the maximum. */
static CodeRange find_code_range(const NadirPlane *input)
{
    const uint8_t fill = (uint8_t)input->encoding.fill;
    const bool has_fill = input->encoding.has_fill;
    uint8_t lowest = UINT8_MAX;
    uint8_t highest = 0;
    for (int y = 0; y < input->area.height; y++) {
        const uint8_t *row = (const uint8_t *)input->data + y * input->pitch;
        for (int x = 0; x < input->area.width; x++) {
            uint8_t fill_mask = has_fill & (row[x] == fill) ? UINT8_MAX : 0;
            uint8_t raised = row[x] | fill_mask;
            uint8_t lowered = row[x] & ~fill_mask;
            lowest = raised < lowest ? raised : lowest;
            highest = lowered > highest ? lowered : highest;
        }
    }
    return (CodeRange){lowest, highest};
}

/* Counts one code in each cell of a row of them. `rows` is as wide as the row. */
static void count_code(const NadirPlane *input, NadirRect rows, int factor, uint8_t code,
                       uint16_t counts[static NADIR_SPAN])
{
    uint8_t columns[NADIR_SPAN];
    int length = nadir_divide_up(rows.width, factor) * factor;
    memset(columns, 0, length);
    const uint8_t *row = nadir_plane_at(input, rows.x, rows.y);
    for (int y = 0; y < rows.height; y++, row += input->pitch)
        for (int x = 0; x < rows.width; x++)
            columns[x] += row[x] == code;
    length /= 2;
    for (ptrdiff_t i = 0; i < length; i++)
        counts[i] = columns[2 * i] + columns[2 * i + 1];
    for (; factor > 2; factor /= 2) {
        uint16_t pairs[NADIR_SPAN / 4];
        length /= 2;
        for (ptrdiff_t i = 0; i < length; i++)
            pairs[i] = counts[2 * i] + counts[2 * i + 1];
        memcpy(counts, pairs, length * sizeof *pairs);
    }
}

/* Comparing whole rows with each of a few codes is quicker than counting pixel by pixel. */
static void compare_codes(const NadirTask *task, int factor, CodeRange codes)
{
    const NadirPlane *input = task->inputs;
    const int width = task->area.width;
    for (int y = task->area.y; y < nadir_rect_bottom(task->area); y++) {
        NadirRect rows = nadir_reduction_cell(input, task->area.x, y, factor);
        rows.width = input->area.width;
        uint16_t counts[NADIR_SPAN], best_count[NADIR_SPAN / 2];
        uint8_t *restrict modes = nadir_plane_at(task->outputs, task->area.x, y);
        memset(best_count, 0, width * sizeof *best_count);
        memset(modes, (uint8_t)input->encoding.fill, width);
        for (int code = codes.lowest; code <= codes.highest; code++) {
            if (input->encoding.has_fill && code == input->encoding.fill)
                continue;
            count_code(input, rows, factor, (uint8_t)code, counts);
            for (int x = 0; x < width; x++) {
                modes[x] = counts[x] > best_count[x] ? (uint8_t)code : modes[x];
                best_count[x] = counts[x] > best_count[x] ? counts[x] : best_count[x];
            }
        }
    }
}

static void reduce_mode(const NadirTask *task)
{
    int factor = *(const int *)task->settings;
    CodeRange codes = find_code_range(task->inputs);
    if (codes.highest - codes.lowest < MAX_COMPARED_CLASSES && factor <= MAX_COMPARED_FACTOR &&
        task->area.width * factor <= NADIR_SPAN) {
        compare_codes(task, factor, codes);
        return;
    }
    uint32_t counts[256] = {0};
    for (int y = task->area.y; y < nadir_rect_bottom(task->area); y++)
        for (int x = task->area.x; x < nadir_rect_right(task->area); x++)
            *(uint8_t *)nadir_plane_at(task->outputs, x, y) =
                find_mode(task->inputs, nadir_reduction_cell(task->inputs, x, y, factor), counts);
}

NADIR_INLINE void pick_rows(const NadirTask *task, const int *columns, size_t size)
{
    const NadirPicking *picking = task->settings;
    const NadirPlane *input = task->inputs;
    uint64_t missing = nadir_missing_bits(input->encoding);

    for (int y = task->area.y; y < nadir_rect_bottom(task->area); y++) {
        int row = nadir_pick(y, picking->scale_y, picking->offset_y);
        const char *samples = NULL;
        if (row >= 0 && row < input->grid_height)
            samples = nadir_plane_at(input, input->area.x, row);
        char *output = nadir_plane_at(task->outputs, task->area.x, y);
        for (int x = 0; x < task->area.width; x++) {
            bool inside = samples != NULL && columns[x] >= 0;
            memcpy(output + x * size, inside ? samples + columns[x] * size : (char *)&missing,
                   size);
        }
    }
}

static void pick(const NadirTask *task)
{
    const NadirPicking *picking = task->settings;
    const NadirPlane *input = task->inputs;
    int *columns = task->scratch(task, task->area.width * sizeof(int));
    if (columns == NULL)
        return;
    for (int x = 0; x < task->area.width; x++) {
        int column = nadir_pick(task->area.x + x, picking->scale_x, picking->offset_x);
        columns[x] = column >= 0 && column < input->grid_width ? column - input->area.x : -1;
    }

    /* A constant size makes each copy one instruction. */
    int size = nadir_sample_size(input->encoding.type);
    if (size == 1)
        pick_rows(task, columns, 1);
    else if (size == 2)
        pick_rows(task, columns, 2);
    else if (size == 4)
        pick_rows(task, columns, 4);
    else
        pick_rows(task, columns, 8);
}

NADIR_KERNELS(pyramid, {"reduce-mean", reduce_mean}, {"reduce-mode", reduce_mode}, {"pick", pick});
