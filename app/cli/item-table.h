/* A list of STAC items, as `search` and `info` print it. */
#pragma once

#include "source/catalogue/item-list.h"

/* A line for each, and then their number. */
void nadir_print_items(const NadirItemList *list);
void nadir_print_item_count(const NadirItemList *list);

/* With the hosts that its rasters come from. */
JsonObject *nadir_items_to_json(const NadirItemList *list);
