#include "engine/schedule.h"

#include "base/hash.h"
#include "engine/analysis.h"
#include "engine/look-ahead.h"

enum {
    MIN_SIDE = NADIR_TILE / 2, /* of the pieces that kernels are quick on */
    MIN_REDUCTION = 3,         /* bytes of input for each of output */
    MAX_SPILLED_BLOCK_BYTES = 8 << 20,
    MANY_INPUTS = 16,
    UNKNOWN_MARGIN = 8, /* of an input whose area an analysis decides */
    LOW_BLOCK_SCENE_ROWS = 128,
    MIN_BLOCK_ROWS = 32,
    MIN_LATER_READERS = 2, /* one may be the analysis that is under way */
};

/* How many times over a node may be computed before it is kept: in memory, and on disk. */
static const double tolerance_in_memory = 1.5, tolerance_on_disk = 4;
/* Nanoseconds a byte. Anything cheaper is computed as quickly as it is fetched. */
static const double min_cost_per_byte = 0.25;
static const double nearly_twice = 1.9;
/* What is expected to be missing of a node that an earlier pass has kept. */
static const double evicted_share = 0.25;
/* Of the cache, for halos, class maps and the results of earlier edits. */
static const double reserved_share = 0.2;

/* What the inputs of all threads' kernels may take, beside the cache. */
static const double max_input_bytes = 64 << 20;

/* How the pass asks for a node. */
typedef struct {
    double side, margin; /* of a piece, and what halos add to that */
    double times;        /* that each pixel is asked for, halos aside */
    gboolean has_new_reader;
    gboolean is_piecewise; /* each tile is asked for in several pieces */
} Use;

typedef struct {
    NadirSlot slot; /* first, for nadir_schedule_find */
    NadirNodeCost cost;
    Use use;
    int later_readers; /* in the other passes that the picture on screen needs */
} Entry;

struct NadirSchedule {
    NadirBackend *backend;
    GPtrArray *entries;  /* each after its inputs */
    GHashTable *by_node; /* variants are there under both nodes */
    gboolean is_analysis;
    gboolean looks_ahead; /* so its entries know their later readers */
};

typedef struct {
    NadirSchedule *schedule;
    const NadirRun *run;
    const NadirDemand *demand;
    gboolean has_low_blocks;  /* what lies under halos crowds the cache */
    gboolean is_over_budget;  /* what lies under halos does not fit in memory */
    double bytes_for_changes; /* bytes left for the inputs of changing steps */
    double memory_bytes, disk_bytes;
} Planner;

static Entry *add_node(NadirSchedule *schedule, NadirRun *run, const NadirNode *node)
{
    Entry *entry = g_hash_table_lookup(schedule->by_node, node);
    if (entry != NULL)
        return entry;
    if (node->on_cpu != NULL && schedule->backend->device == NULL) {
        entry = add_node(schedule, run, node->on_cpu);
    } else {
        for (int i = 0; i < node->input_count; i++)
            add_node(schedule, run, node->inputs[i].node);
        entry = g_new0(Entry, 1);
        entry->slot.node = node;
        entry->slot.key = nadir_run_key(run, node);
        entry->cost = nadir_cost_table_look_up(schedule->backend->costs, entry->slot.key);
        g_ptr_array_add(schedule->entries, entry);
    }
    g_hash_table_insert(schedule->by_node, (gpointer)node, entry);
    return entry;
}

static double count_pixels(const NadirNode *node)
{
    return (double)node->width * node->height;
}

static double pixel_bytes(const NadirNode *node)
{
    return (double)node->output_count * nadir_sample_size(node->encoding.type);
}

static gboolean reduces_data(const NadirNode *node)
{
    double read = 0;
    for (int i = 0; i < node->input_count; i++)
        read += count_pixels(node->inputs[i].node) *
                nadir_sample_size(node->inputs[i].node->encoding.type);
    return node->shrink > 1 || read >= MIN_REDUCTION * nadir_node_count_bytes(node);
}

static void count_later_readers(NadirSchedule *schedule, const NadirRun *run)
{
    g_autoptr(GPtrArray) reads = nadir_list_later_reads(run, schedule->by_node);
    for (guint i = 0; i < reads->len; i++) {
        Entry *entry = g_hash_table_lookup(schedule->by_node, reads->pdata[i]);
        if (entry != NULL)
            entry->later_readers++;
    }
}

static int compare_later_readers(gconstpointer a, gconstpointer b)
{
    return (*(Entry *const *)b)->later_readers - (*(Entry *const *)a)->later_readers;
}

/* The cache, less the sources, what earlier passes have kept, and a share for all else. */
static double count_room_for_later_passes(const NadirSchedule *schedule)
{
    const double budget = (double)schedule->backend->budget;
    double source_bytes = 0, kept_bytes = 0;
    for (guint i = 0; i < schedule->entries->len; i++) {
        const Entry *entry = schedule->entries->pdata[i];
        if (entry->slot.node->operation->read != NULL)
            source_bytes += nadir_node_count_bytes(entry->slot.node);
        if (entry->cost.is_kept_for_later_passes)
            kept_bytes += nadir_node_count_bytes(entry->slot.node);
    }
    return MAX(budget * (1 - reserved_share) - source_bytes, budget / 2) - kept_bytes;
}

/* For the pass of an analysis: keeps the nodes that later passes read most often. */
static void keep_for_later_passes(NadirSchedule *schedule, const NadirRun *run)
{
    count_later_readers(schedule, run);
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    g_ptr_array_extend(entries, schedule->entries, NULL, NULL);
    g_ptr_array_sort(entries, compare_later_readers);
    double room = count_room_for_later_passes(schedule);
    for (guint i = 0; i < entries->len; i++) {
        Entry *entry = entries->pdata[i];
        const NadirNode *node = entry->slot.node;
        const double bytes = nadir_node_count_bytes(node);
        const gboolean is_kept_anyway = node->operation->read != NULL || reduces_data(node) ||
                                        entry->cost.is_kept_for_later_passes;
        if (entry->later_readers < MIN_LATER_READERS || is_kept_anyway || bytes > room)
            continue;
        entry->cost.is_kept_for_later_passes = TRUE;
        room -= bytes;
    }
}

/* A run to a file often needs a node twice, for an analysis and the export, but seldom thrice. */
static gboolean is_computed_repeatedly(const Planner *planner, const Entry *entry)
{
    double passes = planner->run->is_live ? planner->demand->share / 2 : nearly_twice;
    return entry->cost.pixels >= passes * count_pixels(entry->slot.node);
}

/* One picture may take several passes over a node, which is no sign that a slider moves. */
static gboolean served_earlier_picture(const Planner *planner, const Entry *entry)
{
    const NadirNodeCost *cost = &entry->cost;
    const double pass_pixels = planner->demand->share * count_pixels(entry->slot.node);
    const gboolean was_drawn = cost->pixels - cost->analysed_pixels >= pass_pixels / 2;
    const gboolean is_analysed_often =
        planner->demand->is_analysis && cost->analysed_pixels >= nearly_twice * pass_pixels;
    return was_drawn || is_analysed_often;
}

/* Whether to keep the input of a step that is being changed. If so, its bytes are reserved. */
static gboolean keep_for_changes(Planner *planner, const Entry *entry)
{
    const NadirNode *node = entry->slot.node;
    const NadirNodeCost *cost = &entry->cost;
    gboolean is_on_device = planner->schedule->backend->device != NULL;
    gboolean is_expensive =
        is_on_device || cost->nanoseconds >= min_cost_per_byte * cost->pixels * pixel_bytes(node);
    gboolean is_repeated = planner->run->is_live && !is_on_device
                               ? served_earlier_picture(planner, entry)
                               : is_computed_repeatedly(planner, entry);
    gboolean feeds_changing_step = entry->use.has_new_reader && is_repeated && is_expensive;
    /* A GPU writes every plane to memory anyway. */
    gboolean is_free = is_on_device && planner->demand->strip_rows == planner->demand->scene_rows;
    gboolean stays = planner->run->is_live && (is_free || cost->store == NADIR_STORE_IN_MEMORY);
    double bytes = (is_on_device ? 1 : planner->demand->share) * nadir_node_count_bytes(node);
    gboolean fits = bytes <= planner->bytes_for_changes;
    gboolean has_own_room = planner->run->is_live && cost->is_kept_for_later_passes;
    gboolean is_kept = has_own_room || (fits && (feeds_changing_step || stays));
    if (!is_kept)
        return FALSE;
    planner->bytes_for_changes -= bytes;
    return TRUE;
}

/* The bytes that must stay at hand while the pass moves down the scene. */
static double count_working_bytes(const Planner *planner, const Entry *entry)
{
    const NadirNode *node = entry->slot.node;
    int rows = MAX(node->block_height, (int)entry->use.side);
    double pixels = entry->use.margin > 0 ? 3.0 * rows * node->width
                                          : (double)planner->run->engine->thread_count * rows *
                                                MIN(node->block_width, node->width);
    return MIN(pixels, count_pixels(node)) * pixel_bytes(node);
}

/* Bands that come together, but are wanted apart, would push each other out of the cache. */
static NadirStore store_together(Planner *planner, const Entry *entry)
{
    const NadirNode *node = entry->slot.node;
    double room = (double)planner->schedule->backend->budget / 2;
    double bytes = nadir_node_count_bytes(node);
    gboolean is_taken_apart =
        4 * entry->use.times <= node->output_count && entry->cost.pixels >= count_pixels(node);
    gboolean is_wide = pixel_bytes(node) * NADIR_TILE * NADIR_TILE > MAX_SPILLED_BLOCK_BYTES / 4.0;
    gboolean overflows_cache = is_wide && count_working_bytes(planner, entry) > room;
    if (planner->schedule->backend->device != NULL || bytes <= room ||
        !(is_taken_apart || overflows_cache || entry->cost.store == NADIR_STORE_ON_DISK))
        return NADIR_STORE_IN_MEMORY;
    planner->disk_bytes += bytes;
    return NADIR_STORE_ON_DISK;
}

static NadirStore choose_store(Planner *planner, Entry *entry)
{
    const NadirNode *node = entry->slot.node;
    const Use *use = &entry->use;
    gboolean is_source = node->operation->read != NULL;
    if (planner->is_over_budget && use->is_piecewise && is_source) {
        planner->disk_bytes += 2 * count_working_bytes(planner, entry);
        return NADIR_STORE_ON_DISK;
    }
    if (node->output_count > 1)
        return store_together(planner, entry);
    gboolean may_recur =
        planner->run->is_live || planner->demand->is_analysis || use->times > 1 || use->margin > 0;
    if (is_source || (reduces_data(node) && may_recur) || keep_for_changes(planner, entry))
        return NADIR_STORE_IN_MEMORY;

    entry->slot.is_transient = TRUE;
    if (planner->schedule->backend->device == NULL && use->side < MIN_SIDE)
        return NADIR_STORE_IN_MEMORY;
    double repeats = MAX(use->times, 1) * pow(1 + use->margin / use->side, 2);
    if (!planner->is_over_budget || use->margin == 0)
        return repeats > tolerance_in_memory ? NADIR_STORE_IN_MEMORY : NADIR_STORE_NOWHERE;
    if (repeats <= tolerance_on_disk)
        return NADIR_STORE_NOWHERE;
    planner->disk_bytes += 3 * count_working_bytes(planner, entry);
    return NADIR_STORE_ON_DISK;
}

static int count_strip_rows(const NadirDemand *demand, const NadirNode *node)
{
    gint64 rows = (gint64)demand->strip_rows * node->height;
    return (int)MIN((rows + demand->scene_rows - 1) / demand->scene_rows, node->height);
}

/* Each level of a pyramid reaches a row of blocks further ahead than the one before it, and all
 * that lies between must stay in the cache. Low blocks are a little slower, but keep that short. */
static int count_low_block_rows(const Planner *planner, const NadirNode *node)
{
    const double scale = (double)node->height / planner->demand->signals->node->height;
    const gboolean is_reduced = scale < 0.6;
    if (!is_reduced)
        return node->block_height;
    const int rows = 1 << ilogb(MAX(LOW_BLOCK_SCENE_ROWS * scale, MIN_BLOCK_ROWS));
    return MIN(rows, node->block_height);
}

static void choose_blocks(const Planner *planner, Entry *entry)
{
    NadirSlot *slot = &entry->slot;
    const NadirNode *node = slot->node;
    slot->block_width = node->block_width;
    slot->block_height = node->block_height;
    if (planner->schedule->backend->device != NULL) {
        gboolean is_whole = node->operation->read != NULL && planner->demand->has_whole_sources;
        slot->block_width = node->width;
        slot->block_height = is_whole ? node->height : count_strip_rows(planner->demand, node);
    } else if (slot->store == NADIR_STORE_ON_DISK && node->row_step > 0) {
        double row_bytes = MIN(node->block_width, node->width) * pixel_bytes(node);
        int steps = (int)(MAX_SPILLED_BLOCK_BYTES / row_bytes / node->row_step);
        slot->block_height = MIN(node->row_step << ilogb(MAX(steps, 1)), node->block_height);
    } else if (planner->has_low_blocks && node->operation->read == NULL &&
               (entry->use.margin > 0 || node->shrink > 1)) {
        slot->block_height = count_low_block_rows(planner, node);
    }
}

/* The piece in which the back end computes a node, if nothing else decides. */
static double natural_side(const Planner *planner, const NadirSlot *slot)
{
    if (planner->schedule->backend->device == NULL)
        return MIN(slot->block_height, NADIR_TILE);
    int rows = count_strip_rows(planner->demand, slot->node);
    return rows < slot->node->height ? rows : NADIR_MAX_SIDE;
}

static void add_use(Entry *entry, Use use)
{
    Use *all = &entry->use;
    if (all->times == 0 || use.side < all->side)
        all->side = use.side;
    all->margin = MAX(all->margin, use.margin);
    all->times += use.times;
    all->has_new_reader = all->has_new_reader || use.has_new_reader;
    all->is_piecewise = all->is_piecewise || use.is_piecewise;
}

/* An earlier pass has kept the whole node, so it reads its inputs only where it was evicted. */
static gboolean is_probably_cached(const Planner *planner, const Entry *entry)
{
    return planner->run->is_live && planner->schedule->backend->device == NULL &&
           entry->cost.store == NADIR_STORE_IN_MEMORY &&
           entry->cost.pixels >= count_pixels(entry->slot.node);
}

static void add_input_uses(const Planner *planner, const Entry *entry)
{
    const NadirNode *node = entry->slot.node;
    Use own = entry->use;
    if (entry->slot.store != NADIR_STORE_NOWHERE)
        own = (Use){.side = natural_side(planner, &entry->slot),
                    .times = is_probably_cached(planner, entry) ? evicted_share : 1};
    if (node->shrink > 1 && planner->schedule->backend->device == NULL)
        own.side = MIN(own.side, (double)NADIR_TILE / node->shrink);

    for (int i = 0; i < node->input_count; i++) {
        const NadirNode *input = node->inputs[i].node;
        double scale = node->shrink;
        double margin = 2.0 * node->halo;
        if (node->operation->exact_area != NULL) {
            margin = UNKNOWN_MARGIN;
        } else if (node->operation->input_area != NULL) {
            /* The ratio of the sizes is only nearly a power of two. */
            if (node->shrink == 1)
                scale = exp2(round(log2((double)input->width / node->width)));
            NadirRect pixel = node->operation->input_area(node, i, (NadirRect){0, 0, 2, 2});
            margin = MAX(pixel.width - ceil(2 * scale), 0);
        }
        Use use = {.side = own.side * scale,
                   .margin = own.margin * scale + margin,
                   .times = own.times,
                   .has_new_reader = !is_computed_repeatedly(planner, entry),
                   .is_piecewise = own.is_piecewise || entry->slot.piece_rows > 0};
        add_use((Entry *)nadir_schedule_find(planner->schedule, input), use);
    }
}

/* A node such as the composite of a long series. */
static int count_piece_rows(const Planner *planner, const NadirNode *node)
{
    const NadirOperation *operation = node->operation;
    if (planner->schedule->backend->device != NULL || node->input_count < MANY_INPUTS ||
        node->shrink > 1 || operation->input_area != NULL || operation->exact_area != NULL)
        return 0;
    const double threads = planner->run->engine->thread_count;
    double as_copies = 0, computed = 0, held_in_cache = 0;
    for (int i = 0; i < node->input_count; i++) {
        const NadirSlot *input = nadir_schedule_find(planner->schedule, node->inputs[i].node);
        const double sample_bytes = threads * nadir_sample_size(input->node->encoding.type);
        const double tile_bytes =
            sample_bytes * MIN(NADIR_TILE, node->width) * MIN(NADIR_TILE, node->height);
        as_copies += tile_bytes;
        if (input->store == NADIR_STORE_IN_MEMORY)
            held_in_cache += sample_bytes * MIN(input->block_width, input->node->width) *
                             MIN(input->block_height, input->node->height);
        else
            computed += tile_bytes;
    }
    double budget = (double)planner->schedule->backend->budget;
    if (computed + MAX(held_in_cache - budget, 0) <= max_input_bytes)
        return 0;
    return 1 << ilogb(CLAMP(NADIR_TILE * max_input_bytes / as_copies, 1, NADIR_TILE));
}

static gboolean is_read_for_last_time(const Planner *planner, const Entry *entry)
{
    const gboolean is_read_once = entry->use.times <= 1 && entry->use.margin == 0;
    return planner->schedule->looks_ahead && entry->cost.is_kept_for_later_passes &&
           entry->later_readers == 0 && is_read_once;
}

static void plan(Planner *planner)
{
    GPtrArray *entries = planner->schedule->entries;
    planner->bytes_for_changes = (double)planner->schedule->backend->budget / 2;
    for (guint i = 0; i < entries->len; i++)
        ((Entry *)entries->pdata[i])->use = (Use){0};
    for (int i = 0; i < planner->demand->signal_count; i++) {
        NadirSlot *root = nadir_schedule_find(planner->schedule, planner->demand->signals[i].node);
        double side =
            planner->schedule->backend->device == NULL ? NADIR_TILE : natural_side(planner, root);
        add_use((Entry *)root, (Use){.side = side, .times = 1, .has_new_reader = TRUE});
    }
    for (guint i = entries->len; i-- > 0;) {
        Entry *entry = entries->pdata[i];
        entry->slot.store = choose_store(planner, entry);
        entry->slot.is_read_for_last_time = is_read_for_last_time(planner, entry);
        choose_blocks(planner, entry);
        if (entry->slot.store == NADIR_STORE_IN_MEMORY)
            planner->memory_bytes += count_working_bytes(planner, entry);
        add_input_uses(planner, entry);
    }
    for (guint i = 0; i < entries->len; i++) {
        NadirSlot *slot = entries->pdata[i];
        slot->piece_rows = count_piece_rows(planner, slot->node);
    }
}

NadirSchedule *nadir_schedule_new(NadirRun *run, NadirBackend *backend, const NadirDemand *demand)
{
    NadirSchedule *schedule = g_new(NadirSchedule, 1);
    *schedule = (NadirSchedule){.backend = backend,
                                .entries = g_ptr_array_new_with_free_func(g_free),
                                .by_node = g_hash_table_new(NULL, NULL),
                                .is_analysis = demand->is_analysis};
    for (int i = 0; i < demand->signal_count; i++)
        add_node(schedule, run, demand->signals[i].node);
    const gboolean analyses_scene = demand->is_analysis && demand->share > 0.5;
    schedule->looks_ahead = run->shown != NULL && analyses_scene && backend->device == NULL;
    if (schedule->looks_ahead)
        keep_for_later_passes(schedule, run);

    Planner planner = {.schedule = schedule, .run = run, .demand = demand};
    plan(&planner);
    const gboolean is_crowded = planner.memory_bytes > (double)backend->budget / 2;
    if (backend->device == NULL && !run->is_live && is_crowded) {
        planner =
            (Planner){.schedule = schedule, .run = run, .demand = demand, .has_low_blocks = TRUE};
        plan(&planner);
    }
    if (backend->device == NULL && planner.memory_bytes > (double)backend->budget) {
        planner =
            (Planner){.schedule = schedule, .run = run, .demand = demand, .is_over_budget = TRUE};
        plan(&planner);
    }
    if (planner.disk_bytes > 0)
        nadir_cache_raise_budget(backend->spilled, (size_t)(1.25 * planner.disk_bytes));
    return schedule;
}

void nadir_schedule_free(NadirSchedule *schedule)
{
    for (guint i = 0; i < schedule->entries->len; i++) {
        const Entry *entry = schedule->entries->pdata[i];
        const NadirSlot *slot = &entry->slot;
        const double pixels = (double)slot->pixels;
        const NadirNodeCost cost = {.pixels = pixels,
                                    .analysed_pixels = schedule->is_analysis ? pixels : 0,
                                    .nanoseconds = (double)slot->nanoseconds,
                                    .store = slot->store,
                                    .is_kept_for_later_passes =
                                        entry->cost.is_kept_for_later_passes};
        if (pixels > 0)
            nadir_cost_table_add(schedule->backend->costs, slot->key, slot->node->key, cost);
    }
    g_ptr_array_unref(schedule->entries);
    g_hash_table_unref(schedule->by_node);
    g_free(schedule);
}

NadirSlot *nadir_schedule_find(const NadirSchedule *schedule, const NadirNode *node)
{
    return g_hash_table_lookup(schedule->by_node, node);
}

NadirBlocks nadir_slot_find_blocks(const NadirSlot *slot, NadirRect area)
{
    int width = slot->block_width;
    int height = slot->block_height;
    NadirRect cover = nadir_rect_intersect(
        nadir_node_bounds(slot->node),
        nadir_rect_between(area.x / width * width, area.y / height * height,
                           nadir_divide_up(nadir_rect_right(area), width) * width,
                           nadir_divide_up(nadir_rect_bottom(area), height) * height));
    return (NadirBlocks){.cover = cover,
                         .width = width,
                         .height = height,
                         .count = nadir_rect_count_cells(cover, width, height)};
}

NadirCache *nadir_slot_cache(const NadirSlot *slot, const NadirBackend *backend)
{
    return slot->store == NADIR_STORE_ON_DISK ? backend->spilled : backend->cache;
}

guint64 nadir_slot_block_key(const NadirSlot *slot, NadirRect block)
{
    return nadir_hash_bytes(slot->key, &block, sizeof block);
}
