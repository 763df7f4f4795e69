/* nadir_reduce: the pass behind most analyses. */
#include "engine/analysis.h"

#include "base/hash.h"
#include "engine/evaluate.h"
#include "engine/sweep.h"

static const size_t batch_bytes = (size_t)32 << 20;

/* Some rows of blocks, whose partials are held until they are merged. */
typedef struct {
    NadirRun *run;
    const NadirNode *node;
    const NadirReduction *reduction;
    int block_size;
    void *total;

    const NadirRect *blocks;
    char *partials;

    GMutex lock;
    GSList *idle_counters; /* a thread takes a set for each block; their sum is the batch's */
} Batch;

static guint64 *take_counters(Batch *batch)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&batch->lock);
    if (batch->idle_counters == NULL)
        return g_new0(guint64, batch->reduction->counter_count + 1);
    guint64 *counters = batch->idle_counters->data;
    batch->idle_counters = g_slist_delete_link(batch->idle_counters, batch->idle_counters);
    return counters;
}

static void return_counters(Batch *batch, guint64 *counters)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&batch->lock);
    batch->idle_counters = g_slist_prepend(batch->idle_counters, counters);
}

static void add_counters(const void *more, size_t size, gpointer sums)
{
    for (size_t i = 0; i < size / sizeof(guint64); i++)
        ((guint64 *)sums)[i] += ((const guint64 *)more)[i];
}

static size_t counter_bytes(const Batch *batch)
{
    return batch->reduction->counter_count * sizeof(guint64);
}

static NadirRect input_area(int input, NadirRect blocks, gpointer data)
{
    const NadirNode *node = ((const Batch *)data)->node;
    if (node->operation->input_area != NULL)
        return nadir_node_input_area(node, NULL, input, blocks);
    return nadir_rect_intersect(nadir_rect_grow(blocks, node->halo),
                                nadir_node_bounds(node->inputs[input].node));
}

static gboolean accumulate(const Batch *batch, NadirBackend *backend, NadirRect area,
                           const NadirPlane *planes, void *partials, void *counters, GError **error)
{
    NadirEvaluator evaluator = {.run = batch->run, .backend = backend};
    NadirTask task = {.area = area,
                      .settings = batch->reduction->settings,
                      .analysis = nadir_run_result_of(batch->run, batch->node->analysis),
                      .inputs = planes,
                      .input_count = batch->node->input_count,
                      .partials = partials,
                      .block_size = batch->block_size,
                      .counters = counters};
    return nadir_evaluator_run_kernel(&evaluator, batch->reduction->kernel, batch->node->step,
                                      &task, error);
}

static gboolean accumulate_tile(int index, const NadirPlane *planes, gpointer data, GError **error)
{
    Batch *batch = data;
    char *partial = batch->partials + index * batch->reduction->partial_size;
    memset(partial, 0, batch->reduction->partial_size);
    guint64 *counters = take_counters(batch);
    gboolean done = accumulate(batch, batch->run->engine->cpu, batch->blocks[index], planes,
                               partial, counters, error);
    return_counters(batch, counters);
    return done;
}

/* On the GPU the counters lie before the partials, and both come back in one copy. */
static gboolean accumulate_strip(const NadirStrip *strip, gpointer data, GError **error)
{
    Batch *batch = data;
    NadirBackend *gpu = batch->run->engine->gpu;
    size_t partial_size = batch->reduction->partial_size;
    size_t size = counter_bytes(batch) + strip->count * partial_size;
    g_autoptr(NadirBuffer) buffer = nadir_backend_allocate(gpu, gpu->pool, size, error);
    if (buffer == NULL)
        return FALSE;

    NadirRect area = nadir_rect_union(batch->blocks[strip->first],
                                      batch->blocks[strip->first + strip->count - 1]);
    char *sums = nadir_buffer_data(buffer);
    gpu->device->clear(sums, size);
    if (!accumulate(batch, gpu, area, strip->planes, sums + counter_bytes(batch), sums, error))
        return FALSE;
    g_autoptr(NadirBuffer) downloaded = nadir_backend_download(gpu, sums, size, error);
    if (downloaded == NULL)
        return FALSE;

    sums = nadir_buffer_data(downloaded);
    memcpy(batch->partials + strip->first * partial_size, sums + counter_bytes(batch),
           strip->count * partial_size);
    guint64 *counters = take_counters(batch);
    add_counters(sums, counter_bytes(batch), counters);
    return_counters(batch, counters);
    return TRUE;
}

static void merge_partials(const void *partials, size_t size, gpointer data)
{
    const Batch *batch = data;
    if (batch->reduction->merge == NULL)
        return;
    for (size_t at = 0; at < size; at += batch->reduction->partial_size)
        batch->reduction->merge(batch->total, (const char *)partials + at);
}

/* Each rank fills the partials of its strip, and then all of them merge everyone's. */
static gboolean reduce_batch(Batch batch, NadirRect area, GError **error)
{
    const NadirNode *node = batch.node;
    NadirRect strip = nadir_ranks_strip(batch.run->ranks, area, batch.block_size);
    int count;
    g_autofree NadirRect *blocks = nadir_tiles_new(strip, batch.block_size, &count);
    size_t size = count * batch.reduction->partial_size;
    g_autofree char *partials = g_malloc(size + 1);
    batch.blocks = blocks;
    batch.partials = partials;

    NadirSweep sweep = {.signals = node->inputs,
                        .signal_count = node->input_count,
                        .tiles = blocks,
                        .tile_count = count,
                        .take_tile = accumulate_tile,
                        .take_strip = accumulate_strip,
                        .data = &batch,
                        .area_of = input_area,
                        .takes_tiled_planes = node->operation->takes_tiled_planes,
                        .is_analysis = TRUE};
    g_mutex_init(&batch.lock);
    gboolean done = nadir_sweep(batch.run, &sweep, error);
    g_autofree guint64 *counters = take_counters(&batch);
    for (GSList *set = batch.idle_counters; set != NULL; set = set->next)
        add_counters(set->data, counter_bytes(&batch), counters);
    g_slist_free_full(batch.idle_counters, g_free);
    g_mutex_clear(&batch.lock);

    guint64 topic = nadir_hash_bytes(batch.reduction->partial_size, &area, sizeof area);
    NadirSharing of_partials = {
        .topic = topic, .data = partials, .size = size, .take = merge_partials, .taker = &batch};
    NadirSharing of_counters = {.topic = ~topic,
                                .data = counters,
                                .size = counter_bytes(&batch),
                                .take = add_counters,
                                .taker = batch.reduction->counters};
    return done && nadir_ranks_share(batch.run->ranks, &of_partials, error) &&
           (counter_bytes(&batch) == 0 || nadir_ranks_share(batch.run->ranks, &of_counters, error));
}

gboolean nadir_reduce(NadirRun *run, const NadirNode *node, const NadirReduction *reduction,
                      NadirRect area, void *total, GError **error)
{
    if (nadir_rect_is_empty(area))
        return TRUE;
    int side = reduction->block_size != 0 ? reduction->block_size : NADIR_TILE;
    size_t row_bytes = nadir_divide_up(area.width, side) * MAX(reduction->partial_size, 1);
    size_t block_rows = MAX(batch_bytes / row_bytes, 1) * nadir_ranks_count(run->ranks);
    int rows = (int)MIN(block_rows * side, (size_t)area.height);

    Batch batch = {
        .run = run, .node = node, .reduction = reduction, .block_size = side, .total = total};
    for (int i = 0; i < nadir_divide_up(area.height, rows); i++)
        if (!reduce_batch(batch, nadir_rect_cell(area, area.width, rows, i), error))
            return FALSE;
    return TRUE;
}
