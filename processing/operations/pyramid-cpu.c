#include "operations/pyramid-maths.h"
#include "operations/row.h"

static void add_row(const float *restrict values, int count, float *restrict sums,
                    float *restrict valid)
{
    for (int i = 0; i < count; i++) {
        bool missing = nadir_is_missing(values[i]);
        sums[i] += missing ? 0.0F : values[i];
        valid[i] += missing ? 0.0F : 1.0F;
    }
}

/* Sums down the columns first, which vectorises, and then across each cell. */
static void reduce_mean(const NadirTask *task)
{
    const NadirPlane *input = task->inputs;
    int factor = *(const int *)task->settings;
    size_t width = input->area.width;
    float *buffer = task->scratch(task, 3 * width * sizeof(float));
    if (buffer == NULL)
        return;
    float *sums = buffer + width, *valid = sums + width;

    for (int y = task->area.y; y < nadir_rect_bottom(task->area); y++) {
        NadirRect rows = nadir_reduction_cell(input, task->area.x, y, factor);
        memset(sums, 0, 2 * width * sizeof(float));
        for (int row = rows.y; row < nadir_rect_bottom(rows); row++)
            add_row(nadir_row_values(input, rows.x, row, (int)width, buffer), (int)width, sums,
                    valid);

        float *means = nadir_plane_at(task->outputs, task->area.x, y);
        for (int x = 0; x < task->area.width; x++) {
            float sum = 0, count = 0;
            for (int i = x * factor; i < nadir_min((x + 1) * factor, (int)width); i++) {
                sum += sums[i];
                count += valid[i];
            }
            means[x] = sum / count;
        }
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
            seen[seen_count] = row[x];
            seen_count += counts[row[x]]++ == 0;
        }
    }

    uint8_t mode = (uint8_t)input->encoding.fill;
    uint32_t most = 0;
    for (int i = 0; i < seen_count; i++) {
        uint8_t code = seen[i];
        bool is_fill = input->encoding.has_fill && code == input->encoding.fill;
        if (!is_fill && (counts[code] > most || (counts[code] == most && code < mode))) {
            mode = code;
            most = counts[code];
        }
        counts[code] = 0;
    }
    return mode;
}

static void reduce_mode(const NadirTask *task)
{
    int factor = *(const int *)task->settings;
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
        const char *samples =
            row >= 0 && row < input->grid_height ? nadir_plane_at(input, input->area.x, row) : NULL;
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
