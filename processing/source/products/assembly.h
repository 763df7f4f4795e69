/* Joins rasters into a scene's image. */
#pragma once

#include "source/formats/scene.h"
#include "source/products/request.h"

/* The whole of a product whose files have been found, under its own names and in its own order.
 * Without any file, the image is what it would hold, and its signals have no nodes. */
gboolean nadir_assemble_product(NadirScene *scene, NadirProduct *product, GError **error);

/* Rasters as they are, one after the other. Each is described by its own product, if it has one. */
gboolean nadir_assemble_stack(NadirScene *scene, NadirRequest *request, const GPtrArray *locations,
                              GError **error);
