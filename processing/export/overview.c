#include "export/overview.h"

#include "base/error.h"
#include "raster/operations/pyramid.h"
#include "source/formats/validity.h"

/* One plane of the spooled stream. */
typedef struct {
    NadirTileStream stream;
    const NadirSpool *tiles;
    int plane;
} Source;

static void copy_samples(const Source *source, const guint8 *tile, const NadirPlane *output)
{
    const NadirStorage *storage = &source->stream.storage;
    int interleaved = source->stream.codec.interleaved;
    int width = output->area.width;
    size_t row_bytes = nadir_tile_size(&source->stream.codec) / NADIR_TILE;
    for (int y = 0; y < output->area.height; y++, tile += row_bytes) {
        guint8 *row = (guint8 *)output->data + y * output->pitch;
        if (interleaved == 1) {
            memcpy(row, tile, (size_t)width * nadir_sample_size(storage->type));
        } else {
            /* Only bytes are interleaved. */
            for (ptrdiff_t x = 0; x < width; x++)
                row[x] = tile[x * interleaved];
        }
        if (nadir_sample_is_float(storage->type) && !isnan(storage->nodata))
            nadir_samples_replace(storage->type, row, width, storage->nodata, NAN);
    }
}

static gboolean read_tile(const NadirNode *node, const NadirPlane *outputs, GError **error)
{
    const Source *source = node->source;
    int tile = outputs->area.y / NADIR_TILE * nadir_divide_up(node->width, NADIR_TILE) +
               outputs->area.x / NADIR_TILE;
    int index = tile * nadir_tile_stream_count_planes(&source->stream) + source->plane;
    g_autoptr(GBytes) encoded = nadir_spool_read(source->tiles, index, error);
    if (encoded == NULL)
        return FALSE;

    g_autofree guint8 *samples = g_malloc(nadir_tile_size(&source->stream.codec));
    if (!nadir_tile_decode(&source->stream.codec, encoded, samples))
        return nadir_fail(error, NADIR_ERROR_FILE,
                          _("The disk did not give back the tiles that were written to it."));
    for (int i = 0; i < node->output_count; i++)
        copy_samples(source, samples + i, &outputs[i]);
    return TRUE;
}

static const NadirImage *read_back(NadirArena *arena, const NadirTileStream *stream,
                                   const NadirSpool *tiles)
{
    static const NadirOperation spooled = {.name = "spooled", .read = read_tile};
    const NadirStorage *storage = &stream->storage;
    gboolean has_fill = storage->has_nodata && !nadir_sample_is_float(storage->type);
    NadirImage *image = nadir_image_copy(arena, stream->image);
    image->grid = (NadirGrid){.width = stream->area.width, .height = stream->area.height};
    image->side_band_count = 0;

    int interleaved = stream->codec.interleaved;
    for (int plane = 0; plane < nadir_tile_stream_count_planes(stream); plane++) {
        Source source = {.stream = *stream, .tiles = tiles, .plane = plane};
        NadirNode node = {.operation = &spooled,
                          .encoding = {.type = storage->type,
                                       .has_fill = has_fill,
                                       .fill = has_fill ? (gint64)storage->nodata : 0},
                          .output_count = interleaved,
                          .width = stream->area.width,
                          .height = stream->area.height,
                          .source = nadir_arena_copy(arena, &source, sizeof source),
                          .key = nadir_node_new_identity()};
        const NadirNode *added = nadir_node_new(arena, &node);
        for (int i = 0; i < interleaved; i++)
            image->signals[plane * interleaved + i] = nadir_node_output(added, i);
    }
    for (int i = 0; stream->has_alpha && i < image->band_count - 1; i++)
        nadir_image_mask_band(arena, image, i, image->signals[image->band_count - 1]);
    return image;
}

NadirTileStream nadir_overview_new(NadirArena *arena, const NadirTileStream *stream,
                                   const NadirSpool *tiles)
{
    const NadirImage *stored = read_back(arena, stream, tiles);
    const NadirImage *half = nadir_image_reduce(arena, stored, 1);
    return (NadirTileStream){.image = half,
                             .area = nadir_grid_bounds(&half->grid),
                             .storage = stream->storage,
                             .codec = stream->codec,
                             .has_alpha = stream->has_alpha};
}
