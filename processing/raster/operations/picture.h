/* The picture on screen, as an 8-bit image for export. */
#pragma once

#include "raster/image.h"
#include "raster/operations/picture-maths.h"

/* Red, green and blue bytes, with 0 for no data. `imagery` has one band or three, and `classes` is
 * a class map. One of the two may be NULL, with its colours. */
const NadirImage *nadir_picture_new(NadirArena *arena, const NadirImage *imagery,
                                    const NadirPaint *paint, const NadirImage *classes,
                                    const NadirPalette *palette, double opacity);
