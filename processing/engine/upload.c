#include "engine/upload.h"

static const size_t chunk_bytes = (size_t)16 << 20;

/* An area of a source that the CPU's threads decode, a block each. */
typedef struct {
    NadirEvaluator host;
    NadirSignal source;
    const NadirPlane *staging; /* that takes the blocks; without one they are only cached */
    const NadirRect *blocks;
} Decoding;

static NadirSchedule *schedule_decoding(NadirRun *run, const NadirSignal *source)
{
    NadirDemand demand = {.signals = source, .signal_count = 1, .share = 1};
    return nadir_schedule_new(run, run->engine->cpu, &demand);
}

static gboolean decode_block(int index, gpointer data, GError **error)
{
    const Decoding *decoding = data;
    NadirPlane plane = {0};
    nadir_read_ahead_begin_part(decoding->host.read_ahead, index);
    gboolean done = nadir_evaluate(&decoding->host, &decoding->source, &decoding->blocks[index], 1,
                                   &plane, error);
    nadir_read_ahead_end_part(decoding->host.read_ahead, index);
    if (done && decoding->staging != NULL)
        nadir_backend_copy(decoding->host.backend, decoding->staging, &plane);
    nadir_planes_clear(&plane, 1);
    return done;
}

static gboolean decode_area(Decoding decoding, NadirRect area, NadirJobFunc job, GError **error)
{
    const NadirNode *node = decoding.source.node;
    NadirRun *run = decoding.host.run;
    int count = nadir_rect_count_cells(area, node->block_width, node->block_height);
    g_autofree NadirRect *blocks = g_new(NadirRect, count);
    for (int i = 0; i < count; i++)
        blocks[i] = nadir_rect_cell(area, node->block_width, node->block_height, i);

    NadirSweep sweep = {
        .signals = &decoding.source, .signal_count = 1, .tiles = blocks, .tile_count = count};
    g_autoptr(NadirReadAhead) read_ahead =
        nadir_read_ahead_new(run, decoding.host.schedule, &sweep, 0);
    decoding.host.read_ahead = read_ahead;
    decoding.blocks = blocks;
    return nadir_workers_run(run->engine->workers, count, job, &decoding, error);
}

gboolean nadir_upload(const NadirEvaluator *evaluator, NadirSignal source, const NadirPlane *target,
                      GError **error)
{
    NadirRun *run = evaluator->run;
    NadirBackend *gpu = evaluator->backend;
    const NadirNode *node = source.node;
    int rows = MAX((int)(chunk_bytes / target->pitch) / node->block_height, 1) * node->block_height;

    g_autoptr(NadirSchedule) schedule = schedule_decoding(run, &source);
    NadirPlane in_flight = {0};
    gboolean done = TRUE;
    for (int i = 0; done && i < nadir_divide_up(target->area.height, rows); i++) {
        NadirPlane staging = {.area = nadir_rect_cell(target->area, target->area.width, rows, i),
                              .encoding = target->encoding};
        Decoding decoding = {
            .host = {.run = run, .backend = run->engine->cpu, .schedule = schedule},
            .source = source,
            .staging = &staging};
        done = nadir_backend_allocate_plane(gpu, gpu->pinned, &staging, error) &&
               decode_area(decoding, staging.area, decode_block, error);

        /* The copy before must end, failure or not, before its buffer is used again. */
        done = nadir_backend_finish(gpu, done ? error : NULL) && done;
        nadir_planes_clear(&in_flight, 1);
        in_flight = staging;
        if (done)
            nadir_backend_copy(gpu, target, &in_flight);
    }
    done = nadir_backend_finish(gpu, done ? error : NULL) && done;
    nadir_planes_clear(&in_flight, 1);
    return done;
}

static gboolean decode_block_while_waiting(int index, gpointer data, GError **error)
{
    const Decoding *decoding = data;
    NadirEngine *engine = decoding->host.run->engine;
    if (!engine->is_opening || nadir_engine_cached_bytes(engine) > engine->cpu->budget / 4 * 3)
        return TRUE;
    return decode_block(index, data, error);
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
        Decoding decoding = {
            .host = {.run = run, .backend = run->engine->cpu, .schedule = schedule},
            .source = source};
        NadirRect inside = nadir_rect_intersect(area, nadir_node_bounds(node));
        if (!decode_area(decoding, inside, decode_block_while_waiting, NULL))
            return;
    }
}
