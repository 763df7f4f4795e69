/* The TIFF side of an export: its tags, and the place of each encoded tile. */
#pragma once

#include "base/staged-file.h"
#include "export/tile-stream.h"
#include "source/formats/gdal-metadata.h"
#include "source/formats/tiff-handle.h"

/* A handle on the file for the tiles of the streams: a BigTIFF if they may pass 4 GiB. */
NadirTiff *nadir_tiff_create(const NadirStagedFile *file, const NadirTileStream *streams, int count,
                             GError **error);

/* The tags that an image and its overviews have alike. */
void nadir_tiff_write_layout(TIFF *tiff, const NadirTileStream *stream);
/* Those of the full image alone. */
void nadir_tiff_write_description(TIFF *tiff, const NadirTileStream *stream,
                                  NadirProvenance provenance);

/* The `data` of a sink that writes a stream into the handle's present directory. */
typedef struct {
    NadirTiff *handle;
    const NadirTileStream *stream;
    int written;
} NadirTiffSink;

gboolean nadir_tiff_sink_put(gpointer sink, const void *bytes, size_t size, GError **error);

/* Computes a stream into the present directory of a handle on `file`. */
gboolean nadir_tiff_write_tiles(NadirRun *run, NadirTiff *handle, const NadirStagedFile *file,
                                const NadirTileStream *stream, gint64 *clipped_count,
                                GError **error);

/* Passes on the success of a libtiff call that writes, with an error if it failed. */
gboolean nadir_tiff_check_written(NadirTiff *handle, gboolean success, GError **error);
