#include "source/formats/raw-pixels.h"

#include <byteswap.h>

enum {
    MOST_BLOCK_TILES = 16, /* side by side */
    MOST_BLOCK_MIB = 96,   /* of all bands */
    /* Of a BIL file. Viewing a few bands then reads little, and reading all takes few calls. */
    BANDS_TOGETHER = 8,
    /* Of a BIP file: they stay in the first-level cache while each band is picked from them. */
    PIXELS_TOGETHER = 32,
};

typedef struct {
    const NadirRawLayout *layout;
    int first_band;
} Source;

static gint64 sample_offset(const NadirRawLayout *layout, gint64 x, gint64 y, gint64 band)
{
    gint64 index;
    if (layout->interleave == NADIR_BY_BAND)
        index = (band * layout->height + y) * layout->width + x;
    else if (layout->interleave == NADIR_BY_LINE)
        index = (y * layout->band_count + band) * layout->width + x;
    else
        index = (y * layout->width + x) * layout->band_count + band;
    return layout->offset + index * nadir_sample_size(layout->encoding.type);
}

static void finish_row(const NadirRawLayout *layout, void *samples, int count)
{
    int size = layout->is_swapped ? nadir_sample_size(layout->encoding.type) : 1;
    for (int i = 0; size == 2 && i < count; i++)
        ((guint16 *)samples)[i] = bswap_16(((guint16 *)samples)[i]);
    for (int i = 0; size == 4 && i < count; i++)
        ((guint32 *)samples)[i] = bswap_32(((guint32 *)samples)[i]);
    for (int i = 0; size == 8 && i < count; i++)
        ((guint64 *)samples)[i] = bswap_64(((guint64 *)samples)[i]);
    nadir_nodata_unify(layout->nodata, layout->encoding, samples, count);
}

/* Rows that follow each other in the file go straight into their planes, in one call. */
static gboolean read_rows(const NadirNode *node, const NadirPlane *outputs, GError **error)
{
    const Source *source = node->source;
    const NadirRawLayout *layout = source->layout;
    NadirRect area = outputs->area;
    const gint64 size = nadir_sample_size(layout->encoding.type);
    const gint64 pitch = layout->width * size;
    int bands = node->output_count;
    int total = area.height * bands;

    char *rows[NADIR_TILE];
    for (int done = 0, count; done < total; done += count) {
        gint64 start =
            sample_offset(layout, area.x, area.y + done / bands, source->first_band + done % bands);
        for (count = 0; count < MIN(total - done, NADIR_TILE); count++) {
            int y = area.y + (done + count) / bands;
            int band = (done + count) % bands;
            if (sample_offset(layout, area.x, y, source->first_band + band) !=
                start + count * pitch)
                break;
            rows[count] = nadir_plane_at(&outputs[band], area.x, y);
        }
        const NadirFileRows from = {
            .offset = start, .row_bytes = area.width * size, .pitch = pitch, .count = count};
        if (!nadir_location_read_rows(layout->file, from, rows, error))
            return FALSE;
        for (int i = 0; i < count; i++)
            finish_row(layout, rows[i], area.width);
    }
    return TRUE;
}

static gboolean read_pixels(const NadirNode *node, const NadirPlane *outputs, GError **error)
{
    const NadirRawLayout *layout = ((const Source *)node->source)->layout;
    NadirRect area = outputs->area;
    int bands = layout->band_count;
    size_t size = nadir_sample_size(layout->encoding.type);
    size_t row_bytes = size * bands * area.width;
    g_autofree char *row = g_malloc(row_bytes);

    for (int y = area.y; y < nadir_rect_bottom(area); y++) {
        if (!nadir_location_read(layout->file, sample_offset(layout, area.x, y, 0), row, row_bytes,
                                 error))
            return FALSE;
        finish_row(layout, row, bands * area.width);
        for (int x = 0; x < area.width; x += PIXELS_TOGETHER)
            for (int band = 0; band < bands; band++)
                nadir_samples_pick(layout->encoding.type,
                                   nadir_plane_at(&outputs[band], area.x + x, y),
                                   row + ((size_t)x * bands + band) * size,
                                   MIN(PIXELS_TOGETHER, area.width - x), bands);
    }
    return TRUE;
}

static void list_row_ranges(const NadirNode *node, NadirRect block, GArray *ranges)
{
    const Source *source = node->source;
    const NadirRawLayout *layout = source->layout;
    size_t size = (size_t)block.width * nadir_sample_size(layout->encoding.type);
    for (int y = block.y; y < nadir_rect_bottom(block); y++) {
        for (int band = 0; band < node->output_count; band++) {
            NadirByteRange row = {.offset =
                                      sample_offset(layout, block.x, y, source->first_band + band),
                                  .size = size};
            g_array_append_val(ranges, row);
        }
    }
}

static void list_pixel_ranges(const NadirNode *node, NadirRect block, GArray *ranges)
{
    const Source *source = node->source;
    const NadirRawLayout *layout = source->layout;
    size_t size =
        (size_t)block.width * layout->band_count * nadir_sample_size(layout->encoding.type);
    for (int y = block.y; y < nadir_rect_bottom(block); y++) {
        NadirByteRange row = {.offset = sample_offset(layout, block.x, y, 0), .size = size};
        g_array_append_val(ranges, row);
    }
}

/* Whole rows read fastest, but a tile needs a block of every band at once. */
static void choose_block(const NadirRawLayout *layout, gboolean is_by_pixel, NadirNode *node)
{
    size_t pixel_bytes = (size_t)layout->band_count * nadir_sample_size(layout->encoding.type);
    int pixels = (int)(((size_t)MOST_BLOCK_MIB << 20) / pixel_bytes);
    int tiles = is_by_pixel ? 1 : CLAMP(pixels / (NADIR_TILE * NADIR_TILE), 1, MOST_BLOCK_TILES);
    node->block_width = tiles * NADIR_TILE;
    node->block_height = NADIR_TILE;
    node->row_step = 1;
}

const NadirSignal *nadir_raw_signals(NadirArena *arena, const NadirRawLayout *layout)
{
    static const NadirOperation by_rows = {
        .name = "raw", .read = read_rows, .list_ranges = list_row_ranges};
    static const NadirOperation by_pixels = {
        .name = "raw", .read = read_pixels, .list_ranges = list_pixel_ranges};
    layout = nadir_arena_copy(arena, layout, sizeof *layout);
    gboolean is_by_pixel = layout->interleave == NADIR_BY_PIXEL && layout->band_count > 1;
    int bands_per_node = 1;
    if (is_by_pixel)
        bands_per_node = layout->band_count;
    else if (layout->interleave == NADIR_BY_LINE)
        bands_per_node = BANDS_TOGETHER;
    NadirNode node = {.operation = is_by_pixel ? &by_pixels : &by_rows,
                      .encoding = layout->encoding,
                      .width = layout->width,
                      .height = layout->height,
                      .slow_source = nadir_location_slow_source(layout->file)};
    choose_block(layout, is_by_pixel, &node);

    NadirSignal *signals = nadir_arena_alloc(arena, NadirSignal, layout->band_count);
    for (int first = 0; first < layout->band_count; first += bands_per_node) {
        node.output_count = MIN(bands_per_node, layout->band_count - first);
        node.source = nadir_arena_copy(arena, &(Source){.layout = layout, .first_band = first},
                                       sizeof(Source));
        node.key = nadir_node_new_identity();
        const NadirNode *group = nadir_node_new(arena, &node);
        for (int i = 0; i < node.output_count; i++)
            signals[first + i] = nadir_node_output(group, i);
    }
    return signals;
}

gboolean nadir_raw_read_row(const NadirRawLayout *layout, int y, double *values, GError **error)
{
    size_t row_bytes = (size_t)layout->width * nadir_sample_size(layout->encoding.type);
    g_autofree char *row = g_malloc(row_bytes);
    if (!nadir_location_read(layout->file, sample_offset(layout, 0, y, 0), row, row_bytes, error))
        return FALSE;
    finish_row(layout, row, layout->width);
    nadir_samples_to_doubles(layout->encoding, row, layout->width, values);
    return TRUE;
}
