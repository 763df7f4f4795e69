/* Finds the scenes among the files and subfolders of a folder, by their names alone. A scene whose
 * files lie among others has the location FOLDER:KEY; scene-key.h says what a key is. */
#pragma once

#include "base/arena.h"

/* The locations of whatever in a folder may be a scene, in the order of their names. */
GPtrArray *nadir_folder_list_scenes(const char *folder);

/* The locations of the products whose files lie loose in a folder. Empty unless there are several.
 */
GPtrArray *nadir_folder_list_products(const char *folder);
/* Whether there are several. */
gboolean nadir_folder_holds_products(const char *folder);

/* Files of one folder that have one key, or a path that stands alone. */
typedef struct {
    const char *key; /* or NULL */
    GPtrArray *paths;
    gboolean has_bands; /* else its files merely share a scene's identifier */
} NadirPathGroup;

/* A list of groups in the order of their first paths. It lives in the arena. */
GPtrArray *nadir_paths_group(NadirArena *arena, const GPtrArray *paths);

/* Whether it is several files that make one scene. */
gboolean nadir_path_group_is_scene(const NadirPathGroup *group);
/* Whether it has all files of that scene, as when users name them with a wildcard. */
gboolean nadir_path_group_is_complete(const NadirPathGroup *group);
char *nadir_path_group_location(const NadirPathGroup *group);
