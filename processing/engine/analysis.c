#include "engine/analysis.h"

#include "engine/evaluate.h"
#include "engine/sweep.h"

static const size_t batch_bytes = (size_t)32 << 20;

/* Some rows of blocks, whose partials are held until they are merged. */
typedef struct {
    NadirRun *run;
    const NadirNode *node;
    const NadirReduction *reduction;
    int block_size;
    char *partials;
} Batch;

static gboolean accumulate(const Batch *batch, NadirBackend *backend, const NadirPlane *planes,
                           void *partials, GError **error)
{
    NadirEvaluator evaluator = {.run = batch->run, .backend = backend};
    NadirTask task = {.area = planes[0].area,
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
    return accumulate(batch, batch->run->engine->cpu, planes, partial, error);
}

static gboolean accumulate_strip(const NadirStrip *strip, gpointer data, GError **error)
{
    const Batch *batch = data;
    NadirBackend *gpu = batch->run->engine->gpu;
    size_t size = strip->count * batch->reduction->partial_size;
    g_autoptr(NadirBuffer) buffer = nadir_backend_allocate(gpu, gpu->pool, size, error);
    if (buffer == NULL)
        return FALSE;

    gpu->device->clear(nadir_buffer_data(buffer), size);
    if (!accumulate(batch, gpu, strip->planes, nadir_buffer_data(buffer), error))
        return FALSE;
    gpu->device->copy(batch->partials + strip->first * batch->reduction->partial_size, size,
                      nadir_buffer_data(buffer), size, size, 1);
    return nadir_backend_finish(gpu, error);
}

gboolean nadir_reduce(NadirRun *run, const NadirNode *node, const NadirReduction *reduction,
                      NadirRect area, void *total, GError **error)
{
    int side = reduction->block_size != 0 ? reduction->block_size : NADIR_TILE;
    size_t row_bytes = nadir_divide_up(area.width, side) * reduction->partial_size;
    int rows = (int)CLAMP(batch_bytes / row_bytes, 1, (size_t)nadir_divide_up(area.height, side));
    g_autofree char *partials = g_malloc(rows * row_bytes);
    Batch batch = {run, node, reduction, side, partials};

    for (int i = 0; i < nadir_divide_up(area.height, rows * side); i++) {
        NadirSweep sweep = {.signals = node->inputs,
                            .signal_count = node->input_count,
                            .take_tile = accumulate_tile,
                            .take_strip = accumulate_strip,
                            .data = &batch};
        g_autofree NadirRect *blocks = nadir_tiles_new(
            nadir_rect_cell(area, area.width, rows * side, i), side, &sweep.tile_count);
        sweep.tiles = blocks;
        if (!nadir_sweep(run, &sweep, error))
            return FALSE;
        for (int block = 0; block < sweep.tile_count; block++)
            reduction->merge(total, partials + block * reduction->partial_size);
    }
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

const void *nadir_run_analyse(NadirRun *run, const NadirNode *analysis, GError **error)
{
    if (nadir_run_result_of(run, analysis) != NULL)
        return nadir_run_result_of(run, analysis);

    NadirCache *cache = run->engine->analyses;
    g_autoptr(GBytes) result = nadir_cache_get_or_claim(cache, analysis->key);
    if (result == NULL) {
        if (analysis->analysis == NULL || nadir_run_analyse(run, analysis->analysis, error) != NULL)
            result = analysis->operation->analyse(analysis, run, error);
        nadir_cache_settle(cache, analysis->key, result,
                           result != NULL ? g_bytes_get_size(result) : 0);
    }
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
