/* The pixels of one TIFF directory, as source nodes that any number of threads can read. */
#pragma once

#include "engine/node.h"
#include "source/formats/nodata.h"
#include "source/formats/tiff-handle.h"
#include "source/location.h"

/* One signal for each sample of the handle's present directory. `overviews`, which may be NULL,
 * are the signals of the next coarser directory. The handle's path and descriptor must last as long
 * as the arena. */
const NadirSignal *nadir_tiff_signals(NadirArena *arena, NadirTiff *handle, NadirNodata nodata,
                                      const NadirSignal *overviews, GError **error);

/* Whether the present directory is in a colour model that is read as RGB, as GDAL reads it. */
gboolean nadir_tiff_is_converted(TIFF *tiff);
