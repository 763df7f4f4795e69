/* Turns map coordinates into latitude and longitude, and back. Making a locator reads PROJ's
 * database, so the window does it on a worker. A locator serves one thread at a time. */
#pragma once

#include "core/grid.h"

typedef struct NadirLocator NadirLocator;

/* NULL if the grid has no usable coordinate system. */
NadirLocator *nadir_locator_new(const NadirGrid *grid);
void nadir_locator_free(NadirLocator *locator);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NadirLocator, nadir_locator_free)

gboolean nadir_locator_find(NadirLocator *locator, const double map[2], double *latitude,
                            double *longitude);
/* The way back. FALSE for a place that the projection cannot show. */
gboolean nadir_locator_to_map(NadirLocator *locator, double latitude, double longitude,
                              double map[2]);
