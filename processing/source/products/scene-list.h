/* Sorts folders and lists of files into scenes, for the steps that join several. The lists hold a
 * reference to each of their NadirScenes. */
#pragma once

#include "source/formats/scene.h"

/* Opens a scene for each of the `paths`, up to a NULL, except that the bands of one scene name it
 * only once. */
GPtrArray *nadir_scenes_open_separately(const char *const *paths, GCancellable *cancellable,
                                        GError **error);

/* The dates in a folder or a bundle of several, or NULL. If it also opens as one scene, `whole`,
 * they must be of different dates or products. What cannot be opened is an error, unless there is a
 * list for the `failures`. */
GPtrArray *nadir_scenes_open_folder(const char *folder, const NadirScene *whole,
                                    GPtrArray *failures, GCancellable *cancellable, GError **error);

/* The scenes that `paths` mean to a step that joins several, which may take them as a series. */
GPtrArray *nadir_scenes_open_for_join(const char *const *paths, gboolean is_series,
                                      GCancellable *cancellable, GError **error);

gboolean nadir_scenes_have_several_dates(const GPtrArray *scenes);
