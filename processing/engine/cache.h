/* A thread-safe cache under a byte budget. What costs more to make again, for its size, lasts
 * longer unused. A missing entry is claimed by one thread, so nothing is computed twice at once. */
#pragma once

#include <gio/gio.h>

typedef struct NadirCache NadirCache;

NadirCache *nadir_cache_new(size_t budget);
void nadir_cache_free(NadirCache *cache);

/* A new reference to the entry, after waiting for a thread that has claimed it. NULL means that the
 * caller now holds the claim, and must complete it. */
GBytes *nadir_cache_get_or_claim(NadirCache *cache, guint64 key);

/* Claims the entry if it is neither there nor claimed. Never waits. */
gboolean nadir_cache_try_claim(NadirCache *cache, guint64 key);

/* Waits until no thread claims the entry. It fails only by being cancelled. */
gboolean nadir_cache_wait(NadirCache *cache, guint64 key, GCancellable *cancellable,
                          GError **error);

/* Whether the entry is there or claimed. That does not count as a use of it. */
gboolean nadir_cache_contains(NadirCache *cache, guint64 key);

/* A new reference to the entry, or NULL. Never waits. */
GBytes *nadir_cache_peek(NadirCache *cache, guint64 key);

typedef struct {
    size_t bytes;
    double cost_per_byte;  /* in nanoseconds */
    guint64 owner;         /* for nadir_cache_retire, which leaves entries without one alone */
    gboolean is_transient; /* of no use without its owner, so that retiring never spares it */
} NadirCacheEntryInfo;

/* Stores a reference to `value`, or gives the claim up if it is NULL. */
void nadir_cache_complete(NadirCache *cache, guint64 key, GBytes *value, NadirCacheEntryInfo info);

/* Of the entries whose owner is not in the set `owners`, keeps only the best `spare_bytes`. */
void nadir_cache_retire(NadirCache *cache, GHashTable *owners, size_t spare_bytes);

/* Makes the entry the next to be evicted, unless it is used again before. */
void nadir_cache_expire(NadirCache *cache, guint64 key);

/* Drops entries of at least so many bytes. FALSE if it was empty. */
gboolean nadir_cache_make_room(NadirCache *cache, size_t bytes);
void nadir_cache_empty(NadirCache *cache);

void nadir_cache_raise_budget(NadirCache *cache, size_t budget);
size_t nadir_cache_bytes(NadirCache *cache);
