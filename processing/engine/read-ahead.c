#include "engine/read-ahead.h"

#include "engine/analysis.h"

/* With 60 ms of latency, 32 requests of 1 MiB carry over 500 MiB a second. */
enum {
    MAX_MERGED_BYTES = 1 << 20,
    MAX_GAP_BYTES = 16 << 10, /* between ranges that are fetched as one */
    MAX_FETCHED_BYTES = 32 << 20,
    MAX_PLANNED_BYTES = 2 * MAX_FETCHED_BYTES,
    MAX_PLANNED_TILES = 1024,
    MAX_WIDENED_BYTES = 160 << 20, /* fetched from servers, where a tile reads many files */
    MAX_COUNTED_BYTES = 1 << 30,   /* beyond the plan, for the estimate of what is to come */
    WIDENING = 16,                 /* times the bytes of one tile */
};

/* Merged ranges, which one request fetches. */
typedef struct {
    const NadirByteSource *source;
    NadirByteRange range;
    guint order;             /* of its first use, within its batch */
    int users;               /* blocks that have yet to be read from it */
    NadirIoRequest *request; /* NULL until it is started */
    GList link;              /* in `waiting` or in `started` */
} Fetch;

/* A block of a source that the pass will read. */
typedef struct {
    guint64 key;
    GPtrArray *fetches;
} Block;

/* A range that a block needs, before merging. */
typedef struct {
    const NadirByteSource *source;
    NadirByteRange range;
    guint order;
    Block *block;
} Need;

typedef struct {
    int parts_done;
    GArray *block_keys; /* of the blocks that it is the first to need, or NULL */
} Tile;

struct NadirReadAhead {
    NadirRun *run;
    const NadirSchedule *schedule;
    const NadirSweep *sweep;

    GMutex lock; /* of the rest */
    Tile *tiles;
    int next_tile;      /* the first that has not been planned */
    GHashTable *traced; /* the keys of the kept blocks, of any node, that planning has met */
    GHashTable *blocks; /* by key: those that no thread has begun to read */
    GQueue waiting, started;
    size_t planned_bytes; /* of both queues */
    size_t started_bytes;
    size_t max_fetched_bytes, max_planned_bytes;
    int counted_tiles;      /* the first ones, whose bytes are known and not extrapolated */
    gint64 unplanned_bytes; /* that the tiles from `next_tile` on will need from servers */
    gint64 announced_bytes; /* its share of nadir_io_count_pending_bytes */
};

/* The tracing of several tiles, whose ranges are then merged. */
typedef struct {
    NadirReadAhead *ahead;
    GArray *needs;      /* NULL if the bytes are only counted */
    GHashTable *traced; /* takes the keys of the blocks that it meets */
    size_t bytes, remote_bytes;
} Batch;

static void free_block(gpointer data)
{
    Block *block = data;
    g_ptr_array_unref(block->fetches);
    g_free(block);
}

static gboolean has_slow_source(const NadirSweep *sweep)
{
    for (int i = 0; i < sweep->signal_count; i++)
        if (sweep->signals[i].node->has_slow_source)
            return TRUE;
    return FALSE;
}

/* The source to fetch from, or NULL while its file has not been opened. */
static const NadirByteSource *find_source(const NadirNode *node)
{
    const NadirByteSource *source = node->slow_source;
    return source->find_opened != NULL ? source->find_opened(source) : source;
}

/* Planning needs the headers, so all that are missing are fetched at once. After a failure the rest
 * are left, since the pass will meet it too. */
static void open_deferred_sources(const NadirRun *run, const NadirSweep *sweep)
{
    g_autoptr(GPtrArray) nodes = nadir_signals_list_nodes(sweep->signals, sweep->signal_count);
    g_autoptr(GPtrArray) requests =
        g_ptr_array_new_with_free_func((GDestroyNotify)nadir_io_request_free);
    for (guint i = 0; i < nodes->len; i++) {
        const NadirNode *node = nodes->pdata[i];
        if (node->operation->read != NULL && node->has_slow_source && find_source(node) == NULL)
            g_ptr_array_add(requests,
                            nadir_io_request_start(node->slow_source, (NadirByteRange){0}));
    }
    for (guint i = 0; i < requests->len; i++)
        if (!nadir_io_request_wait(requests->pdata[i], run->cancellable, NULL) ||
            !nadir_io_request_has_succeeded(requests->pdata[i]))
            break;
    for (guint i = requests->len; i-- > 0;)
        nadir_io_request_cancel(requests->pdata[i]);
}

static GHashTable *new_key_set(void)
{
    return g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
}

NadirReadAhead *nadir_read_ahead_new(NadirRun *run, const NadirSchedule *schedule,
                                     const NadirSweep *sweep, int first_tile)
{
    if (!has_slow_source(sweep))
        return NULL;
    open_deferred_sources(run, sweep);
    NadirReadAhead *ahead = g_new(NadirReadAhead, 1);
    *ahead = (NadirReadAhead){
        .run = run,
        .schedule = schedule,
        .sweep = sweep,
        .tiles = g_new0(Tile, sweep->tile_count),
        .max_fetched_bytes = MAX_FETCHED_BYTES,
        .max_planned_bytes = MAX_PLANNED_BYTES,
        .next_tile = first_tile,
        .traced = new_key_set(),
        .blocks = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, free_block),
    };
    g_mutex_init(&ahead->lock);
    return ahead;
}

static void start_fetch(NadirReadAhead *ahead, Fetch *fetch)
{
    g_queue_unlink(&ahead->waiting, &fetch->link);
    g_queue_push_tail_link(&ahead->started, &fetch->link);
    ahead->started_bytes += fetch->range.size;
    fetch->request = nadir_io_request_start(fetch->source, fetch->range);
}

static void announce_pending_bytes(NadirReadAhead *ahead)
{
    gint64 bytes = (gint64)(ahead->planned_bytes - ahead->started_bytes) + ahead->unplanned_bytes;
    nadir_io_add_pending_bytes(bytes - ahead->announced_bytes);
    ahead->announced_bytes = bytes;
}

static void start_fetches_that_fit(NadirReadAhead *ahead)
{
    while (!g_queue_is_empty(&ahead->waiting)) {
        Fetch *next = g_queue_peek_head(&ahead->waiting);
        if (ahead->started_bytes + next->range.size > ahead->max_fetched_bytes)
            break;
        start_fetch(ahead, next);
    }
    announce_pending_bytes(ahead);
}

static void drop_fetch(NadirReadAhead *ahead, Fetch *fetch)
{
    ahead->planned_bytes -= fetch->range.size;
    if (fetch->request != NULL) {
        ahead->started_bytes -= fetch->range.size;
        g_queue_unlink(&ahead->started, &fetch->link);
        nadir_io_request_free(fetch->request);
    } else {
        g_queue_unlink(&ahead->waiting, &fetch->link);
    }
    g_free(fetch);
}

void nadir_read_ahead_free(NadirReadAhead *ahead)
{
    /* All are cancelled before any is waited for, so that they wind down together. */
    for (GList *link = ahead->started.tail; link != NULL; link = link->prev)
        nadir_io_request_cancel(((Fetch *)link->data)->request);
    while (!g_queue_is_empty(&ahead->started))
        drop_fetch(ahead, g_queue_peek_head(&ahead->started));
    while (!g_queue_is_empty(&ahead->waiting))
        drop_fetch(ahead, g_queue_peek_head(&ahead->waiting));

    for (int i = 0; i < ahead->next_tile; i++)
        g_clear_pointer(&ahead->tiles[i].block_keys, g_array_unref);
    g_free(ahead->tiles);
    nadir_io_add_pending_bytes(-ahead->announced_bytes);
    g_hash_table_unref(ahead->blocks);
    g_hash_table_unref(ahead->traced);
    g_mutex_clear(&ahead->lock);
    g_free(ahead);
}

static Block *plan_block(NadirReadAhead *ahead, guint64 key)
{
    Block *block = g_new(Block, 1);
    *block = (Block){.key = key, .fetches = g_ptr_array_new()};
    g_hash_table_insert(ahead->blocks, &block->key, block);

    Tile *tile = &ahead->tiles[ahead->next_tile];
    if (tile->block_keys == NULL)
        tile->block_keys = g_array_new(FALSE, FALSE, sizeof key);
    g_array_append_val(tile->block_keys, key);
    return block;
}

static void add_block(Batch *batch, const NadirNode *node, NadirRect area, guint64 key)
{
    Block *block = batch->needs != NULL ? plan_block(batch->ahead, key) : NULL;
    const NadirByteSource *source = find_source(node);
    if (source == NULL)
        return;
    g_autoptr(GArray) ranges = g_array_new(FALSE, FALSE, sizeof(NadirByteRange));
    node->operation->list_ranges(node, area, ranges);
    for (guint i = 0; i < ranges->len; i++) {
        NadirByteRange range = g_array_index(ranges, NadirByteRange, i);
        if (range.size == 0 || range.size > MAX_FETCHED_BYTES)
            continue;
        batch->bytes += range.size;
        if (source->is_cached != NULL)
            batch->remote_bytes += range.size;
        if (block == NULL)
            continue;
        Need need = {.source = source, .range = range, .order = batch->needs->len, .block = block};
        g_array_append_val(batch->needs, need);
    }
}

static void trace(Batch *batch, const NadirNode *node, NadirRect area);

static void trace_inputs(Batch *batch, const NadirNode *node, NadirRect area)
{
    const void *analysis = nadir_run_result_of(batch->ahead->run, node->analysis);
    for (int i = 0; i < node->input_count; i++)
        trace(batch, node->inputs[i].node, nadir_node_input_area(node, analysis, i, area));
}

/* Follows the way that evaluate.c will take to compute an area of a node. */
static void trace(Batch *batch, const NadirNode *node, NadirRect area)
{
    NadirReadAhead *ahead = batch->ahead;
    if (!node->has_slow_source || nadir_rect_is_empty(area) ||
        g_cancellable_is_cancelled(ahead->run->cancellable))
        return;
    const NadirSlot *slot = nadir_schedule_find(ahead->schedule, node);
    if (slot->store == NADIR_STORE_NOWHERE) {
        trace_inputs(batch, slot->node, area);
        return;
    }

    const NadirBackend *cpu = ahead->run->engine->cpu;
    NadirCache *cache = nadir_slot_cache(slot, cpu);
    NadirBlocks blocks = nadir_slot_find_blocks(slot, area);
    for (int i = 0; i < blocks.count; i++) {
        NadirRect block = nadir_blocks_at(&blocks, i);
        guint64 key = nadir_slot_block_key(slot, block);
        if (g_hash_table_contains(ahead->traced, &key) ||
            g_hash_table_contains(batch->traced, &key) || nadir_cache_contains(cache, key) ||
            nadir_cache_contains(cpu->decoded, key))
            continue;
        g_hash_table_add(batch->traced, g_memdup2(&key, sizeof key));
        if (slot->node->operation->read != NULL)
            add_block(batch, slot->node, block, key);
        else
            trace_inputs(batch, slot->node, block);
    }
}

/* A fetch holds the neighbours of a tile too, and is kept until they have been read. If the fetches
 * of one tile do not fit the bound, threads start the rest one by one, each for a round trip. */
static void widen_bounds(NadirReadAhead *ahead, size_t tile_bytes)
{
    size_t wanted = MIN(WIDENING * tile_bytes, MAX_WIDENED_BYTES);
    ahead->max_fetched_bytes = MAX(ahead->max_fetched_bytes, wanted);
    ahead->max_planned_bytes = MAX(ahead->max_planned_bytes, wanted / 5 * 4);
}

static void trace_tile(Batch *batch, int tile)
{
    const NadirSweep *sweep = batch->ahead->sweep;
    for (int i = 0; i < sweep->signal_count; i++)
        trace(batch, sweep->signals[i].node, nadir_sweep_area_of(sweep, i, sweep->tiles[tile]));
}

static void trace_next_tile(Batch *batch)
{
    NadirReadAhead *ahead = batch->ahead;
    const size_t bytes_before = batch->remote_bytes;
    trace_tile(batch, ahead->next_tile);
    widen_bounds(ahead, batch->remote_bytes - bytes_before);
    ahead->next_tile++;
}

/* The first tiles pay for blocks that later ones share, so they are a poor guide to the rest. Many
 * more are traced without being planned, and only what lies beyond those is extrapolated. */
static void estimate_unplanned_bytes(NadirReadAhead *ahead, size_t newly_planned)
{
    const int first = ahead->next_tile;
    const int tile_count = ahead->sweep->tile_count;
    ahead->unplanned_bytes = MAX(ahead->unplanned_bytes - (gint64)newly_planned, 0);
    if (first == tile_count) {
        ahead->unplanned_bytes = 0;
        return;
    }
    if (first < ahead->counted_tiles || newly_planned == 0)
        return;
    g_autoptr(GHashTable) traced = new_key_set();
    Batch batch = {.ahead = ahead, .traced = traced};
    int end = first;
    while (end < MIN(first + MAX_PLANNED_TILES, tile_count) && batch.bytes < MAX_COUNTED_BYTES)
        trace_tile(&batch, end++);
    ahead->counted_tiles = end;
    ahead->unplanned_bytes = (gint64)batch.remote_bytes * (tile_count - first) / (end - first);
}

static int compare_positions(gconstpointer a, gconstpointer b)
{
    const Need *first = a;
    const Need *second = b;
    if (first->source != second->source)
        return (guintptr)first->source < (guintptr)second->source ? -1 : 1;
    if (first->range.offset != second->range.offset)
        return first->range.offset < second->range.offset ? -1 : 1;
    return 0;
}

static int compare_orders(gconstpointer a, gconstpointer b)
{
    const Fetch *first = *(Fetch *const *)a;
    const Fetch *second = *(Fetch *const *)b;
    return first->order < second->order ? -1 : first->order > second->order;
}

/* Ranges merge differently from run to run, and one that is run again must make no request. */
static gboolean would_fetch_only_gap(const Fetch *fetch, const Need *need)
{
    const NadirByteSource *source = need->source;
    gint64 end = fetch->range.offset + (gint64)fetch->range.size;
    if (source->is_cached == NULL || need->range.offset <= end)
        return FALSE;
    NadirByteRange gap = {.offset = end, .size = need->range.offset - end};
    return source->is_cached(source, need->range) && !source->is_cached(source, gap);
}

/* Grows the fetch to hold a range that does not begin before it, if that is worth it. */
static gboolean try_to_merge(Fetch *fetch, const Need *need)
{
    gint64 start = need->range.offset - fetch->range.offset;
    if (need->source != fetch->source || start > (gint64)fetch->range.size + MAX_GAP_BYTES)
        return FALSE;
    size_t merged_size = MAX(fetch->range.size, start + need->range.size);
    if (merged_size > MAX(MAX_MERGED_BYTES, fetch->range.size) || would_fetch_only_gap(fetch, need))
        return FALSE;
    fetch->range.size = merged_size;
    fetch->order = MIN(fetch->order, need->order);
    return TRUE;
}

static void queue_fetches(NadirReadAhead *ahead, GArray *needs)
{
    g_array_sort(needs, compare_positions);
    g_autoptr(GPtrArray) fetches = g_ptr_array_new();
    Fetch *fetch = NULL;
    for (guint i = 0; i < needs->len; i++) {
        const Need *need = &g_array_index(needs, Need, i);
        if (fetch == NULL || !try_to_merge(fetch, need)) {
            fetch = g_new(Fetch, 1);
            *fetch = (Fetch){.source = need->source,
                             .range = need->range,
                             .order = need->order,
                             .link.data = fetch};
            g_ptr_array_add(fetches, fetch);
        }
        GPtrArray *of_block = need->block->fetches;
        if (of_block->len == 0 || of_block->pdata[of_block->len - 1] != fetch) {
            g_ptr_array_add(of_block, fetch);
            fetch->users++;
        }
    }

    g_ptr_array_sort(fetches, compare_orders);
    for (guint i = 0; i < fetches->len; i++) {
        fetch = fetches->pdata[i];
        g_queue_push_tail_link(&ahead->waiting, &fetch->link);
        ahead->planned_bytes += fetch->range.size;
    }
}

/* The plan is filled up only when half of it is used, since ranges merge only within a batch. */
void nadir_read_ahead_begin_part(NadirReadAhead *ahead, int tile)
{
    if (ahead == NULL)
        return;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&ahead->lock);
    gboolean has_enough = ahead->planned_bytes > ahead->max_planned_bytes / 2 ||
                          ahead->next_tile > tile + MAX_PLANNED_TILES / 2;
    if (ahead->next_tile > tile && has_enough)
        return;

    g_autoptr(GArray) needs = g_array_new(FALSE, FALSE, sizeof(Need));
    Batch batch = {.ahead = ahead, .needs = needs, .traced = ahead->traced};
    while (ahead->next_tile <= tile)
        trace_next_tile(&batch);
    int end = MIN(tile + MAX_PLANNED_TILES, ahead->sweep->tile_count);
    while (ahead->next_tile < end && ahead->planned_bytes + batch.bytes < ahead->max_planned_bytes)
        trace_next_tile(&batch);
    queue_fetches(ahead, needs);
    start_fetches_that_fit(ahead);
    estimate_unplanned_bytes(ahead, batch.remote_bytes);
    announce_pending_bytes(ahead);
}

/* NULL if the block was not planned, or has been taken. */
static Block *take_block(NadirReadAhead *ahead, guint64 key)
{
    gpointer block = NULL;
    g_hash_table_steal_extended(ahead->blocks, &key, NULL, &block);
    return block;
}

static void release_block(NadirReadAhead *ahead, Block *block)
{
    for (guint i = 0; i < block->fetches->len; i++) {
        Fetch *fetch = block->fetches->pdata[i];
        fetch->users--;
        if (fetch->users == 0)
            drop_fetch(ahead, fetch);
    }
    free_block(block);
}

/* A block is left over if another run has read it meanwhile. */
void nadir_read_ahead_end_part(NadirReadAhead *ahead, int tile)
{
    if (ahead == NULL)
        return;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&ahead->lock);
    Tile *ended = &ahead->tiles[tile];
    ended->parts_done++;
    if (ended->parts_done < nadir_sweep_count_parts(ahead->sweep) || ended->block_keys == NULL)
        return;
    for (guint i = 0; i < ended->block_keys->len; i++) {
        Block *left_over = take_block(ahead, g_array_index(ended->block_keys, guint64, i));
        if (left_over != NULL)
            release_block(ahead, left_over);
    }
    g_clear_pointer(&ended->block_keys, g_array_unref);
    start_fetches_that_fit(ahead);
}

static gboolean read_cancellably(const NadirRun *run, const NadirNode *node,
                                 const NadirPlane *outputs, GError **error)
{
    if (run->cancellable == NULL)
        return node->operation->read(node, outputs, error);
    g_cancellable_push_current(run->cancellable);
    gboolean is_read = node->operation->read(node, outputs, error);
    g_cancellable_pop_current(run->cancellable);
    return is_read;
}

/* A block that a thread waits for is fetched even if that exceeds the bound on bytes. */
static Block *claim_block(NadirReadAhead *ahead, guint64 key, GPtrArray *requests)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&ahead->lock);
    Block *block = take_block(ahead, key);
    for (guint i = 0; block != NULL && i < block->fetches->len; i++) {
        Fetch *fetch = block->fetches->pdata[i];
        if (fetch->request == NULL)
            start_fetch(ahead, fetch);
        g_ptr_array_add(requests, fetch->request);
    }
    return block;
}

gboolean nadir_read_ahead_read(NadirReadAhead *ahead, const NadirRun *run, const NadirSlot *source,
                               const NadirPlane *outputs, GError **error)
{
    if (ahead == NULL)
        return read_cancellably(run, source->node, outputs, error);
    g_autoptr(GPtrArray) requests = g_ptr_array_new();
    Block *block = claim_block(ahead, nadir_slot_block_key(source, outputs->area), requests);
    if (block == NULL)
        return read_cancellably(run, source->node, outputs, error);

    gboolean done = TRUE;
    for (guint i = 0; done && i < requests->len; i++)
        done = nadir_io_request_wait(requests->pdata[i], run->cancellable, error);
    if (done) {
        nadir_io_set_prefetched(requests);
        done = read_cancellably(run, source->node, outputs, error);
        nadir_io_set_prefetched(NULL);
    }

    /* A failure ends the pass, whose requests are then cancelled together. */
    if (!done) {
        free_block(block);
        return FALSE;
    }
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&ahead->lock);
    release_block(ahead, block);
    start_fetches_that_fit(ahead);
    return TRUE;
}
