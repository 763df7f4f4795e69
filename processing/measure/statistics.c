#include "measure/statistics.h"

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

static NadirBandStatistics describe(NadirMoments moments, double pixel_km2)
{
    if (moments.count == 0)
        return (NadirBandStatistics){0, NAN, NAN, NAN, NAN, 0 * pixel_km2};
    return (NadirBandStatistics){.count = (guint64)moments.count,
                                 .minimum = moments.minimum,
                                 .maximum = moments.maximum,
                                 .mean = moments.mean,
                                 .deviation = sqrt(MAX(moments.squares, 0) / moments.count),
                                 .km2 = moments.count * pixel_km2};
}

NadirStatistics *nadir_measure(NadirRun *run, const NadirImage *image, NadirRegion region,
                               GError **error)
{
    static const NadirOperation operation = {.name = "region-moments", .analyse = analyse};
    g_autoptr(NadirArena) arena = nadir_arena_new();

    /* The first input says which pixels count. Measured like a band, it gives their number. */
    NadirSignal *inputs = nadir_arena_alloc(arena, NadirSignal, image->band_count + 1);
    inputs[0] = nadir_region_signal(arena, region, &image->grid);
    memcpy(inputs + 1, image->signals, image->band_count * sizeof(NadirSignal));
    NadirRect area = nadir_region_bounds(region, &image->grid);
    NadirNode node = {.operation = &operation,
                      .inputs = inputs,
                      .input_count = image->band_count + 1,
                      NADIR_SETTINGS(area)};
    const NadirMomentsList *list = nadir_run_analyse(run, nadir_node_new(arena, &node), error);
    if (list == NULL)
        return NULL;

    const NadirMoments *moments = nadir_moments_of(list);
    double pixel_km2 = nadir_grid_pixel_km2(&image->grid);
    NadirStatistics *statistics =
        g_malloc(sizeof *statistics + image->band_count * sizeof(NadirBandStatistics));
    *statistics = (NadirStatistics){(guint64)moments[0].count, moments[0].count * pixel_km2,
                                    image->band_count};
    for (int i = 0; i < image->band_count; i++)
        statistics->bands[i] = describe(moments[i + 1], pixel_km2);
    return statistics;
}
