/* Which files of a folder belong to one scene, by their names alone. They share a key: the scene's
 * identifier, or else their name with a * in place of the band, as in 2020-06-15_*. */
#pragma once

#include "base/arena.h"

/* NULL for a file that stands alone. */
const char *nadir_scene_key(NadirArena *arena, const char *path);
gboolean nadir_scene_key_matches(const char *key, const char *path);
/* Whether a key is the identifier of a product's scene. */
gboolean nadir_scene_key_is_id(const char *key);

/* The part of a file's name that tells its band, such as B04, SR_B4 or red. NULL if it has none. */
const char *nadir_band_in_name(NadirArena *arena, const char *path);
