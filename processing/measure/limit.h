/* Images with some of their pixels turned into no data. Bands keep their stored type wherever it
 * can mark no data, so counts stay counts and class maps stay class maps. */
#pragma once

#include "measure/region.h"

/* No data wherever the bytes of `kept` are 0. Every band reads `kept`, so its node should be a
 * cached one. The nodes are charged to `step`. Layers stay as they are. */
NadirImage *nadir_image_keep_where(NadirArena *arena, const NadirImage *image, NadirSignal kept,
                                   int step);

/* No data outside the region. The grid stays: export nadir_region_bounds of it. */
const NadirImage *nadir_image_limit(NadirArena *arena, const NadirImage *image, NadirRegion region);
