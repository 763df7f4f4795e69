#include "engine/rounds.h"

#include "engine/evaluate.h"
#include "engine/sweep.h"

typedef struct {
    NadirRun *run;
    const NadirNode *node;
    const NadirReduction *reduction;
    int tile_count;
    void *result;
} Attempt;

/* Ends the sweep as soon as it turns out to work in parts. */
static gboolean give_up(GError **error)
{
    g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK, "not resident");
    return FALSE;
}

static gboolean refuse_tile(int index, const NadirPlane *planes, gpointer data, GError **error)
{
    return give_up(error);
}

static gboolean run_on_strip(const NadirStrip *strip, gpointer data, GError **error)
{
    const Attempt *attempt = data;
    if (strip->count < attempt->tile_count)
        return give_up(error);

    NadirBackend *gpu = attempt->run->engine->gpu;
    size_t size = attempt->reduction->partial_size;
    g_autoptr(NadirBuffer) buffer = nadir_backend_allocate(gpu, gpu->pool, size, error);
    if (buffer == NULL)
        return FALSE;
    NadirEvaluator evaluator = {.run = attempt->run, .backend = gpu};
    NadirTask task = {.area = strip->planes->area,
                      .settings = attempt->reduction->settings,
                      .inputs = strip->planes,
                      .input_count = attempt->node->input_count,
                      .partials = nadir_buffer_data(buffer)};
    if (!nadir_evaluator_run_kernel(&evaluator, attempt->reduction->kernel, attempt->node->step,
                                    &task, error))
        return FALSE;
    g_autoptr(NadirBuffer) result = nadir_backend_download(gpu, task.partials, size, error);
    if (result != NULL)
        memcpy(attempt->result, nadir_buffer_data(result), size);
    return result != NULL;
}

gboolean nadir_run_resident(NadirRun *run, const NadirNode *node, const NadirReduction *reduction,
                            void *result, gboolean *has_run, GError **error)
{
    *has_run = FALSE;
    if (run->cpu_only || nadir_ranks_count(run->ranks) > 1 || nadir_engine_gpu(run->engine) == NULL)
        return TRUE;

    Attempt attempt = {.run = run, .node = node, .reduction = reduction, .result = result};
    g_autofree NadirRect *tiles =
        nadir_tiles_new(nadir_node_bounds(node), NADIR_TILE, &attempt.tile_count);
    NadirSweep sweep = {.signals = node->inputs,
                        .signal_count = node->input_count,
                        .tiles = tiles,
                        .tile_count = attempt.tile_count,
                        .take_tile = refuse_tile,
                        .take_strip = run_on_strip,
                        .data = &attempt,
                        .is_analysis = TRUE};
    g_autoptr(GError) failure = NULL;
    *has_run = nadir_sweep(run, &sweep, &failure);
    if (*has_run || g_error_matches(failure, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK))
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
}

static gboolean may_keep(const NadirRun *run)
{
    return run->is_live && run->ranks == NULL;
}

void nadir_run_keep(NadirRun *run, guint64 key, const void *data, size_t size)
{
    if (may_keep(run) && nadir_cache_try_claim(run->engine->analyses, key)) {
        g_autoptr(GBytes) bytes = g_bytes_new(data, size);
        nadir_cache_complete(run->engine->analyses, key, bytes,
                             (NadirCacheEntryInfo){.bytes = size});
    }
}

GBytes *nadir_run_recall(NadirRun *run, guint64 key)
{
    return may_keep(run) ? nadir_cache_peek(run->engine->analyses, key) : NULL;
}
