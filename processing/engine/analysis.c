#include "engine/analysis.h"

#include "core/hash.h"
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
} Batch;

static gboolean accumulate(const Batch *batch, NadirBackend *backend, NadirRect area,
                           const NadirPlane *planes, void *partials, GError **error)
{
    NadirEvaluator evaluator = {.run = batch->run, .backend = backend};
    NadirTask task = {.area = area,
                      .settings = batch->reduction->settings,
                      .analysis = nadir_run_result_of(batch->run, batch->node->analysis),
                      .inputs = planes,
                      .input_count = batch->node->input_count,
                      .partials = partials,
                      .block_size = batch->block_size};
    return nadir_evaluator_run_kernel(&evaluator, batch->reduction->kernel, batch->node->step,
                                      &task, error);
}

static gboolean accumulate_tile(int index, const NadirPlane *planes, gpointer data, GError **error)
{
    const Batch *batch = data;
    char *partial = batch->partials + index * batch->reduction->partial_size;
    memset(partial, 0, batch->reduction->partial_size);
    return accumulate(batch, batch->run->engine->cpu, batch->blocks[index], planes, partial, error);
}

static gboolean accumulate_strip(const NadirStrip *strip, gpointer data, GError **error)
{
    const Batch *batch = data;
    NadirBackend *gpu = batch->run->engine->gpu;
    size_t size = strip->count * batch->reduction->partial_size;
    g_autoptr(NadirBuffer) buffer = nadir_backend_allocate(gpu, gpu->pool, size, error);
    if (buffer == NULL)
        return FALSE;

    NadirRect area = nadir_rect_union(batch->blocks[strip->first],
                                      batch->blocks[strip->first + strip->count - 1]);
    gpu->device->clear(nadir_buffer_data(buffer), size);
    if (!accumulate(batch, gpu, area, strip->planes, nadir_buffer_data(buffer), error))
        return FALSE;
    gpu->device->copy(batch->partials + strip->first * batch->reduction->partial_size, size,
                      nadir_buffer_data(buffer), size, size, 1);
    return nadir_backend_finish(gpu, error);
}

static void merge_partials(const void *partials, size_t size, gpointer data)
{
    const Batch *batch = data;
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
    g_autofree NadirRect *tiles = g_new(NadirRect, count);
    for (int i = 0; i < count; i++)
        tiles[i] = nadir_rect_intersect(nadir_rect_grow(blocks[i], node->halo),
                                        nadir_node_bounds(node->inputs[0].node));
    size_t size = count * batch.reduction->partial_size;
    g_autofree char *partials = g_malloc(size);
    batch.blocks = blocks;
    batch.partials = partials;

    NadirSweep sweep = {.signals = node->inputs,
                        .signal_count = node->input_count,
                        .tiles = tiles,
                        .tile_count = count,
                        .take_tile = accumulate_tile,
                        .take_strip = accumulate_strip,
                        .data = &batch};
    NadirSharing sharing = {nadir_hash_bytes(batch.reduction->partial_size, &area, sizeof area),
                            partials, size, .take = merge_partials, .taker = &batch};
    return nadir_sweep(batch.run, &sweep, error) &&
           nadir_ranks_share(batch.run->ranks, &sharing, error);
}

gboolean nadir_reduce(NadirRun *run, const NadirNode *node, const NadirReduction *reduction,
                      NadirRect area, void *total, GError **error)
{
    if (nadir_rect_is_empty(area))
        return TRUE;
    int side = reduction->block_size != 0 ? reduction->block_size : NADIR_TILE;
    size_t row_bytes = nadir_divide_up(area.width, side) * reduction->partial_size;
    size_t block_rows = MAX(batch_bytes / row_bytes, 1) * nadir_ranks_count(run->ranks);
    int rows = (int)MIN(block_rows * side, (size_t)area.height);

    Batch batch = {run, node, reduction, side, total};
    for (int i = 0; i < nadir_divide_up(area.height, rows); i++)
        if (!reduce_batch(batch, nadir_rect_cell(area, area.width, rows, i), error))
            return FALSE;
    return TRUE;
}

const void *nadir_run_result_of(const NadirRun *run, const NadirNode *analysis)
{
    if (analysis == NULL || run->analyses == NULL)
        return NULL;
    GBytes *result = g_hash_table_lookup(run->analyses, &analysis->key);
    return result != NULL ? g_bytes_get_data(result, NULL) : NULL;
}

void nadir_run_remember(NadirRun *run, const NadirNode *analysis, GBytes *result)
{
    if (nadir_run_result_of(run, analysis) != NULL)
        return;
    if (run->analyses == NULL)
        run->analyses = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free,
                                              (GDestroyNotify)g_bytes_unref);
    g_hash_table_insert(run->analyses, g_memdup2(&analysis->key, sizeof analysis->key),
                        g_bytes_ref(result));
}

static GBytes *analyse(NadirRun *run, const NadirNode *analysis, GError **error)
{
    if (analysis->analysis != NULL && nadir_run_analyse(run, analysis->analysis, error) == NULL)
        return NULL;
    return analysis->operation->analyse(analysis, run, error);
}

static GBytes *analyse_once(NadirRun *run, const NadirNode *analysis, GError **error)
{
    NadirCache *cache = run->engine->analyses;
    GBytes *result = nadir_cache_get_or_claim(cache, analysis->key);
    if (result == NULL) {
        result = analyse(run, analysis, error);
        nadir_cache_settle(cache, analysis->key, result,
                           result != NULL ? g_bytes_get_size(result) : 0);
    }
    return result;
}

const void *nadir_run_analyse(NadirRun *run, const NadirNode *analysis, GError **error)
{
    if (nadir_run_result_of(run, analysis) != NULL)
        return nadir_run_result_of(run, analysis);

    /* A rank that found the result in its own cache would miss the others' meetings. */
    g_autoptr(GBytes) result =
        run->ranks != NULL ? analyse(run, analysis, error) : analyse_once(run, analysis, error);
    if (result == NULL)
        return NULL;
    nadir_run_remember(run, analysis, result);
    return nadir_run_result_of(run, analysis);
}

gboolean nadir_run_prepare(NadirRun *run, const NadirSignal *signals, int count, GError **error)
{
    g_autoptr(GPtrArray) nodes = nadir_signals_list_nodes(signals, count);
    for (guint i = 0; i < nodes->len; i++) {
        const NadirNode *node = nodes->pdata[i];
        if (node->operation->analyse != NULL && nadir_run_analyse(run, node, error) == NULL)
            return FALSE;
    }
    return TRUE;
}
