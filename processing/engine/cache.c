#include "engine/cache.h"

typedef struct {
    guint64 key;
    GBytes *value; /* NULL while claimed */
    size_t cost;
    GList link;
} Entry;

struct NadirCache {
    size_t budget;
    GMutex lock;
    GCond settled;
    GHashTable *entries;
    GQueue by_use; /* settled entries, the latest first */
    size_t bytes;
};

static void free_entry(gpointer data)
{
    Entry *entry = data;
    g_bytes_unref(entry->value);
    g_free(entry);
}

NadirCache *nadir_cache_new(size_t budget)
{
    NadirCache *cache = g_new0(NadirCache, 1);
    cache->budget = budget;
    g_mutex_init(&cache->lock);
    g_cond_init(&cache->settled);
    cache->entries = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, free_entry);
    return cache;
}

void nadir_cache_free(NadirCache *cache)
{
    g_hash_table_unref(cache->entries);
    g_cond_clear(&cache->settled);
    g_mutex_clear(&cache->lock);
    g_free(cache);
}

static void claim(NadirCache *cache, guint64 key)
{
    Entry *entry = g_new(Entry, 1);
    *entry = (Entry){.key = key, .link.data = entry};
    g_hash_table_insert(cache->entries, &entry->key, entry);
}

GBytes *nadir_cache_get_or_claim(NadirCache *cache, guint64 key)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cache->lock);
    Entry *entry;
    while ((entry = g_hash_table_lookup(cache->entries, &key)) != NULL && entry->value == NULL)
        g_cond_wait(&cache->settled, &cache->lock);

    if (entry == NULL) {
        claim(cache, key);
        return NULL;
    }
    g_queue_unlink(&cache->by_use, &entry->link);
    g_queue_push_head_link(&cache->by_use, &entry->link);
    return g_bytes_ref(entry->value);
}

gboolean nadir_cache_try_claim(NadirCache *cache, guint64 key)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cache->lock);
    if (g_hash_table_contains(cache->entries, &key))
        return FALSE;
    claim(cache, key);
    return TRUE;
}

static void evict_down_to(NadirCache *cache, size_t bytes)
{
    while (cache->bytes > bytes) {
        Entry *oldest = g_queue_pop_tail_link(&cache->by_use)->data;
        cache->bytes -= oldest->cost;
        g_hash_table_remove(cache->entries, &oldest->key);
    }
}

void nadir_cache_settle(NadirCache *cache, guint64 key, GBytes *value, size_t cost)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cache->lock);
    if (value == NULL) {
        g_hash_table_remove(cache->entries, &key);
    } else {
        /* An entry beyond the budget stays alone: whoever waits for it needs it all the same. */
        evict_down_to(cache, cache->budget - MIN(cost, cache->budget));
        Entry *entry = g_hash_table_lookup(cache->entries, &key);
        entry->value = g_bytes_ref(value);
        entry->cost = MAX(cost, 1);
        cache->bytes += entry->cost;
        g_queue_push_head_link(&cache->by_use, &entry->link);
    }
    g_cond_broadcast(&cache->settled);
}

void nadir_cache_empty(NadirCache *cache)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cache->lock);
    evict_down_to(cache, 0);
}

size_t nadir_cache_bytes(NadirCache *cache)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cache->lock);
    return cache->bytes;
}
