#include "raster/operations/tally.h"

#include "engine/analysis.h"
#include "engine/sweep.h"

void nadir_tally_merge(void *total, const void *partial)
{
    NadirTally *sum = total;
    const NadirTally *part = partial;
    for (guint code = 0; code < G_N_ELEMENTS(sum->pixels); code++)
        sum->pixels[code] += part->pixels[code];
}

static GBytes *analyse(const NadirNode *node, NadirRun *run, GError **error)
{
    static const NadirReduction reduction = {
        .kernel = "tally", .partial_size = sizeof(NadirTally), .merge = nadir_tally_merge};
    NadirTally total = {0};
    if (!nadir_reduce(run, node, &reduction, *(const NadirRect *)node->settings, &total, error))
        return NULL;
    return g_bytes_new(&total, sizeof total);
}

static const NadirNode *new_node(NadirArena *arena, NadirSignal classes, NadirRect area)
{
    static const NadirOperation tally = {.name = "tally", .analyse = analyse};
    NadirNode node = {
        .operation = &tally, .inputs = &classes, .input_count = 1, NADIR_SETTINGS(area)};
    return nadir_node_new(arena, &node);
}

const NadirTally *nadir_tally(NadirRun *run, NadirSignal classes, NadirRect area, GError **error)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    return nadir_run_analyse(run, new_node(arena, classes, area), error);
}

void nadir_tally_remember(NadirRun *run, NadirSignal classes, NadirRect area,
                          const NadirTally *tally)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    g_autoptr(GBytes) result = g_bytes_new(tally, sizeof *tally);
    nadir_run_remember(run, new_node(arena, classes, area), result);
}

gboolean nadir_find_data(NadirRun *run, NadirSignal signal, NadirRect area, gboolean *found,
                         GError **error)
{
    *found = FALSE;
    for (int i = 0; !*found && i < nadir_divide_up(area.height, NADIR_TILE); i++) {
        NadirRect rows = nadir_rect_cell(area, area.width, NADIR_TILE, i);
        g_autofree float *values = nadir_read_values(run, &signal, 1, rows, error);
        if (values == NULL)
            return FALSE;
        for (size_t pixel = 0; !*found && pixel < (size_t)rows.width * rows.height; pixel++)
            *found = !nadir_is_missing(values[pixel]);
    }
    return TRUE;
}
