/* A thread-safe cache under a byte budget, which drops what was used longest ago. A missing entry
 * is claimed by one thread, so nothing is computed twice at once. */
#pragma once

#include <glib.h>

typedef struct NadirCache NadirCache;

NadirCache *nadir_cache_new(size_t budget);
void nadir_cache_free(NadirCache *cache);

/* A new reference to the entry, after waiting for a thread that has claimed it. NULL means that the
 * caller now holds the claim, and must settle it. */
GBytes *nadir_cache_get_or_claim(NadirCache *cache, guint64 key);

/* Claims the entry if it is neither there nor claimed. Never waits. */
gboolean nadir_cache_try_claim(NadirCache *cache, guint64 key);

/* Stores a reference to `value` as `cost` bytes, or gives the claim up if it is NULL. */
void nadir_cache_settle(NadirCache *cache, guint64 key, GBytes *value, size_t cost);
/* The same for an entry that lasts, unused, 4^retention times as long as others. */
void nadir_cache_settle_retained(NadirCache *cache, guint64 key, GBytes *value, size_t cost,
                                 int retention);

void nadir_cache_empty(NadirCache *cache);
size_t nadir_cache_bytes(NadirCache *cache);
