#include "engine/node.h"

#include "base/hash.h"

#include <stdatomic.h>

guint64 nadir_signal_key(NadirSignal signal)
{
    return nadir_hash_bytes(nadir_hash(signal.node->key, signal.output), &signal.transfer,
                            sizeof signal.transfer);
}

static void compute_keys(NadirNode *node)
{
    const char *name = node->operation->name;
    const gint64 shape[] = {node->width,         node->height,        node->output_count,
                            node->encoding.type, node->encoding.fill, node->halo};
    guint64 key = nadir_hash_bytes(node->key, name, strlen(name));
    key = nadir_hash_bytes(key, shape, sizeof shape);
    key = nadir_hash_bytes(key, node->settings, node->settings_size);
    node->own_key = key;
    node->awaits_analysis = node->analysis != NULL || node->operation->analyse != NULL;
    for (int i = 0; i < node->input_count; i++) {
        key = nadir_hash(key, nadir_signal_key(node->inputs[i]));
        node->awaits_analysis |= node->inputs[i].node->awaits_analysis;
    }
    node->key = nadir_hash(key, node->analysis != NULL ? node->analysis->key : 0);
}

static gboolean has_slow_source(const NadirNode *node)
{
    if (node->operation->read != NULL)
        return node->slow_source != NULL && node->operation->list_ranges != NULL;
    for (int i = 0; i < node->input_count; i++)
        if (node->inputs[i].node->has_slow_source)
            return TRUE;
    return FALSE;
}

static int or_default(int value, int fallback)
{
    return value != 0 ? value : fallback;
}

const NadirNode *nadir_node_new(NadirArena *arena, const NadirNode *node)
{
    NadirNode *copy = nadir_arena_copy(arena, node, sizeof *node);
    copy->inputs = nadir_arena_copy(arena, node->inputs, node->input_count * sizeof(NadirSignal));
    copy->settings = nadir_arena_copy(arena, node->settings, node->settings_size);
    if (node->input_count > 0) {
        copy->width = or_default(node->width, node->inputs[0].node->width);
        copy->height = or_default(node->height, node->inputs[0].node->height);
    }
    copy->output_count = or_default(node->output_count, 1);
    copy->shrink = or_default(node->shrink, 1);
    copy->block_width = or_default(node->block_width, NADIR_TILE);
    copy->block_height = or_default(node->block_height, NADIR_TILE);
    copy->has_slow_source = has_slow_source(copy);
    compute_keys(copy);
    return copy;
}

guint64 nadir_node_new_identity(void)
{
    static atomic_uint_fast64_t last;
    return ++last;
}

NadirRect nadir_node_bounds(const NadirNode *node)
{
    return (NadirRect){0, 0, node->width, node->height};
}

double nadir_node_count_bytes(const NadirNode *node)
{
    return (double)node->width * node->height * node->output_count *
           nadir_sample_size(node->encoding.type);
}

/* Turns the range start..end-1 into one that holds the mirror image of each of its positions. */
static void fold(int *start, int *end, int size)
{
    int first = MIN(*start, 2 * size - *end);
    int last = MAX(*end, -*start);
    *start = CLAMP(first, 0, size - 1);
    *end = CLAMP(last, *start + 1, size);
}

NadirRect nadir_node_input_area(const NadirNode *node, const void *analysis, int input,
                                NadirRect area)
{
    if (node->operation->exact_area != NULL)
        return node->operation->exact_area(node, analysis, input, area);
    NadirRect wanted = node->operation->input_area != NULL
                           ? node->operation->input_area(node, input, area)
                           : nadir_rect_grow(area, node->halo);
    const NadirNode *source = node->inputs[input].node;
    int right = nadir_rect_right(wanted);
    int bottom = nadir_rect_bottom(wanted);
    fold(&wanted.x, &right, source->width);
    fold(&wanted.y, &bottom, source->height);
    return nadir_rect_between(wanted.x, wanted.y, right, bottom);
}

static void list_nodes(const NadirNode *node, GHashTable *seen, GPtrArray *nodes)
{
    if (node == NULL || !g_hash_table_add(seen, (gpointer)node))
        return;
    for (int i = 0; i < node->input_count; i++)
        list_nodes(node->inputs[i].node, seen, nodes);
    list_nodes(node->analysis, seen, nodes);
    g_ptr_array_add(nodes, (gpointer)node);
}

GPtrArray *nadir_signals_list_nodes(const NadirSignal *signals, int count)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GPtrArray *nodes = g_ptr_array_new();
    for (int i = 0; i < count; i++)
        list_nodes(signals[i].node, seen, nodes);
    return nodes;
}
