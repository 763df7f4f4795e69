/* How values become colours: the stretch, class palettes, and the 8-bit picture for export. */
#pragma once

#include "engine/engine.h"
#include "engine/image.h"
#include "operations/picture-maths.h"

/* From the 2nd to the 98th percentile of each band of an image of one band or three. It reads every
 * pixel into memory, so pass a reduced image. */
gboolean nadir_stretch_measure(NadirRun *run, const NadirImage *image, NadirStretch *stretch,
                               GError **error);

/* Background classes are transparent if there is imagery to show under them. */
void nadir_palette_from_legend(NadirPalette *palette, const NadirLegend *legend,
                               gboolean over_imagery);

/* Red, green and blue bytes, with 0 for no data. `imagery` has one band or three, and `classes` is
 * a class map. One of the two may be NULL. */
const NadirImage *nadir_picture_new(NadirArena *arena, const NadirImage *imagery,
                                    const NadirStretch *stretch, const NadirImage *classes,
                                    double opacity);
