#include "raster/areas.h"

#include "engine/analysis.h"
#include "raster/operations/tally.h"

/* The largest pixel has this many units. Whole numbers add up alike in any order. */
static const double max_pixel_units = 1 << 24;

static gboolean read_areas(const NadirNode *node, const NadirPlane *output, GError **error)
{
    const NadirGround *ground = node->source;
    NadirRect area = output->area;
    for (int y = area.y; y < nadir_rect_bottom(area); y++) {
        float *row = nadir_plane_at(output, area.x, y);
        for (int i = 0; i < area.width; i++)
            row[i] = (float)rint(nadir_ground_km2_at(ground, area.x + i, y) *
                                 (max_pixel_units / ground->largest_km2));
    }
    return TRUE;
}

NadirSignal nadir_ground_signal(NadirArena *arena, const NadirGround *ground, const NadirGrid *grid,
                                double *unit_km2)
{
    static const NadirOperation operation = {.name = "ground", .read = read_areas};
    *unit_km2 = ground->largest_km2 / max_pixel_units;
    NadirNode node = {.operation = &operation,
                      .encoding = NADIR_VALUES,
                      .width = grid->width,
                      .height = grid->height,
                      .source = (void *)ground,
                      .key = nadir_grid_key(grid)};
    return nadir_node_output(nadir_node_new(arena, &node), 0);
}

static GBytes *sum_class_units(const NadirNode *node, NadirRun *run, GError **error)
{
    NadirTally units = {0};
    NadirReduction reduction = {.kernel = node->operation->name,
                                .counters = units.pixels,
                                .counter_count = G_N_ELEMENTS(units.pixels)};
    const NadirRect *area = node->settings;
    if (!nadir_reduce(run, node, &reduction, *area, NULL, error))
        return NULL;
    return g_bytes_new(&units, sizeof units);
}

gboolean nadir_measure_classes(NadirRun *run, const NadirImage *image, NadirRect area,
                               NadirClassAreas *areas, GError **error)
{
    static const NadirOperation operation = {.name = "weigh-classes", .analyse = sum_class_units};
    g_autoptr(NadirArena) arena = nadir_arena_new();
    const NadirGround *ground = nadir_ground_measure(arena, &image->grid);
    const NadirTally *pixels = nadir_tally(run, *image->signals, area, error);
    if (pixels == NULL)
        return FALSE;

    /* Where all pixels have one area, that is the unit. */
    const NadirTally *units = pixels;
    double unit_km2 = ground->km2;
    if (ground->lattice != NULL) {
        NadirSignal inputs[] = {*image->signals,
                                nadir_ground_signal(arena, ground, &image->grid, &unit_km2)};
        NadirNode node = {
            .operation = &operation, .inputs = inputs, .input_count = 2, NADIR_SETTINGS(area)};
        units = nadir_run_analyse(run, nadir_node_new(arena, &node), error);
        if (units == NULL)
            return FALSE;
    }
    for (guint code = 0; code < G_N_ELEMENTS(areas->pixels); code++) {
        areas->pixels[code] = pixels->pixels[code];
        areas->km2[code] = (double)units->pixels[code] * unit_km2;
    }
    return TRUE;
}

double nadir_hectares(double km2)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.12g", 100 * km2), NULL);
}
