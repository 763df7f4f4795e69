/* Images with some of their pixels turned into no data. Bands keep their stored type wherever it
 * can mark no data, so counts stay counts and class maps stay class maps. */
#pragma once

#include "raster/image.h"

/* No data wherever the bytes of `kept` are 0, in the side bands too, but for the quality band. The
 * nodes are charged to `step`. */
NadirImage *nadir_image_keep_where(NadirArena *arena, const NadirImage *image, NadirSignal kept,
                                   int step);
