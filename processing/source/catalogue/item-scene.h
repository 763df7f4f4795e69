/* An item as a scene, in stages, so that the requests of many items can overlap. */
#pragma once

#include "source/catalogue/asset-file.h"
#include "source/catalogue/item-list.h"

typedef struct {
    NadirScene *scene;
    const NadirItem *item;
    NadirItemProduct *product;
    NadirAssetFile **files; /* one for each part */
} NadirItemOpening;

/* Makes no request. The opening lives in the scene's arena, and the item must last as long. */
NadirItemOpening *nadir_item_opening_new(NadirScene *scene, const NadirItem *item, GError **error);

/* Adds the NadirRemoteFiles whose headers the next stage will need. */
void nadir_item_opening_list_headers(const NadirItemOpening *opening, GPtrArray *files);

/* Gives the item's stored numbers. With a list that has an area they cover the box around that, on
 * the item's own pixels, unless it is many times the size of the scene. */
const NadirImage *nadir_item_opening_assemble(const NadirItemOpening *opening,
                                              const NadirItemList *list, GError **error);
