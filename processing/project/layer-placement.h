/* Where a layer is drawn among the pixels of the selected one. It keeps its own pixels if they are
 * only moved and scaled, and is else warped to upright ones of about their size. */
#pragma once

#include "raster/image.h"

typedef struct {
    int width, height; /* 0 if the two grids cannot be related */
    gboolean is_warped;
    NadirPosition corner;
    double scale; /* the side of a pixel */
} NadirLayerPlacement;

NadirLayerPlacement nadir_layer_placement_find(const NadirGrid *selected, const NadirGrid *layer);
NadirRect nadir_layer_placement_bounds(const NadirLayerPlacement *placement);

/* Takes the layer's image at a pyramid level to the pixels that are drawn. */
const NadirImage *nadir_layer_placement_apply(const NadirLayerPlacement *placement,
                                              const NadirGrid *selected, NadirArena *arena,
                                              const NadirImage *image, int level, GError **error);
