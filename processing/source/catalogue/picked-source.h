/* The nearest pixels of a file's band on another grid, with the file's overviews. */
#pragma once

#include "raster/operations/pyramid.h"

typedef struct {
    const NadirNode *node;
    NadirPicking picking; /* from the other grid to the node's */
} NadirPickedSource;

/* For a grid whose pixels are so many times as large, from the coarsest overview that is fine
 * enough. */
NadirPickedSource nadir_picked_source_reduce(NadirPickedSource source, double factor_x,
                                             double factor_y);

/* For the `read` of a node that stands for others, which read and have one output of its encoding.
 * Pixels of the plane that fall outside the source are left as they are. */
gboolean nadir_picked_source_read(NadirPickedSource source, const NadirPlane *plane,
                                  GError **error);
void nadir_picked_source_list_ranges(NadirPickedSource source, NadirRect area, GArray *ranges);

/* As nadir_image_align with the nearest pixels. Where that only picks, previews still come from
 * the overviews. The image has no side bands. */
const NadirImage *nadir_image_place(NadirArena *arena, const NadirImage *image,
                                    const NadirGrid *grid, GError **error);
