/* Region growing: the pixels that are like a seed pixel, and joined to it. */
#pragma once

#include "engine/gather.h"
#include "raster/image.h"

/* NadirRunOfPixels within 40 pixels of (x, y). Like means that the bands differ from the mean
 * around that pixel by under `tolerance` of their deviations there, as a root mean square. */
GArray *nadir_grow_region(NadirRun *run, const NadirImage *image, int x, int y, double tolerance,
                          GError **error);
