/* What has been fetched, in nadir/remote under the user's cache folder. Any number of threads and
 * processes share it. It only saves time: an entry may vanish at any moment, one that is damaged
 * counts as absent, and a full disk is no error. The entries that were used longest ago go when the
 * size passes NADIR_CACHE_MIB.
 *
 * An entry has a key, which is any text and is stored only as a hash, and a name that suits a file.
 */
#pragma once

#include <glib.h>

/* Gives whether it has been stored. */
gboolean nadir_disk_cache_put(const char *key, const char *name, const void *bytes, size_t size);
GBytes *nadir_disk_cache_get(const char *key, const char *name);
/* The names under a key, in any order. */
GPtrArray *nadir_disk_cache_list(const char *key);
