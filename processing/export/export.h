/* Computes an image into a tiled GeoTIFF. Tiles are compressed on every core and written in a
 * fixed order, so the file does not depend on the number of threads or ranks. */
#pragma once

#include "base/staged-file.h"
#include "engine/engine.h"
#include "export/tile-codec.h"
#include "raster/image.h"
#include "source/formats/gdal-metadata.h"

typedef struct {
    const NadirImage *image;
    NadirRect area;              /* inside the image; empty means all of it */
    const NadirSampleType *type; /* NULL means the type that loses nothing */
    NadirCompression compression;
    gboolean is_cloud_optimized; /* a COG, with overviews */
    NadirProvenance provenance;

    gint64 clipped_count; /* set to the number of values that did not fit the type */
} NadirExport;

/* Gives the complete file, still staged, for nadir_staged_file_commit. */
NadirStagedFile *nadir_export_write(NadirRun *run, NadirExport *export, const char *path,
                                    GError **error);

/* What the other ranks of a shared run call while the first calls nadir_export_write. */
gboolean nadir_export_contribute(NadirRun *run, NadirExport *export, const char *path,
                                 GError **error);
