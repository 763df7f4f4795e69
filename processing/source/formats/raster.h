/* One file of pixels, or one variable in it, with only what it says of itself. Only headers are
 * read until pixels are asked for. */
#pragma once

#include "base/error.h"
#include "base/path.h"
#include "source/formats/gdal-metadata.h"
#include "source/formats/scene.h"

typedef struct {
    const char *path, *variable; /* the second may be NULL */
    const char *title;           /* the variable, or the file's name without its extension */
    const char *format;
    NadirGdalMetadata *metadata;
    NadirImage *image;
    gboolean has_names; /* else its bands are merely called B1, B2 and so on */
} NadirRaster;

/* Whether a file in a folder is worth trying. ENVI's data is found by its header instead. */
gboolean nadir_raster_is_named(const char *path);

/* `location` is FILE or FILE:VARIABLE. Adds to the scene's files and notes, and sets its recipe if
 * the file has one. The raster belongs to the scene. */
NadirRaster *nadir_raster_open(NadirScene *scene, const char *location, GError **error);

/* For the readers: gives the raster an image of the signals, with bands that say nothing yet. */
void nadir_raster_begin(NadirArena *arena, NadirRaster *raster, NadirGrid grid,
                        const NadirSignal *signals, int count);
