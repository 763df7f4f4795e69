/* A small map on which the area of a search is shown and drawn. Without the basemap it still has a
 * graticule, and the footprints of layers and results.
 *
 * Signal: "changed" (), when the user has drawn an area. */
#pragma once

#include "source/catalogue/item-list.h"
#include "ui/archive/basemap.h"

G_DECLARE_FINAL_TYPE(NadirLocator, nadir_locator, NADIR, LOCATOR, AdwBin)

NadirLocator *nadir_locator_new(NadirBasemap *basemap);

/* It is invalid while there is none. Setting a valid one brings it into view. */
NadirArea nadir_locator_area(NadirLocator *locator);
void nadir_locator_set_area(NadirLocator *locator, NadirArea area);

void nadir_locator_add_layer(NadirLocator *locator, NadirArea extent);
/* Either may be NULL. `highlighted` is one of the list's items. */
void nadir_locator_show_results(NadirLocator *locator, NadirItemList *list,
                                const NadirItem *highlighted);
