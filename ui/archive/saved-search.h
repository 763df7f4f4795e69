/* The files in which the window keeps the results of searches, so that projects can name them. They
 * are in nadir/searches under the user's data folder. Call these on a worker. */
#pragma once

#include "source/catalogue/item-list.h"

/* A search that the user has made is consent to the hosts of its rasters and thumbnails. */
void nadir_search_allow_results(const NadirItemList *list);

/* Saves some of the items, at least one, and gives the file's path. A file is named after its
 * content, so it never changes under a project. */
char *nadir_search_save(const NadirItemList *list, const GPtrArray *chosen, GError **error);
