#include "engine/evaluate.h"

#include "core/hash.h"
#include "engine/analysis.h"
#include "engine/upload.h"

enum {
    RECENT_PLANES = 20
};

/* A ring of the planes that one thread made last. */
struct NadirRecent {
    NadirSignal signals[RECENT_PLANES];
    NadirPlane planes[RECENT_PLANES];
    int next;
};

/* The planes of one cache entry. */
typedef struct {
    int count;
    NadirPlane planes[];
} Block;

static gboolean evaluate_signal(const NadirEvaluator *evaluator, NadirSignal signal, NadirRect area,
                                NadirPlane *plane, GError **error);
static gboolean prefetch(const NadirEvaluator *evaluator, NadirSignal signal, NadirRect area,
                         GError **error);

static void remember(NadirRecent *recent, NadirSignal signal, const NadirPlane *plane)
{
    if (recent == NULL)
        return;
    nadir_planes_clear(&recent->planes[recent->next], 1);
    recent->signals[recent->next] = signal;
    recent->planes[recent->next] = nadir_plane_view(plane, plane->area);
    recent->next = (recent->next + 1) % RECENT_PLANES;
}

static gboolean recall(const NadirRecent *recent, NadirSignal signal, NadirRect area,
                       NadirPlane *plane)
{
    for (int i = 0; recent != NULL && i < RECENT_PLANES; i++) {
        if (recent->signals[i].node != signal.node || recent->signals[i].output != signal.output)
            continue;
        NadirRect common = nadir_rect_intersect(recent->planes[i].area, area);
        if (common.width == area.width && common.height == area.height) {
            *plane = nadir_plane_view(&recent->planes[i], area);
            return TRUE;
        }
    }
    return FALSE;
}

/* Evaluates each signal over its own area, unless that is empty. */
static gboolean evaluate_signals(const NadirEvaluator *evaluator, const NadirSignal *signals,
                                 const NadirRect *areas, int count, NadirPlane *planes,
                                 GError **error)
{
    gboolean done = !g_cancellable_set_error_if_cancelled(evaluator->run->cancellable, error);
    for (int i = 0; done && i < count; i++)
        done = nadir_rect_is_empty(areas[i]) || prefetch(evaluator, signals[i], areas[i], error);
    for (int i = 0; done && i < count; i++)
        done = nadir_rect_is_empty(areas[i]) ||
               evaluate_signal(evaluator, signals[i], areas[i], &planes[i], error);
    return done;
}

static gboolean evaluate_together(const NadirEvaluator *evaluator, const NadirSignal *signals,
                                  const NadirRect *areas, int count, NadirPlane *planes,
                                  GError **error)
{
    if (evaluator->recent != NULL)
        return evaluate_signals(evaluator, signals, areas, count, planes, error);
    NadirRecent recent = {0};
    NadirEvaluator sharing = *evaluator;
    sharing.recent = &recent;
    gboolean done = evaluate_signals(&sharing, signals, areas, count, planes, error);
    nadir_planes_clear(recent.planes, RECENT_PLANES);
    return done;
}

static gboolean on_device(const NadirEvaluator *evaluator)
{
    return evaluator->backend->device != NULL;
}

static const NadirNode *variant(const NadirEvaluator *evaluator, const NadirNode *node)
{
    return node->on_cpu != NULL && !on_device(evaluator) ? node->on_cpu : node;
}

static gboolean allocate_planes(const NadirEvaluator *evaluator, const NadirNode *node,
                                NadirRect area, NadirPlane *planes, int count, GError **error)
{
    NadirBackend *backend = evaluator->backend;
    for (int i = 0; i < count; i++) {
        planes[i] = (NadirPlane){.area = area,
                                 .grid_width = node->width,
                                 .grid_height = node->height,
                                 .encoding = node->encoding};
        if (!nadir_backend_allocate_plane(backend, backend->pool, &planes[i], error))
            return FALSE;
    }
    return TRUE;
}

gboolean nadir_evaluator_run_kernel(const NadirEvaluator *evaluator, const char *kernel, int step,
                                    const NadirTask *task, GError **error)
{
    gint64 start = g_get_monotonic_time();
    gboolean done = nadir_backend_run(evaluator->backend, kernel, task, error);
    int sharers = on_device(evaluator) ? 1 : evaluator->run->engine->thread_count;
    evaluator->run->step_microseconds[step] +=
        nadir_divide_up((int)MIN(g_get_monotonic_time() - start, G_MAXINT / 2), sharers);
    return done;
}

static NadirRect input_area(const NadirEvaluator *evaluator, const NadirNode *node, int input,
                            NadirRect piece)
{
    if (node->operation->exact_area == NULL)
        return nadir_node_input_area(node, input, piece);
    const void *analysis = nadir_run_result_of(evaluator->run, node->analysis);
    return node->operation->exact_area(node, analysis, input, piece);
}

static gboolean compute_piece(const NadirEvaluator *evaluator, const NadirNode *node,
                              NadirRect piece, const NadirPlane *outputs, GError **error)
{
    g_autofree NadirPlane *inputs = g_new0(NadirPlane, node->input_count);
    g_autofree NadirRect *areas = g_new(NadirRect, node->input_count);
    for (int i = 0; i < node->input_count; i++)
        areas[i] = input_area(evaluator, node, i, piece);
    gboolean done = (node->operation->shares_work ? evaluate_together : evaluate_signals)(
        evaluator, node->inputs, areas, node->input_count, inputs, error);
    if (done) {
        NadirTask task = {.area = piece,
                          .settings = node->settings,
                          .analysis = nadir_run_result_of(evaluator->run, node->analysis),
                          .inputs = inputs,
                          .input_count = node->input_count,
                          .outputs = outputs,
                          .output_count = node->output_count};
        done =
            nadir_evaluator_run_kernel(evaluator, node->operation->name, node->step, &task, error);
    }
    nadir_planes_clear(inputs, node->input_count);
    return done;
}

static int strip_rows(const NadirEvaluator *evaluator, const NadirNode *node)
{
    gint64 rows = (gint64)evaluator->strip_rows * node->height;
    return (int)MIN((rows + evaluator->scene_rows - 1) / evaluator->scene_rows, node->height);
}

/* A node that shrinks its inputs works in pieces, so that they stay the size of a tile. */
static gboolean compute(const NadirEvaluator *evaluator, const NadirNode *node,
                        const NadirPlane *outputs, GError **error)
{
    NadirRect area = outputs[0].area;
    if (node->shrink == 1 || on_device(evaluator))
        return compute_piece(evaluator, node, area, outputs, error);

    int side = nadir_divide_up(NADIR_TILE, node->shrink);
    for (int i = 0; i < nadir_rect_count_cells(area, side, side); i++)
        if (!compute_piece(evaluator, node, nadir_rect_cell(area, side, side, i), outputs, error))
            return FALSE;
    return TRUE;
}

static gboolean is_cached(const NadirEvaluator *evaluator, const NadirNode *node)
{
    const NadirOperation *operation = node->operation;
    return operation->read != NULL || (node->output_count > 1 && !operation->shares_work) ||
           operation->keep == NADIR_KEEP_ALWAYS ||
           (operation->keep == NADIR_KEEP_LIVE && evaluator->run->is_live);
}

/* A source decodes its bands together, but uploads them one by one. */
static gboolean is_upload(const NadirEvaluator *evaluator, const NadirNode *node)
{
    return on_device(evaluator) && node->operation->read != NULL;
}

static void free_block(gpointer data)
{
    Block *block = data;
    nadir_planes_clear(block->planes, block->count);
    g_free(block);
}

static gboolean fill_block(const NadirEvaluator *evaluator, NadirSignal signal, NadirRect area,
                           Block *block, GError **error)
{
    const NadirNode *node = signal.node;
    if (g_cancellable_set_error_if_cancelled(evaluator->run->cancellable, error))
        return FALSE;
    if (!allocate_planes(evaluator, node, area, block->planes, block->count, error))
        return FALSE;

    if (is_upload(evaluator, node))
        return nadir_upload(evaluator, nadir_node_output(node, signal.output), block->planes,
                            error);
    if (node->operation->read != NULL)
        return node->operation->read(node, block->planes, error);
    return compute(evaluator, node, block->planes, error);
}

/* Computes a block that the caller has claimed, and settles the claim either way. */
static GBytes *settle_block(const NadirEvaluator *evaluator, NadirSignal signal, NadirRect area,
                            guint64 key, GError **error)
{
    int count = is_upload(evaluator, signal.node) ? 1 : signal.node->output_count;
    Block *block = g_malloc0(sizeof(Block) + count * sizeof(NadirPlane));
    block->count = count;
    GBytes *entry = g_bytes_new_with_free_func(block, sizeof *block, free_block, block);

    size_t cost = 0;
    if (fill_block(evaluator, signal, area, block, error))
        cost = count * nadir_buffer_size(block->planes[0].buffer);
    else
        g_clear_pointer(&entry, g_bytes_unref);
    nadir_cache_settle_retained(evaluator->backend->cache, key, entry, cost,
                                signal.node->retention);
    return entry;
}

/* The blocks of a node that an area touches. They are anchored to the node's corner. */
typedef struct {
    NadirRect cover;
    int width, height, count;
} Blocks;

static Blocks find_blocks(const NadirEvaluator *evaluator, const NadirNode *node, NadirRect area)
{
    int width = on_device(evaluator) ? node->width : node->block_width;
    int height = on_device(evaluator) ? strip_rows(evaluator, node) : node->block_height;
    NadirRect cover = nadir_rect_intersect(
        nadir_node_bounds(node),
        nadir_rect_between(area.x / width * width, area.y / height * height,
                           nadir_divide_up(nadir_rect_right(area), width) * width,
                           nadir_divide_up(nadir_rect_bottom(area), height) * height));
    return (Blocks){cover, width, height, nadir_rect_count_cells(cover, width, height)};
}

static guint64 block_key(const NadirEvaluator *evaluator, NadirSignal signal, NadirRect block)
{
    guint64 key = nadir_hash_bytes(signal.node->key, &block, sizeof block);
    return is_upload(evaluator, signal.node) ? nadir_hash(key, signal.output) : key;
}

/* Computes the blocks that no other thread has begun. Neighbouring tiles share blocks, and without
 * this their threads would queue behind each other at every one. */
static gboolean prefetch(const NadirEvaluator *evaluator, NadirSignal signal, NadirRect area,
                         GError **error)
{
    signal.node = variant(evaluator, signal.node);
    if (on_device(evaluator) || !is_cached(evaluator, signal.node))
        return TRUE;
    Blocks blocks = find_blocks(evaluator, signal.node, area);
    for (int i = 0; i < blocks.count; i++) {
        NadirRect block = nadir_rect_cell(blocks.cover, blocks.width, blocks.height, i);
        guint64 key = block_key(evaluator, signal, block);
        if (!nadir_cache_try_claim(evaluator->backend->cache, key))
            continue;
        g_autoptr(GBytes) entry = settle_block(evaluator, signal, block, key, error);
        if (entry == NULL)
            return FALSE;
    }
    return TRUE;
}

static gboolean gather(const NadirEvaluator *evaluator, NadirSignal signal, NadirRect area,
                       NadirPlane *plane, GError **error)
{
    Blocks blocks = find_blocks(evaluator, signal.node, area);
    if (blocks.count > 1 && !allocate_planes(evaluator, signal.node, area, plane, 1, error))
        return FALSE;

    for (int i = 0; i < blocks.count; i++) {
        NadirRect place = nadir_rect_cell(blocks.cover, blocks.width, blocks.height, i);
        guint64 key = block_key(evaluator, signal, place);
        g_autoptr(GBytes) entry = nadir_cache_get_or_claim(evaluator->backend->cache, key);
        if (entry == NULL)
            entry = settle_block(evaluator, signal, place, key, error);
        if (entry == NULL)
            return FALSE;

        const Block *block = g_bytes_get_data(entry, NULL);
        const NadirPlane *stored = &block->planes[block->count > 1 ? signal.output : 0];
        if (blocks.count == 1)
            *plane = nadir_plane_view(stored, area);
        else
            nadir_backend_copy(evaluator->backend, plane, stored);
    }
    if (blocks.count > 1)
        remember(evaluator->recent, signal, plane);
    return TRUE;
}

static gboolean compute_afresh(const NadirEvaluator *evaluator, NadirSignal signal, NadirRect area,
                               NadirPlane *plane, GError **error)
{
    const NadirNode *node = signal.node;
    g_autofree NadirPlane *outputs = g_new0(NadirPlane, node->output_count);
    gboolean done = allocate_planes(evaluator, node, area, outputs, node->output_count, error) &&
                    compute(evaluator, node, outputs, error);
    for (int i = 0; done && i < node->output_count; i++)
        remember(evaluator->recent, nadir_node_output(node, i), &outputs[i]);
    if (done)
        *plane = nadir_plane_view(&outputs[signal.output], area);
    nadir_planes_clear(outputs, node->output_count);
    return done;
}

static gboolean evaluate_signal(const NadirEvaluator *evaluator, NadirSignal signal, NadirRect area,
                                NadirPlane *plane, GError **error)
{
    signal.node = variant(evaluator, signal.node);
    const NadirNode *node = signal.node;
    if (node->operation->lends_input)
        return evaluate_signal(evaluator, node->inputs[0], nadir_node_input_area(node, 0, area),
                               plane, error);
    gboolean done = recall(evaluator->recent, signal, area, plane) ||
                    (is_cached(evaluator, node) ? gather : compute_afresh)(evaluator, signal, area,
                                                                           plane, error);
    plane->transfer = signal.transfer;
    return done;
}

gboolean nadir_evaluate(const NadirEvaluator *evaluator, const NadirSignal *signals, int count,
                        NadirRect area, NadirPlane *planes, GError **error)
{
    g_autofree NadirRect *areas = g_new(NadirRect, count);
    gboolean lends = FALSE;
    for (int i = 0; i < count; i++) {
        areas[i] = area;
        lends = lends || signals[i].node->operation->lends_input;
    }
    return (lends ? evaluate_together : evaluate_signals)(evaluator, signals, areas, count, planes,
                                                          error);
}
