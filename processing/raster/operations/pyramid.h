/* Changes of resolution: exact reduction for zoomed-out views, and the picking of nearest pixels
 * for previews and for bands on a coarser grid. */
#pragma once

#include "raster/image.h"
#include "raster/operations/pyramid-maths.h"

/* `image` at a pyramid level: the mean of the valid pixels, or the commonest class with ties to
 * the lowest code. */
const NadirImage *nadir_image_reduce(NadirArena *arena, const NadirImage *image, int level);

/* A scene's image at a pyramid level, quickly: from overviews, or else from picked pixels. */
const NadirImage *nadir_image_preview(NadirArena *arena, const NadirImage *image, int level);

/* The band that `signal` was picked from, if that has the size of `grid`. Otherwise a
 * signal without a node. */
NadirSignal nadir_signal_unpick(NadirSignal signal, const NadirGrid *grid);

/* A band of the given size, of the nearest pixels of `signal` in their stored type. Pixels that
 * fall outside it are no data, or 0 if the type has no way to say so. */
NadirSignal nadir_signal_pick(NadirArena *arena, NadirSignal signal, NadirPicking picking,
                              int width, int height);

/* The same, for a grid that covers what the signal does. */
NadirSignal nadir_signal_pick_onto(NadirArena *arena, NadirSignal signal, const NadirGrid *grid);
