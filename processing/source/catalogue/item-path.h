/* Paths that name STAC items, and the scenes that they open as:
 *
 *     FILE.json, URL          all items of a document
 *     FILE.json:ID, URL#ID    one of them, by its percent-encoded ID
 *
 * A URL is taken for a document if it ends in .json or .geojson, or has /items or /search in it.
 * Opening waits for the network, and heeds the thread's g_cancellable_get_current(). */
#pragma once

#include "source/catalogue/item-list.h"
#include "source/formats/scene.h"

/* It looks into a file, and makes no request. */
gboolean nadir_is_item_path(const char *path);

/* The ID in a path that names one item, still percent-encoded. Otherwise NULL. */
const char *nadir_item_path_id(const char *path);

/* The document that a path names, with all of its items. */
NadirItemList *nadir_item_path_load(const char *path, GError **error);
/* The paths of the single items that a path names, the earliest first. */
GPtrArray *nadir_item_path_expand(const char *path, GError **error);

/* A scene for each item that the paths, up to a NULL, name. All headers are fetched at once. */
GPtrArray *nadir_item_scenes_open(const char *const *paths, GCancellable *cancellable,
                                  GError **error);

/* One item, or the tiles of a DEM, as one scene. Without `takes_area` it is not cut to the area of
 * the search, as suits a raster that is aligned to another. */
NadirScene *nadir_item_scene_open(const char *path, gboolean takes_area, GError **error);
