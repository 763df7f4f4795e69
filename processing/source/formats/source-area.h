/* Reads any rectangle of a source node without the engine, for sources that are made of others. */
#pragma once

#include "engine/node.h"

/* A plane for each of the node's outputs, in its stored type. They live in the arena. NULL if they
 * do not fit in memory. */
const NadirPlane *nadir_source_planes_new(NadirArena *arena, const NadirNode *node, NadirRect area,
                                          GError **error);

/* Fills those pixels of `outputs`, one for each of the node's, that lie on the node. */
gboolean nadir_source_read_area(const NadirNode *node, const NadirPlane *outputs, GError **error);
