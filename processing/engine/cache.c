#include "engine/cache.h"

enum {
    RETENTIONS = 12
};

typedef struct {
    guint64 key;
    GBytes *value; /* NULL while claimed */
    size_t cost;
    int retention;
    guint64 expiry;
    GList link;
} Entry;

struct NadirCache {
    size_t budget;
    GMutex lock;
    GCond settled;
    int waiting; /* threads; a broadcast is a system call even if there are none */
    GHashTable *entries;
    GQueue by_use[RETENTIONS]; /* settled entries, the latest first */
    guint64 clock;             /* the expiry of the last entry to go, as in Young's GreedyDual */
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

static void renew(NadirCache *cache, Entry *entry)
{
    entry->expiry = cache->clock + ((guint64)1 << 2 * entry->retention);
    g_queue_push_head_link(&cache->by_use[entry->retention], &entry->link);
}

GBytes *nadir_cache_get_or_claim(NadirCache *cache, guint64 key)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cache->lock);
    Entry *entry;
    while ((entry = g_hash_table_lookup(cache->entries, &key)) != NULL && entry->value == NULL) {
        cache->waiting++;
        g_cond_wait(&cache->settled, &cache->lock);
        cache->waiting--;
    }

    if (entry == NULL) {
        claim(cache, key);
        return NULL;
    }
    g_queue_unlink(&cache->by_use[entry->retention], &entry->link);
    renew(cache, entry);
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

static Entry *find_next_to_expire(NadirCache *cache)
{
    Entry *next = NULL;
    for (int i = 0; i < RETENTIONS; i++) {
        Entry *oldest = g_queue_peek_tail(&cache->by_use[i]);
        if (oldest != NULL && (next == NULL || oldest->expiry < next->expiry))
            next = oldest;
    }
    return next;
}

static void evict_down_to(NadirCache *cache, size_t bytes)
{
    for (Entry *entry; cache->bytes > bytes && (entry = find_next_to_expire(cache)) != NULL;) {
        g_queue_unlink(&cache->by_use[entry->retention], &entry->link);
        cache->clock = entry->expiry;
        cache->bytes -= entry->cost;
        g_hash_table_remove(cache->entries, &entry->key);
    }
}

void nadir_cache_settle(NadirCache *cache, guint64 key, GBytes *value, size_t cost)
{
    nadir_cache_settle_retained(cache, key, value, cost, 0);
}

void nadir_cache_settle_retained(NadirCache *cache, guint64 key, GBytes *value, size_t cost,
                                 int retention)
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
        entry->retention = MIN(retention, RETENTIONS - 1);
        cache->bytes += entry->cost;
        renew(cache, entry);
    }
    if (cache->waiting > 0)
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
