#include "methods/statistics/statistics.h"

#include "engine/analysis.h"

enum {
    MANY_BANDS = 16,
    SMALL_BLOCK = 64, /* a thread holds a block of every band at once */
};

static void merge(void *total, const void *partial)
{
    NadirMomentsList *list = total;
    list->input_count = ((const NadirMomentsList *)partial)->input_count;
    NadirMoments *moments = nadir_moments_of(list);
    for (int i = 0; i < list->input_count; i++)
        moments[i] = nadir_moments_merge(moments[i], nadir_moments_of(partial)[i]);
}

static GBytes *analyse(const NadirNode *node, NadirRun *run, GError **error)
{
    NadirRect area = *(const NadirRect *)node->settings;
    NadirReduction reduction = {.kernel = node->operation->name,
                                .partial_size = nadir_moments_list_size(node->input_count),
                                .block_size = node->input_count > MANY_BANDS ? SMALL_BLOCK : 0,
                                .merge = merge};
    g_autofree NadirMomentsList *total = g_malloc0(reduction.partial_size);
    if (!nadir_rect_is_empty(area) && !nadir_reduce(run, node, &reduction, area, total, error))
        return NULL;
    return g_bytes_new_take(g_steal_pointer(&total), reduction.partial_size);
}

const NadirMoments *nadir_measure_moments(NadirRun *run, NadirSignal inside,
                                          const NadirSignal *signals, int count, NadirRect area,
                                          GError **error)
{
    static const NadirOperation operation = {.name = "region-moments", .analyse = analyse};
    g_autoptr(NadirArena) arena = nadir_arena_new();
    NadirSignal *inputs = nadir_arena_alloc(arena, NadirSignal, count + 1);
    inputs[0] = inside;
    memcpy(inputs + 1, signals, count * sizeof(NadirSignal));
    NadirNode node = {
        .operation = &operation, .inputs = inputs, .input_count = count + 1, NADIR_SETTINGS(area)};
    const NadirMomentsList *list = nadir_run_analyse(run, nadir_node_new(arena, &node), error);
    return list != NULL ? nadir_moments_of(list) : NULL;
}
