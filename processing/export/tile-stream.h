/* Computes an image as a stream of encoded tiles: along rows, and the planes of each tile together.
 * Every core and every rank compresses its own, and the stream does not depend on their number. */
#pragma once

#include "export/storage.h"
#include "export/tile-codec.h"

typedef struct {
    const NadirImage *image;
    NadirRect area;
    NadirStorage storage;
    NadirTileCodec codec;
    gboolean has_alpha; /* as the last band */
} NadirTileStream;

typedef struct {
    /* Called for each plane of each tile in turn, on the first rank, by one thread at a time. */
    gboolean (*put)(gpointer data, const void *bytes, size_t size, GError **error);
    gpointer data;

    /* Optional, for a stream without compression. It may be called instead of `put`, in any order
     * and by several threads at once. `index` is the plane's turn in the stream. */
    gboolean (*put_at)(gpointer data, int index, const void *bytes, GError **error);
} NadirTileSink;

/* Whether the bands are red, green and blue: as bytes, or with alpha. */
gboolean nadir_tile_stream_is_rgb(const NadirTileStream *stream);

/* `type` is the one that the user asked for, or NULL. */
NadirTileStream nadir_tile_stream_choose(const NadirImage *image, NadirRect area,
                                         const NadirSampleType *type, NadirCompression compression);

int nadir_tile_stream_count_tiles(const NadirTileStream *stream);
int nadir_tile_stream_count_planes(const NadirTileStream *stream);

/* Other ranks than the first keep their tiles beside `output` until it is their turn.
 * `clipped_count` is set to the number of values that did not fit the type. */
gboolean nadir_tile_stream_run(const NadirTileStream *stream, NadirRun *run, const char *output,
                               NadirTileSink sink, gint64 *clipped_count, GError **error);
