/* Opens whatever users point at as a scene. A word of @ and a name stands for a layer. */
#pragma once

#include "source/formats/scene.h"

/* Takes paths up to a NULL: a folder, a bundle, a product's metadata or some of its bands, a STAC
 * item, or any rasters on one grid, which are stacked and may be URLs. Reads headers and at most a
 * few blocks, but unpacks a bundle, which takes seconds. */
NadirScene *nadir_scene_open(const char *const *paths, GError **error);
NadirScene *nadir_scene_open_cancellable(const char *const *paths, GCancellable *cancellable,
                                         GError **error);

/* As nadir_scene_open, but also takes metadata without its bands. The signals of that scene have no
 * nodes, so it can only be described. */
NadirScene *nadir_scene_describe(const char *const *paths, GError **error);

/* Opens one raster by itself, even if it is a band of a product. */
NadirScene *nadir_scene_open_file(const char *path, GError **error);

/* As nadir_scene_open_file, but also takes a whole product by its folder, bundle or metadata. */
NadirScene *nadir_scene_open_port(const char *path, GError **error);

/* For a scene that was opened in a mounted archive: to users, the archive is its one file. */
void nadir_scene_set_bundle(NadirScene *scene, const char *address);
