/* Cloud-Optimized GeoTIFF: every directory first, then the tiles from the coarsest overview to the
 * full image, framed as GDAL frames them. */
#pragma once

#include "base/staged-file.h"
#include "export/spool.h"
#include "export/tile-stream.h"
#include "source/formats/gdal-metadata.h"

/* Writes the finished `tiles` of a stream with overviews down to one tile. Each overview is reduced
 * from the one before, so the image is not computed again. No other rank takes part. */
gboolean nadir_cog_write(const NadirRun *run, const NadirTileStream *stream, NadirSpool *tiles,
                         NadirProvenance provenance, const NadirStagedFile *file, GError **error);
