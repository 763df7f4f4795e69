/* Class maps of any width. Pixels hold the codes that users know, in whatever type they need.
 * Counts, patches, outlines and pictures work on bytes, so they take a wide map through its index.
 */
#pragma once

#include "engine/engine.h"
#include "raster/image.h"
#include "raster/operations/codes-maths.h"

enum {
    NADIR_MAX_CODE = 1 << 24 /* float32 holds every whole number up to it */
};

/* Gives pixels other codes. `encoding` is NADIR_CLASSES, in which a value that is no code from 0 to
 * 254 becomes no data, or NADIR_VALUES. The pairs may be in any order. */
typedef struct {
    const NadirCodePair *pairs;
    int count;
    NadirUnlistedCodes unlisted;
    NadirEncoding encoding;
    const NadirNode *check; /* an analysis that runs first, or NULL */
    int step;
} NadirCodeMapping;

NadirSignal nadir_signal_map_codes(NadirArena *arena, NadirSignal signal, NadirCodeMapping mapping);

/* The same for a class map, which gets that legend. Its classes must last as long as the arena. */
const NadirImage *nadir_class_map_recode(NadirArena *arena, const NadirImage *map,
                                         NadirLegend legend, NadirCodeMapping mapping);

/* Whether a band's classes are bytes that leave 255 free for no data. */
gboolean nadir_band_has_byte_codes(const NadirBand *band, NadirSignal signal);

/* Whether a signal of that encoding can mark no data. A class map of bytes that cannot is given
 * 255 for it, if that is free. */
gboolean nadir_band_reserve_nodata(NadirBand *band, NadirEncoding *encoding);

/* A wide class map as one of bytes, whose legend has `original_codes`. Any other image stays as it
 * is. With a `run` the codes that occur are found. Without one, those of the legend are taken.
 * It fails for more than 255 classes. */
const NadirImage *nadir_class_map_index(NadirArena *arena, const NadirImage *image, NadirRun *run,
                                        GError **error);
/* The reverse, for a map that has been computed from such an index. Any other image stays. */
const NadirImage *nadir_class_map_restore(NadirArena *arena, const NadirImage *indexed, int step);
