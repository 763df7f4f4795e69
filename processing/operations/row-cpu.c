#include "operations/row.h"

#define DEFINE_CONVERT(constant, T, name)                                                          \
    NADIR_INLINE void convert_##constant(NadirTransferKind kind, const NadirPlane *plane,          \
                                         const T *restrict samples, int count,                     \
                                         float *restrict values)                                   \
    {                                                                                              \
        const NadirTransfer transfer = plane->transfer;                                            \
        const T fill = (T)plane->encoding.fill;                                                    \
        const uint32_t missing = plane->encoding.has_fill ? nadir_float_to_bits(NAN) : 0;          \
        for (int i = 0; i < count; i++) {                                                          \
            float value = nadir_transfer_apply(kind, transfer, (float)samples[i]);                 \
            bool is_fill = sizeof(T) <= 2 ? (float)samples[i] == (float)fill : samples[i] == fill; \
            values[i] =                                                                            \
                nadir_float_from_bits(nadir_float_to_bits(value) | (is_fill ? missing : 0));       \
        }                                                                                          \
    }
NADIR_SAMPLE_TYPES(DEFINE_CONVERT)

NADIR_INLINE void convert_as(NadirTransferKind kind, const NadirPlane *plane, const void *samples,
                             int count, float *values)
{
#define CONVERT(constant, T, name)                                                                 \
    case constant:                                                                                 \
        convert_##constant(kind, plane, samples, count, values);                                   \
        break;
    switch (plane->encoding.type) {
        NADIR_SAMPLE_TYPES(CONVERT)
    }
}

/* Eight-bit thermal counts have 256 temperatures, so each thread keeps the last table of them. */
static void look_up_temperatures(const NadirPlane *plane, const uint8_t *restrict counts, int count,
                                 float *restrict values)
{
    static _Thread_local struct {
        unsigned char key[sizeof(NadirTransfer) + sizeof(NadirEncoding)];
        float kelvin[256];
    } table;

    unsigned char key[sizeof table.key];
    memcpy(key, &plane->transfer, sizeof plane->transfer);
    memcpy(key + sizeof plane->transfer, &plane->encoding, sizeof plane->encoding);
    if (memcmp(key, table.key, sizeof key) != 0) {
        uint8_t every_count[256];
        for (int i = 0; i < 256; i++)
            every_count[i] = (uint8_t)i;
        convert_NADIR_UINT8(NADIR_TRANSFER_PLANCK, plane, every_count, 256, table.kelvin);
        memcpy(table.key, key, sizeof key);
    }
    const float *kelvin = table.kelvin;
#pragma GCC unroll 8
    for (int i = 0; i < count; i++)
        values[i] = kelvin[counts[i]];
}

static void convert(const NadirPlane *plane, int x, int y, int count, float *values)
{
    const void *samples = nadir_plane_at(plane, x, y);
    switch (plane->transfer.kind) {
    case NADIR_TRANSFER_NONE:
        convert_as(NADIR_TRANSFER_NONE, plane, samples, count, values);
        break;
    case NADIR_TRANSFER_LINEAR:
        convert_as(NADIR_TRANSFER_LINEAR, plane, samples, count, values);
        break;
    case NADIR_TRANSFER_CLAMPED:
        convert_as(NADIR_TRANSFER_CLAMPED, plane, samples, count, values);
        break;
    case NADIR_TRANSFER_PLANCK:
        if (plane->encoding.type == NADIR_UINT8)
            look_up_temperatures(plane, samples, count, values);
        else
            convert_as(NADIR_TRANSFER_PLANCK, plane, samples, count, values);
        break;
    }
}

static bool is_inside(const NadirPlane *plane, int x, int count)
{
    return x >= 0 && x + count <= plane->grid_width;
}

/* How many samples from column `x` on lie side by side in memory. */
static int run_length(const NadirPlane *plane, int x, int count)
{
    return is_inside(plane, x, 1) ? nadir_min(count, plane->grid_width - x) : 1;
}

void nadir_row_copy(const NadirPlane *plane, int x, int y, int count, float *values)
{
    y = nadir_mirror(y, plane->grid_height);
    for (int done = 0, run; done < count; done += run) {
        run = run_length(plane, x + done, count - done);
        convert(plane, nadir_mirror(x + done, plane->grid_width), y, run, values + done);
    }
}

const float *nadir_row_values(const NadirPlane *plane, int x, int y, int count, float *buffer)
{
    if (plane->encoding.type == NADIR_FLOAT32 && plane->transfer.kind == NADIR_TRANSFER_NONE &&
        is_inside(plane, x, count))
        return nadir_plane_at(plane, x, nadir_mirror(y, plane->grid_height));
    nadir_row_copy(plane, x, y, count, buffer);
    return buffer;
}

const uint8_t *nadir_row_classes(const NadirPlane *plane, int x, int y, int count, uint8_t *buffer)
{
    y = nadir_mirror(y, plane->grid_height);
    if (is_inside(plane, x, count))
        return nadir_plane_at(plane, x, y);
    for (int done = 0, run; done < count; done += run) {
        run = run_length(plane, x + done, count - done);
        memcpy(buffer + done, nadir_plane_at(plane, nadir_mirror(x + done, plane->grid_width), y),
               run);
    }
    return buffer;
}

/* Cached planes are mostly cold, and the hardware does not run far enough ahead in several. */
NADIR_INLINE void prefetch_span(const NadirPlane *plane, int x, int y, int count)
{
    enum {
        ROWS_AHEAD = 3,
        CACHE_LINE = 64
    };
    if (y + ROWS_AHEAD >= nadir_rect_bottom(plane->area))
        return;
    const char *samples = nadir_plane_at(plane, x, y + ROWS_AHEAD);
    for (int i = 0; i < count * nadir_sample_size(plane->encoding.type); i += CACHE_LINE)
        __builtin_prefetch(samples + i);
}

void nadir_map_spans(const NadirTask *task,
                     void (*compute)(const NadirTask *task, const NadirSpan *span))
{
    _Alignas(64) float buffers[NADIR_MAX_SPAN_INPUTS][NADIR_SPAN];
    NadirSpan span;
    for (span.y = task->area.y; span.y < nadir_rect_bottom(task->area); span.y++) {
        for (span.x = task->area.x; span.x < nadir_rect_right(task->area); span.x += NADIR_SPAN) {
            span.count = nadir_min(NADIR_SPAN, nadir_rect_right(task->area) - span.x);
            for (int i = 0; i < task->input_count; i++)
                span.inputs[i] =
                    nadir_row_values(&task->inputs[i], span.x, span.y, span.count, buffers[i]);
            for (int i = 0; i < task->input_count; i++)
                prefetch_span(&task->inputs[i], span.x, span.y, span.count);
            span.output = nadir_plane_at(task->outputs, span.x, span.y);
            compute(task, &span);
        }
    }
}
