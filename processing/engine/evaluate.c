#include "engine/evaluate.h"

#include "base/hash.h"
#include "engine/analysis.h"
#include "engine/decoded-copies.h"
#include "engine/upload.h"

/* On a GPU no kernel costs as much as an upload, so there that alone ranks the blocks. */
static const double upload_cost_per_byte = 16;

/* One thread's way through the graph. */
typedef struct {
    const NadirEvaluator *evaluator;
    double nanoseconds; /* what the planes so far would cost without the cache */
    double cached_nanoseconds, cached_bytes; /* of the cached blocks among them */
    GError **error;
} Traversal;

/* The planes of one cache entry. */
typedef struct {
    double cost_per_byte; /* nanoseconds a byte */
    GBytes *spilled;      /* instead of the planes, if they are on disk */
    int count;
    NadirPlane planes[];
} Block;

/* How planes of cached blocks are handed over. */
typedef enum {
    AS_VIEWS, /* of the one block that holds the area, or else as copies */
    AS_TILED_PLANES,
    AS_COPIES,
} Delivery;

static gboolean evaluate_signals(Traversal *traversal, const NadirSignal *signals,
                                 const NadirRect *areas, int count, Delivery delivery,
                                 NadirPlane *planes);

static gboolean on_device(const Traversal *traversal)
{
    return traversal->evaluator->backend->device != NULL;
}

static gboolean is_cancelled(const Traversal *traversal)
{
    return g_cancellable_set_error_if_cancelled(traversal->evaluator->run->cancellable,
                                                traversal->error);
}

static double nanoseconds_since(gint64 microseconds)
{
    return 1e3 * (double)(g_get_monotonic_time() - microseconds);
}

static double count_bytes(const NadirNode *node, NadirRect area)
{
    return (double)area.width * area.height * nadir_sample_size(node->encoding.type);
}

static NadirPlane describe_plane(const NadirNode *node, NadirRect area)
{
    return (NadirPlane){.area = area,
                        .grid_width = node->width,
                        .grid_height = node->height,
                        .encoding = node->encoding};
}

static gboolean allocate_planes(const Traversal *traversal, const NadirNode *node, NadirRect area,
                                NadirPlane *planes, int count)
{
    NadirBackend *backend = traversal->evaluator->backend;
    for (int i = 0; i < count; i++) {
        planes[i] = describe_plane(node, area);
        if (!nadir_backend_allocate_plane(backend, backend->pool, &planes[i], traversal->error))
            return FALSE;
    }
    return TRUE;
}

gboolean nadir_evaluator_run_kernel(const NadirEvaluator *evaluator, const char *kernel, int step,
                                    const NadirTask *task, GError **error)
{
    gint64 start = g_get_monotonic_time();
    gboolean done = nadir_backend_run(evaluator->backend, kernel, task, error);
    int sharers = evaluator->backend->device != NULL ? 1 : evaluator->run->engine->thread_count;
    evaluator->run->step_microseconds[step] +=
        nadir_divide_up((int)MIN(g_get_monotonic_time() - start, G_MAXINT / 2), sharers);
    return done;
}

static gboolean compute_piece(Traversal *traversal, const NadirNode *node, NadirRect piece,
                              Delivery delivery, const NadirPlane *outputs)
{
    const void *analysis = nadir_run_result_of(traversal->evaluator->run, node->analysis);
    g_autofree NadirPlane *inputs = g_new0(NadirPlane, node->input_count);
    g_autofree NadirRect *areas = g_new(NadirRect, node->input_count);
    for (int i = 0; i < node->input_count; i++)
        areas[i] = nadir_node_input_area(node, analysis, i, piece);
    gboolean done =
        evaluate_signals(traversal, node->inputs, areas, node->input_count, delivery, inputs);
    if (done) {
        NadirTask task = {.area = piece,
                          .settings = node->settings,
                          .analysis = analysis,
                          .inputs = inputs,
                          .input_count = node->input_count,
                          .outputs = outputs,
                          .output_count = node->output_count};
        gint64 start = g_get_monotonic_time();
        done = nadir_evaluator_run_kernel(traversal->evaluator, node->operation->name, node->step,
                                          &task, traversal->error);
        traversal->nanoseconds += nanoseconds_since(start);
    }
    nadir_planes_clear(inputs, node->input_count);
    return done;
}

/* A node that shrinks its inputs works in pieces, so that they stay the size of a tile. So does one
 * that has very many. */
static gboolean compute(Traversal *traversal, const NadirSlot *slot, const NadirPlane *outputs)
{
    const NadirNode *node = slot->node;
    NadirRect area = outputs[0].area;
    Delivery delivery = node->operation->takes_tiled_planes ? AS_TILED_PLANES : AS_VIEWS;
    int width = area.width;
    int height = area.height;
    if (slot->piece_rows > 0) {
        height = slot->piece_rows;
        delivery = AS_COPIES;
    } else if (node->shrink > 1 && !on_device(traversal)) {
        width = nadir_divide_up(NADIR_TILE, node->shrink);
        height = width;
    }
    for (int i = 0; i < nadir_rect_count_cells(area, width, height); i++)
        if (!compute_piece(traversal, node, nadir_rect_cell(area, width, height, i), delivery,
                           outputs))
            return FALSE;
    return TRUE;
}

/* A source decodes its bands together, but uploads them one by one. */
static gboolean is_upload(const Traversal *traversal, const NadirNode *node)
{
    return on_device(traversal) && node->operation->read != NULL;
}

static gboolean read_source(Traversal *traversal, const NadirSlot *slot, int output,
                            const NadirPlane *planes)
{
    const NadirEvaluator *evaluator = traversal->evaluator;
    gint64 start = g_get_monotonic_time();
    gboolean done;
    if (on_device(traversal))
        done = nadir_upload(evaluator, nadir_node_output(slot->node, output), planes,
                            traversal->error);
    else
        done = nadir_decoded_copies_read(evaluator, slot, planes, traversal->error);
    traversal->nanoseconds += nanoseconds_since(start);
    return done;
}

static gboolean make_planes(Traversal *traversal, NadirSlot *slot, int output, NadirRect area,
                            NadirPlane *planes, int count)
{
    const NadirNode *node = slot->node;
    double before = traversal->nanoseconds;
    if (!allocate_planes(traversal, node, area, planes, count))
        return FALSE;
    gboolean done = node->operation->read != NULL ? read_source(traversal, slot, output, planes)
                                                  : compute(traversal, slot, planes);
    if (!done)
        return FALSE;
    slot->pixels += (gint64)area.width * area.height;
    slot->nanoseconds += (gint64)MIN(traversal->nanoseconds - before, 1e12);
    return TRUE;
}

static void free_block(gpointer data)
{
    Block *block = data;
    nadir_planes_clear(block->planes, block->count);
    g_bytes_unref(block->spilled);
    g_free(block);
}

static NadirCache *cache_of(const Traversal *traversal, const NadirSlot *slot)
{
    return nadir_slot_cache(slot, traversal->evaluator->backend);
}

static gboolean move_to_disk(const Traversal *traversal, Block *block)
{
    block->spilled = nadir_spill_write(traversal->evaluator->backend->spill, block->planes,
                                       block->count, traversal->error);
    nadir_planes_clear(block->planes, block->count);
    return block->spilled != NULL;
}

/* A block that is about as large as its cached inputs counts only its own work. So it goes before
 * the sources do, which the next edit will need. */
static double rank_for_eviction(const Traversal *traversal, double bytes)
{
    const gboolean is_large = 2 * bytes >= traversal->cached_bytes;
    if (traversal->evaluator->run->is_live && is_large)
        return (traversal->nanoseconds - traversal->cached_nanoseconds) / bytes;
    return traversal->nanoseconds / bytes;
}

/* Computes a block that the caller has claimed, and completes the claim either way. */
static GBytes *compute_claimed_block(const Traversal *traversal, NadirSlot *slot, int output,
                                     NadirRect area, guint64 key)
{
    const NadirNode *node = slot->node;
    int count = is_upload(traversal, node) ? 1 : node->output_count;
    Block *block = g_malloc0(sizeof(Block) + count * sizeof(NadirPlane));
    block->count = count;
    GBytes *entry = g_bytes_new_with_free_func(block, sizeof *block, free_block, block);

    Traversal own = {.evaluator = traversal->evaluator, .error = traversal->error};
    NadirCacheEntryInfo info = {.owner = node->operation->read == NULL ? node->key : 0,
                                .is_transient = slot->is_transient};
    gboolean done =
        !is_cancelled(traversal) && make_planes(&own, slot, output, area, block->planes, count);
    if (done) {
        info.bytes = count * nadir_buffer_size(block->planes[0].buffer);
        block->cost_per_byte = own.nanoseconds / count / count_bytes(node, area);
        if (is_upload(traversal, node))
            info.cost_per_byte = upload_cost_per_byte;
        else if (!on_device(traversal) && slot->store == NADIR_STORE_IN_MEMORY)
            info.cost_per_byte = rank_for_eviction(&own, count * count_bytes(node, area));
    }
    if (!done || (slot->store == NADIR_STORE_ON_DISK && !move_to_disk(traversal, block)))
        g_clear_pointer(&entry, g_bytes_unref);
    nadir_cache_complete(cache_of(traversal, slot), key, entry, info);
    return entry;
}

static guint64 block_key(const Traversal *traversal, const NadirSlot *slot, int output,
                         NadirRect block)
{
    guint64 key = nadir_slot_block_key(slot, block);
    return is_upload(traversal, slot->node) ? nadir_hash(key, output) : key;
}

/* Computes the blocks that no other thread has begun. Neighbouring tiles share blocks, and without
 * this their threads would queue behind each other at every one. */
static gboolean prefetch(const Traversal *traversal, NadirSlot *slot, int output, NadirRect area)
{
    if (on_device(traversal) || slot->store == NADIR_STORE_NOWHERE)
        return TRUE;
    NadirBlocks blocks = nadir_slot_find_blocks(slot, area);
    for (int i = 0; i < blocks.count; i++) {
        NadirRect block = nadir_blocks_at(&blocks, i);
        guint64 key = block_key(traversal, slot, output, block);
        if (!nadir_cache_try_claim(cache_of(traversal, slot), key))
            continue;
        g_autoptr(GBytes) entry = compute_claimed_block(traversal, slot, output, block, key);
        if (entry == NULL)
            return FALSE;
    }
    return TRUE;
}

static gboolean copy_from_disk(const Traversal *traversal, const NadirNode *node,
                               const Block *block, int output, const NadirPlane *to)
{
    NadirRect place = block->planes->area;
    NadirRect common = nadir_rect_intersect(place, to->area);
    NadirPlane rows = {0};
    gboolean done =
        allocate_planes(traversal, node, (NadirRect){place.x, common.y, place.width, common.height},
                        &rows, 1) &&
        nadir_spill_read(block->spilled, output, &rows, traversal->error);
    if (done)
        nadir_backend_copy(traversal->evaluator->backend, to, &rows);
    nadir_planes_clear(&rows, 1);
    return done;
}

/* A new reference to a block, which is computed unless the cache has it or another thread has begun
 * it. That thread may belong to another run, so the wait for it can be cancelled. */
static GBytes *obtain_block(const Traversal *traversal, NadirSlot *slot, int output,
                            NadirRect block)
{
    NadirCache *cache = cache_of(traversal, slot);
    guint64 key = block_key(traversal, slot, output, block);
    while (TRUE) {
        GBytes *entry = nadir_cache_peek(cache, key);
        if (entry != NULL)
            return entry;
        if (nadir_cache_try_claim(cache, key))
            return compute_claimed_block(traversal, slot, output, block, key);
        if (!nadir_cache_wait(cache, key, traversal->evaluator->run->cancellable, traversal->error))
            return NULL;
    }
}

static void count_cached_part(Traversal *traversal, const NadirSlot *slot, const Block *block,
                              NadirRect part)
{
    const double bytes = count_bytes(slot->node, part);
    traversal->nanoseconds += block->cost_per_byte * bytes;
    if (slot->is_transient)
        return;
    traversal->cached_nanoseconds += block->cost_per_byte * bytes;
    traversal->cached_bytes += bytes;
}

static gboolean gather(Traversal *traversal, NadirSlot *slot, int output, NadirRect area,
                       Delivery delivery, NadirPlane *plane)
{
    NadirBlocks blocks = nadir_slot_find_blocks(slot, area);
    gboolean is_view =
        blocks.count == 1 && slot->store == NADIR_STORE_IN_MEMORY && delivery != AS_COPIES;
    if (!is_view && delivery == AS_TILED_PLANES && slot->store == NADIR_STORE_IN_MEMORY &&
        !on_device(traversal)) {
        *plane = describe_plane(slot->node, area);
        plane->tiled =
            nadir_tiled_plane_new(nadir_divide_up(blocks.cover.width, blocks.width), blocks.count);
    } else if (!is_view && !allocate_planes(traversal, slot->node, area, plane, 1)) {
        return FALSE;
    }

    for (int i = 0; i < blocks.count; i++) {
        NadirRect place = nadir_blocks_at(&blocks, i);
        g_autoptr(GBytes) entry = obtain_block(traversal, slot, output, place);
        if (entry == NULL)
            return FALSE;

        if (slot->is_read_for_last_time)
            nadir_cache_expire(cache_of(traversal, slot),
                               block_key(traversal, slot, output, place));

        const Block *block = g_bytes_get_data(entry, NULL);
        const NadirPlane *stored = &block->planes[block->count > 1 ? output : 0];
        count_cached_part(traversal, slot, block, nadir_rect_intersect(place, area));
        if (is_view)
            *plane = nadir_plane_view(stored, area);
        else if (plane->tiled != NULL)
            plane->tiled->blocks[i] = nadir_plane_view(stored, place);
        else if (block->spilled == NULL)
            nadir_backend_copy(traversal->evaluator->backend, plane, stored);
        else if (!copy_from_disk(traversal, slot->node, block, output, plane))
            return FALSE;
    }
    return TRUE;
}

static gboolean evaluate_signal(Traversal *traversal, NadirSignal signal, NadirRect area,
                                Delivery delivery, NadirPlane *plane)
{
    NadirSlot *slot = nadir_schedule_find(traversal->evaluator->schedule, signal.node);
    gboolean done = slot->store == NADIR_STORE_NOWHERE
                        ? make_planes(traversal, slot, 0, area, plane, 1)
                        : gather(traversal, slot, signal.output, area, delivery, plane);
    plane->transfer = signal.transfer;
    return done;
}

static gboolean evaluate_signals(Traversal *traversal, const NadirSignal *signals,
                                 const NadirRect *areas, int count, Delivery delivery,
                                 NadirPlane *planes)
{
    if (is_cancelled(traversal))
        return FALSE;
    for (int i = 0; i < count; i++) {
        if (nadir_rect_is_empty(areas[i]))
            continue;
        NadirSlot *slot = nadir_schedule_find(traversal->evaluator->schedule, signals[i].node);
        if (!prefetch(traversal, slot, signals[i].output, areas[i]))
            return FALSE;
    }
    for (int i = 0; i < count; i++) {
        if (nadir_rect_is_empty(areas[i]))
            continue;
        if (!evaluate_signal(traversal, signals[i], areas[i], delivery, &planes[i]))
            return FALSE;
    }
    return TRUE;
}

gboolean nadir_evaluate(const NadirEvaluator *evaluator, const NadirSignal *signals,
                        const NadirRect *areas, int count, NadirPlane *planes, GError **error)
{
    Traversal traversal = {.evaluator = evaluator, .error = error};
    Delivery delivery = evaluator->gives_tiled_planes ? AS_TILED_PLANES : AS_VIEWS;
    return evaluate_signals(&traversal, signals, areas, count, delivery, planes);
}
