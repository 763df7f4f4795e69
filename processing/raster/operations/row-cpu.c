#include "raster/operations/row.h"

#include "raster/operations/vector.h"

enum {
    ROWS_AHEAD = 3,
    CACHE_LINE = 64,
};

/* One function for each sample type. A fill value becomes NaN by OR-ing in its bits, without a
 * branch. */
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

NADIR_INLINE NadirVector load_common(NadirSampleType type, const void *samples, ptrdiff_t at)
{
    if (type == NADIR_UINT8)
        return nadir_vector_from_bytes((const uint8_t *)samples + at);
    if (type == NADIR_UINT16)
        return nadir_vector_from_words((const uint16_t *)samples + at);
    return nadir_vector_load((const float *)samples + at);
}

NADIR_INLINE void convert_vector(NadirSampleType type, bool is_linear, NadirTransfer transfer,
                                 float fill, const void *samples, ptrdiff_t at, float *values)
{
    NadirVector stored = load_common(type, samples, at);
    NadirVector value = is_linear ? stored * transfer.gain + transfer.offset : stored;
    NadirMask missing = (stored == fill) & (int32_t)nadir_float_to_bits(NAN);
    nadir_vector_store(values + at,
                       type != NADIR_FLOAT32 ? (NadirVector)((NadirMask)value | missing) : value);
}

/* The commonest cases, which take a third of the instructions that the compiler finds. There must
 * be a whole vector, since the last one overlaps the one before. */
NADIR_INLINE void convert_common(NadirSampleType type, bool is_linear, const NadirPlane *plane,
                                 const void *samples, int count, float *values)
{
    const NadirTransfer transfer = plane->transfer;
    const float fill = plane->encoding.has_fill ? (float)plane->encoding.fill : NAN;
#pragma GCC unroll 4
    for (int at = 0; at < count - NADIR_LANES; at += NADIR_LANES)
        convert_vector(type, is_linear, transfer, fill, samples, at, values);
    convert_vector(type, is_linear, transfer, fill, samples, count - NADIR_LANES, values);
}

NADIR_INLINE bool try_common(bool is_linear, const NadirPlane *plane, const void *samples,
                             int count, float *values)
{
    NadirSampleType type = plane->encoding.type;
    if (type == NADIR_UINT8)
        convert_common(NADIR_UINT8, is_linear, plane, samples, count, values);
    else if (type == NADIR_UINT16)
        convert_common(NADIR_UINT16, is_linear, plane, samples, count, values);
    else if (type == NADIR_FLOAT32)
        convert_common(NADIR_FLOAT32, is_linear, plane, samples, count, values);
    return type == NADIR_UINT8 || type == NADIR_UINT16 || type == NADIR_FLOAT32;
}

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

static __attribute__((noinline)) void convert_any(const NadirPlane *plane, const void *samples,
                                                  int count, float *values)
{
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

NADIR_INLINE void convert(const NadirPlane *plane, const void *samples, int count, float *values)
{
    NadirTransferKind kind = plane->transfer.kind;
    if (count >= NADIR_LANES) {
        if (kind == NADIR_TRANSFER_NONE && try_common(false, plane, samples, count, values))
            return;
        if (kind == NADIR_TRANSFER_LINEAR && try_common(true, plane, samples, count, values))
            return;
    }
    convert_any(plane, samples, count, values);
}

/* Cached planes are mostly cold, and the hardware does not run far enough ahead in several. */
NADIR_INLINE void prefetch_span(const NadirPlane *plane, int x, int y, int count)
{
    if (y + ROWS_AHEAD >= nadir_rect_bottom(plane->area) || plane->tiled != NULL)
        return;
    const char *samples = nadir_plane_at(plane, x, y + ROWS_AHEAD);
    for (int i = 0; i < count * nadir_sample_size(plane->encoding.type); i += CACHE_LINE)
        __builtin_prefetch(samples + i);
}

/* The row lies inside the band. */
static void convert_run(const NadirPlane *plane, int x, int y, int count, float *values)
{
    const NadirTiledPlane *tiled = plane->tiled;
    if (tiled == NULL) {
        convert(plane, nadir_plane_at(plane, x, y), count, values);
        return;
    }
    const NadirPlane *block = tiled->blocks;
    while (y >= nadir_rect_bottom(block->area))
        block += tiled->columns;
    for (int done = 0; done < count; block++) {
        int part = nadir_min(count - done, nadir_rect_right(block->area) - x - done);
        if (part <= 0)
            continue;
        prefetch_span(block, x + done, y, part);
        convert(plane, nadir_plane_at(block, x + done, y), part, values + done);
        done += part;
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
    const int first = nadir_min(nadir_max(-x, 0), count);
    const int end = nadir_max(nadir_min(plane->grid_width - x, count), first);
    if (first < end)
        convert_run(plane, x + first, y, end - first, values + first);

    /* What lies past an edge mostly mirrors a value that is already there. */
    for (int outside = 0; outside < count - (end - first); outside++) {
        const int i = outside < first ? outside : outside + end - first;
        const int source = nadir_mirror(x + i, plane->grid_width) - x;
        if (source >= first && source < end)
            values[i] = values[source];
        else
            convert_run(plane, x + source, y, 1, &values[i]);
    }
}

/* With an overrun of less than a vector. `ahead` is the distance of the samples to prefetch. */
NADIR_INLINE void convert_vectors(NadirSampleType type, bool is_linear, NadirTransfer transfer,
                                  float fill, const char *samples, ptrdiff_t ahead, ptrdiff_t count,
                                  float *values)
{
    const ptrdiff_t size = nadir_sample_size(type);
    const ptrdiff_t line = CACHE_LINE / size;
    ptrdiff_t at = 0;
    for (; at + line <= count; at += line) {
        __builtin_prefetch(samples + ahead + at * size);
        NADIR_UNROLL
        for (ptrdiff_t i = 0; i < line; i += NADIR_LANES)
            convert_vector(type, is_linear, transfer, fill, samples, at + i, values);
    }
    if (at < count)
        __builtin_prefetch(samples + ahead + at * size);
#pragma GCC unroll 1
    for (; at < count; at += NADIR_LANES)
        convert_vector(type, is_linear, transfer, fill, samples, at, values);
}

/* Whole vectors of a row of blocks, which the area does not leave. */
NADIR_INLINE void convert_blocks(NadirSampleType type, bool is_linear, const NadirPlane *plane,
                                 const NadirPlane *block, NadirRect area, float *const *rows)
{
    const NadirTransfer transfer = plane->transfer;
    const float fill = plane->encoding.has_fill ? (float)plane->encoding.fill : NAN;
    const ptrdiff_t size = nadir_sample_size(type);
    for (int x = area.x / NADIR_LANES * NADIR_LANES; x < nadir_rect_right(area); block++) {
        const ptrdiff_t count =
            nadir_min(nadir_rect_right(area), nadir_rect_right(block->area)) - x;
        const ptrdiff_t pitch = block->pitch;
        const char *samples =
            block->data + (area.y - block->area.y) * pitch + (x - block->area.x) * size;
        for (int y = 0; y < area.height; y++)
            convert_vectors(type, is_linear, transfer, fill, samples + y * pitch,
                            (ROWS_AHEAD + 1) * pitch, count, rows[y] + (x - area.x));
        x = nadir_rect_right(block->area);
    }
}

NADIR_INLINE void convert_blocks_of(NadirSampleType type, const NadirPlane *plane,
                                    const NadirPlane *block, NadirRect area, float *const *rows)
{
    if (plane->transfer.kind == NADIR_TRANSFER_LINEAR)
        convert_blocks(type, true, plane, block, area, rows);
    else
        convert_blocks(type, false, plane, block, area, rows);
}

/* The first block under the area, if one row of blocks holds it in whole vectors. Else NULL. */
static const NadirPlane *find_blocks(const NadirPlane *plane, NadirRect area)
{
    if (plane->tiled == NULL || !is_inside(plane, area.x, area.width) || area.y < 0 ||
        nadir_rect_bottom(area) > plane->grid_height)
        return NULL;
    const NadirPlane *block = plane->tiled->blocks;
    while (area.y >= nadir_rect_bottom(block->area))
        block += plane->tiled->columns;
    while (area.x >= nadir_rect_right(block->area))
        block++;
    bool is_whole = (block->area.x | plane->tiled->blocks->area.width) % NADIR_LANES == 0;
    return is_whole && nadir_rect_bottom(area) <= nadir_rect_bottom(block->area) ? block : NULL;
}

void nadir_rows_copy_with_overrun(const NadirPlane *plane, NadirRect area, float *const *rows)
{
    NadirSampleType type = plane->encoding.type;
    const NadirPlane *block = NULL;
    if (plane->transfer.kind == NADIR_TRANSFER_NONE ||
        plane->transfer.kind == NADIR_TRANSFER_LINEAR)
        block = find_blocks(plane, area);
    if (block != NULL && type == NADIR_UINT8)
        convert_blocks_of(NADIR_UINT8, plane, block, area, rows);
    else if (block != NULL && type == NADIR_UINT16)
        convert_blocks_of(NADIR_UINT16, plane, block, area, rows);
    else if (block != NULL && type == NADIR_FLOAT32)
        convert_blocks_of(NADIR_FLOAT32, plane, block, area, rows);
    else
        for (int y = 0; y < area.height; y++)
            nadir_row_copy(plane, area.x, area.y + y, area.width, rows[y]);
}

const float *nadir_row_values(const NadirPlane *plane, int x, int y, int count, float *buffer)
{
    if (plane->encoding.type == NADIR_FLOAT32 && plane->transfer.kind == NADIR_TRANSFER_NONE &&
        is_inside(plane, x, count) && plane->tiled == NULL)
        return nadir_plane_at(plane, x, nadir_mirror(y, plane->grid_height));
    nadir_row_copy(plane, x, y, count, buffer);
    return buffer;
}

const uint8_t *nadir_row_classes(const NadirPlane *plane, int x, int y, int count, uint8_t *buffer)
{
    y = nadir_mirror(y, plane->grid_height);
    if (is_inside(plane, x, count))
        return nadir_plane_at(plane, x, y);
    for (int done = 0; done < count;) {
        int run = run_length(plane, x + done, count - done);
        memcpy(buffer + done, nadir_plane_at(plane, nadir_mirror(x + done, plane->grid_width), y),
               run);
        done += run;
    }
    return buffer;
}

static void map_spans(const NadirTask *task, const NadirPlane *inputs, int input_count,
                      NadirSpan span, void (*compute)(const NadirTask *task, const NadirSpan *span))
{
    _Alignas(64) float buffers[NADIR_MAX_SPAN_INPUTS][NADIR_SPAN];
    for (span.y = task->area.y; span.y < nadir_rect_bottom(task->area); span.y++) {
        for (span.x = task->area.x; span.x < nadir_rect_right(task->area); span.x += NADIR_SPAN) {
            span.count = nadir_min(NADIR_SPAN, nadir_rect_right(task->area) - span.x);
            for (int i = 0; i < input_count; i++)
                span.inputs[i] =
                    nadir_row_values(&inputs[i], span.x, span.y, span.count, buffers[i]);
            for (int i = 0; i < input_count; i++)
                if (span.inputs[i] == buffers[i])
                    prefetch_span(&inputs[i], span.x, span.y, span.count);
            span.output = nadir_plane_at(task->outputs, span.x, span.y);
            compute(task, &span);
        }
    }
}

static NadirSpan span_with_unit_gains(void)
{
    NadirSpan span = {0};
    for (int i = 0; i < NADIR_MAX_SPAN_INPUTS; i++)
        span.gains[i] = 1;
    return span;
}

void nadir_map_spans(const NadirTask *task,
                     void (*compute)(const NadirTask *task, const NadirSpan *span))
{
    map_spans(task, task->inputs, task->input_count, span_with_unit_gains(), compute);
}

void nadir_map_unscaled_spans(const NadirTask *task,
                              void (*compute)(const NadirTask *task, const NadirSpan *span))
{
    const int input_count = task->input_count;
    NadirPlane inputs[NADIR_MAX_SPAN_INPUTS];
    NadirSpan span = span_with_unit_gains();
    for (int i = 0; i < input_count; i++) {
        inputs[i] = task->inputs[i];
        if (inputs[i].transfer.kind != NADIR_TRANSFER_LINEAR)
            continue;
        span.gains[i] = inputs[i].transfer.gain;
        span.offsets[i] = inputs[i].transfer.offset;
        inputs[i].transfer.kind = NADIR_TRANSFER_NONE;
    }
    map_spans(task, inputs, input_count, span, compute);
}
