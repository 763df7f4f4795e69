#include "engine/cache.h"

#include <math.h>

/* The entries of a tier cost twice as much as those of the one before, and last twice as long. */
enum {
    TIERS = 20
};

static const double lowest_cost_per_byte = 0.25;

typedef struct {
    guint64 key;
    GBytes *value; /* NULL while claimed */
    size_t bytes;
    int tier;
    gboolean is_transient;
    guint64 owner, expiry;
    GList link;
} Entry;

struct NadirCache {
    size_t budget;
    GMutex lock;
    GCond completed;
    int waiting; /* threads; a broadcast is a system call even if there are none */
    GHashTable *entries;
    GQueue by_use[TIERS]; /* completed entries, the latest first */
    guint64 clock;        /* the expiry of the last entry to go, as in Young's GreedyDual */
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
    g_cond_init(&cache->completed);
    cache->entries = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, free_entry);
    return cache;
}

void nadir_cache_free(NadirCache *cache)
{
    g_hash_table_unref(cache->entries);
    g_cond_clear(&cache->completed);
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
    entry->expiry = cache->clock + ((guint64)1 << entry->tier);
    g_queue_push_head_link(&cache->by_use[entry->tier], &entry->link);
}

static GBytes *use(NadirCache *cache, Entry *entry)
{
    g_queue_unlink(&cache->by_use[entry->tier], &entry->link);
    renew(cache, entry);
    return g_bytes_ref(entry->value);
}

static Entry *wait_locked(NadirCache *cache, guint64 key, GCancellable *cancellable)
{
    Entry *entry = g_hash_table_lookup(cache->entries, &key);
    while (entry != NULL && entry->value == NULL && !g_cancellable_is_cancelled(cancellable)) {
        cache->waiting++;
        g_cond_wait(&cache->completed, &cache->lock);
        cache->waiting--;
        entry = g_hash_table_lookup(cache->entries, &key);
    }
    return entry;
}

static void wake_waiting(GCancellable *cancellable, NadirCache *cache)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cache->lock);
    g_cond_broadcast(&cache->completed);
}

gboolean nadir_cache_wait(NadirCache *cache, guint64 key, GCancellable *cancellable, GError **error)
{
    gulong handler = 0;
    if (cancellable != NULL)
        handler = g_cancellable_connect(cancellable, G_CALLBACK(wake_waiting), cache, NULL);
    g_mutex_lock(&cache->lock);
    wait_locked(cache, key, cancellable);
    g_mutex_unlock(&cache->lock);
    g_cancellable_disconnect(cancellable, handler);
    return !g_cancellable_set_error_if_cancelled(cancellable, error);
}

GBytes *nadir_cache_get_or_claim(NadirCache *cache, guint64 key)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cache->lock);
    Entry *entry = wait_locked(cache, key, NULL);
    if (entry == NULL) {
        claim(cache, key);
        return NULL;
    }
    return use(cache, entry);
}

GBytes *nadir_cache_peek(NadirCache *cache, guint64 key)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cache->lock);
    Entry *entry = g_hash_table_lookup(cache->entries, &key);
    return entry != NULL && entry->value != NULL ? use(cache, entry) : NULL;
}

gboolean nadir_cache_contains(NadirCache *cache, guint64 key)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cache->lock);
    return g_hash_table_contains(cache->entries, &key);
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
    for (int i = 0; i < TIERS; i++) {
        Entry *oldest = g_queue_peek_tail(&cache->by_use[i]);
        if (oldest != NULL && (next == NULL || oldest->expiry < next->expiry))
            next = oldest;
    }
    return next;
}

static void drop(NadirCache *cache, Entry *entry)
{
    g_queue_unlink(&cache->by_use[entry->tier], &entry->link);
    cache->bytes -= entry->bytes;
    g_hash_table_remove(cache->entries, &entry->key);
}

static void evict_down_to(NadirCache *cache, size_t bytes)
{
    while (cache->bytes > bytes) {
        Entry *entry = find_next_to_expire(cache);
        if (entry == NULL)
            return;
        cache->clock = entry->expiry;
        drop(cache, entry);
    }
}

void nadir_cache_complete(NadirCache *cache, guint64 key, GBytes *value, NadirCacheEntryInfo info)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cache->lock);
    if (value == NULL) {
        g_hash_table_remove(cache->entries, &key);
    } else {
        /* An entry beyond the budget stays alone: whoever waits for it needs it all the same. */
        evict_down_to(cache, cache->budget - MIN(info.bytes, cache->budget));
        Entry *entry = g_hash_table_lookup(cache->entries, &key);
        entry->value = g_bytes_ref(value);
        entry->bytes = MAX(info.bytes, 1);
        entry->tier = MIN(ilogb(fmax(info.cost_per_byte / lowest_cost_per_byte, 1)), TIERS - 1);
        entry->owner = info.owner;
        entry->is_transient = info.is_transient;
        cache->bytes += entry->bytes;
        renew(cache, entry);
    }
    if (cache->waiting > 0)
        g_cond_broadcast(&cache->completed);
}

/* The clock stands still while there is room, so age is the place in the queue. */
void nadir_cache_retire(NadirCache *cache, GHashTable *owners, size_t spare_bytes)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cache->lock);
    size_t spared = 0;
    for (int tier = TIERS - 1; tier >= 0; tier--) {
        /* No tier takes more than half of what is left, or the most expensive would stay for ever.
         */
        size_t limit = spared + (spare_bytes - spared) / 2;
        GList *link = cache->by_use[tier].head;
        while (link != NULL) {
            Entry *entry = link->data;
            link = link->next;
            if (entry->owner == 0 || g_hash_table_contains(owners, &entry->owner))
                continue;
            if (!entry->is_transient && spared + entry->bytes <= limit)
                spared += entry->bytes;
            else
                drop(cache, entry);
        }
    }
}

void nadir_cache_expire(NadirCache *cache, guint64 key)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cache->lock);
    Entry *entry = g_hash_table_lookup(cache->entries, &key);
    if (entry == NULL || entry->value == NULL)
        return;
    entry->expiry = cache->clock;
    g_queue_unlink(&cache->by_use[entry->tier], &entry->link);
    g_queue_push_tail_link(&cache->by_use[entry->tier], &entry->link);
}

gboolean nadir_cache_make_room(NadirCache *cache, size_t bytes)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cache->lock);
    size_t before = cache->bytes;
    evict_down_to(cache, before - MIN(bytes, before));
    return before > 0;
}

void nadir_cache_empty(NadirCache *cache)
{
    nadir_cache_make_room(cache, G_MAXSIZE);
}

void nadir_cache_raise_budget(NadirCache *cache, size_t budget)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cache->lock);
    cache->budget = MAX(cache->budget, budget);
}

size_t nadir_cache_bytes(NadirCache *cache)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cache->lock);
    return cache->bytes;
}
