/* The colours that readers of a land-cover map expect: water is blue, and forest is green. */
#pragma once

#include "base/arena.h"
#include "raster/band.h"

#define NADIR_UNCOLOURED G_MAXUINT32

/* Gives each class that is NADIR_UNCOLOURED a colour by its name, or else by its code. Only classes
 * of one name get the same. */
void nadir_colour_classes(NadirClass *classes, int count);

/* One for each cluster, with the code from 1. `names` may be NULL, or too few, or empty. */
NadirClass *nadir_colour_clusters(NadirArena *arena, char **names, int count);
