#include "engine/upload.h"

static const size_t chunk_bytes = (size_t)16 << 20;

typedef struct {
    NadirEvaluator host;
    NadirSignal source;
    NadirPlane staging;
} Chunk;

static NadirSchedule *schedule_decoding(NadirRun *run, const NadirSignal *source)
{
    return nadir_schedule_new(run, run->engine->cpu, &(NadirDemand){source, 1, .share = 1});
}

static gboolean stage_block(int index, gpointer data, GError **error)
{
    const Chunk *chunk = data;
    const NadirNode *node = chunk->source.node;
    NadirRect area =
        nadir_rect_cell(chunk->staging.area, node->block_width, node->block_height, index);
    NadirPlane plane = {0};
    gboolean done = nadir_evaluate(&chunk->host, &chunk->source, &area, 1, &plane, error);
    if (done)
        nadir_backend_copy(chunk->host.backend, &chunk->staging, &plane);
    nadir_planes_clear(&plane, 1);
    return done;
}

gboolean nadir_upload(const NadirEvaluator *evaluator, NadirSignal source, const NadirPlane *target,
                      GError **error)
{
    NadirEngine *engine = evaluator->run->engine;
    NadirBackend *gpu = evaluator->backend;
    const NadirNode *node = source.node;
    int rows = MAX((int)(chunk_bytes / target->pitch) / node->block_height, 1) * node->block_height;

    g_autoptr(NadirSchedule) schedule = schedule_decoding(evaluator->run, &source);
    NadirPlane in_flight = {0};
    gboolean done = TRUE;
    for (int i = 0; done && i < nadir_divide_up(target->area.height, rows); i++) {
        Chunk chunk = {
            .host = {evaluator->run, engine->cpu, schedule},
            .source = source,
            .staging = {.area = nadir_rect_cell(target->area, target->area.width, rows, i),
                        .encoding = target->encoding},
        };
        int block_count =
            nadir_rect_count_cells(chunk.staging.area, node->block_width, node->block_height);
        done = nadir_backend_allocate_plane(gpu, gpu->pinned, &chunk.staging, error) &&
               nadir_workers_run(engine->workers, block_count, stage_block, &chunk, error);

        /* The copy before must end, failure or not, before its buffer is used again. */
        done = nadir_backend_finish(gpu, done ? error : NULL) && done;
        nadir_planes_clear(&in_flight, 1);
        in_flight = chunk.staging;
        if (done)
            nadir_backend_copy(gpu, target, &in_flight);
    }
    done = nadir_backend_finish(gpu, done ? error : NULL) && done;
    nadir_planes_clear(&in_flight, 1);
    return done;
}

static gboolean decode_block(int index, gpointer data, GError **error)
{
    const Chunk *chunk = data;
    const NadirNode *node = chunk->source.node;
    NadirEngine *engine = chunk->host.run->engine;
    if (!engine->is_opening || nadir_engine_cached_bytes(engine) > engine->cpu->budget / 4 * 3)
        return TRUE;
    NadirRect area =
        nadir_rect_cell(chunk->staging.area, node->block_width, node->block_height, index);
    NadirPlane plane = {0};
    gboolean done = nadir_evaluate(&chunk->host, &chunk->source, &area, 1, &plane, error);
    nadir_planes_clear(&plane, 1);
    return done;
}

void nadir_decode_ahead(NadirRun *run, const NadirSignal *signals, int count, NadirRect area)
{
    g_autoptr(GPtrArray) nodes = nadir_signals_list_nodes(signals, count);
    for (guint i = 0; i < nodes->len && run->engine->is_opening; i++) {
        const NadirNode *node = nodes->pdata[i];
        if (node->operation->read == NULL)
            continue;
        NadirSignal source = nadir_node_output(node, 0);
        g_autoptr(NadirSchedule) schedule = schedule_decoding(run, &source);
        Chunk chunk = {.host = {run, run->engine->cpu, schedule},
                       .source = source,
                       .staging.area = nadir_rect_intersect(area, nadir_node_bounds(node))};
        int block_count =
            nadir_rect_count_cells(chunk.staging.area, node->block_width, node->block_height);
        if (!nadir_workers_run(run->engine->workers, block_count, decode_block, &chunk, NULL))
            return;
    }
}
