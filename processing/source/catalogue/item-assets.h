/* The assets of an item, and where their links lead. Private to the item reader. */
#pragma once

#include "source/catalogue/item.h"

/* Sets the item's assets and its thumbnail. `object` has objects called "assets" and "properties".
 */
gboolean nadir_item_read_assets(NadirArena *arena, JsonNode *object, const char *base,
                                NadirItem *item, GError **error);

/* A short copy that is safe to print. `text` may be NULL. */
const char *nadir_item_copy_name(NadirArena *arena, const char *text);
