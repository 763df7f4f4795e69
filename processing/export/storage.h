/* How an image's values are stored in a file: one type, and one value for no data. */
#pragma once

#include "engine/engine.h"
#include "raster/image.h"

typedef struct {
    NadirSampleType type;
    gboolean has_nodata;
    double nodata;
} NadirStorage;

/* `type` is the one that the user asked for, or NULL for the type that loses nothing. */
NadirStorage nadir_storage_choose(const NadirImage *image, const NadirSampleType *type);

/* Writes a plane of at most a tile into `samples`, which has rows of NADIR_TILE. Integers are
 * rounded and saturated, and moved off the nodata value. Returns how many did not fit. */
int nadir_storage_convert(const NadirStorage *storage, NadirEngine *engine, const NadirPlane *plane,
                          void *samples);
