#include "cli/bench-inputs.h"

#include "engine/pool.h"
#include "engine/sweep.h"
#include "raster/operations/pointwise.h"

/* One band, with a plane for each of its tiles along rows. */
typedef struct {
    int count;
    NadirPlane tiles[];
} HeldBand;

static void free_held(gpointer data)
{
    HeldBand *held = data;
    nadir_planes_clear(held->tiles, held->count);
    g_free(held);
}

static gboolean hold_tile(int index, const NadirPlane *planes, gpointer data, GError **error)
{
    HeldBand **bands = data;
    for (int i = 0; bands[i] != NULL; i++)
        bands[i]->tiles[index] = nadir_plane_view(&planes[i], planes[i].area);
    return TRUE;
}

static gboolean read_tile(const NadirNode *node, const NadirPlane *outputs, GError **error)
{
    const HeldBand *held = node->source;
    NadirRect area = outputs->area;
    const NadirPlane *tile =
        &held->tiles[area.y / NADIR_TILE * nadir_divide_up(node->width, NADIR_TILE) +
                     area.x / NADIR_TILE];
    for (int y = area.y; y < nadir_rect_bottom(area); y++)
        memcpy(nadir_plane_at(outputs, area.x, y), nadir_plane_at(tile, area.x, y),
               (size_t)area.width * nadir_sample_size(node->encoding.type));
    return TRUE;
}

const NadirImage *nadir_bench_hold(NadirRun *run, NadirArena *arena, const NadirImage *image,
                                   NadirRect area, gboolean as_floats, GError **error)
{
    static const NadirOperation operation = {.name = "held", .read = read_tile};
    NadirImage *copy = nadir_image_copy(arena, image);
    copy->grid.width = area.width;
    copy->grid.height = area.height;
    copy->side_band_count = 0;

    NadirSignal *signals = nadir_arena_alloc(arena, NadirSignal, image->band_count);
    HeldBand **bands = nadir_arena_alloc(arena, HeldBand *, image->band_count + 1);
    NadirSweep sweep = {.signals = signals,
                        .signal_count = image->band_count,
                        .take_tile = hold_tile,
                        .data = bands};
    g_autofree NadirRect *tiles = nadir_tiles_new(area, NADIR_TILE, &sweep.tile_count);
    sweep.tiles = tiles;
    for (int i = 0; i < image->band_count; i++) {
        signals[i] =
            as_floats ? nadir_signal_resolve(arena, image->signals[i], 0) : image->signals[i];
        bands[i] = nadir_arena_keep(
            arena, g_malloc0(sizeof(HeldBand) + sweep.tile_count * sizeof(NadirPlane)), free_held);
        bands[i]->count = sweep.tile_count;
        NadirNode source = {.operation = &operation,
                            .encoding = signals[i].node->encoding,
                            .width = area.width,
                            .height = area.height,
                            .source = bands[i],
                            .key = nadir_node_new_identity()};
        copy->signals[i] =
            (NadirSignal){.node = nadir_node_new(arena, &source), .transfer = signals[i].transfer};
    }
    return nadir_sweep(run, &sweep, error) ? copy : NULL;
}

static gboolean drop_tile(int index, const NadirPlane *planes, gpointer data, GError **error)
{
    return TRUE;
}

static gboolean drop_strip(const NadirStrip *strip, gpointer data, GError **error)
{
    return TRUE;
}

gboolean nadir_bench_compute(NadirRun *run, const NadirImage *image, GError **error)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    g_autofree NadirSignal *signals = g_new(NadirSignal, image->band_count);
    for (int i = 0; i < image->band_count; i++)
        signals[i] = image->signals[i].transfer.kind != NADIR_TRANSFER_NONE
                         ? nadir_signal_resolve(arena, image->signals[i], 0)
                         : image->signals[i];

    NadirSweep sweep = {.signals = signals,
                        .signal_count = image->band_count,
                        .take_tile = drop_tile,
                        .take_strip = drop_strip};
    g_autofree NadirRect *tiles =
        nadir_tiles_new(nadir_grid_bounds(&image->grid), NADIR_TILE, &sweep.tile_count);
    sweep.tiles = tiles;
    return nadir_sweep(run, &sweep, error);
}

static gboolean draw_gaps(const NadirNode *node, const NadirPlane *outputs, GError **error)
{
    const int period = 32;
    const int widest = 14;
    const int columns_per_row = 7;
    const int middle = node->width / 2;
    NadirRect area = outputs->area;
    for (int y = area.y; y < nadir_rect_bottom(area); y++) {
        for (int x = area.x; x < nadir_rect_right(area); x++) {
            /* Both are in half rows. */
            int gap_height = 2 * widest * abs(x - middle) / MAX(middle, 1);
            int position = (y + x / columns_per_row) % period * 2 + 1;
            *(guint8 *)nadir_plane_at(outputs, x, y) = position >= gap_height;
        }
    }
    return TRUE;
}

const NadirImage *nadir_bench_cut_gaps(NadirArena *arena, const NadirImage *image)
{
    static const NadirOperation operation = {.name = "gaps", .read = draw_gaps};
    NadirNode validity = {.operation = &operation,
                          .encoding = {.type = NADIR_UINT8},
                          .width = image->grid.width,
                          .height = image->grid.height};
    NadirSignal is_valid = nadir_node_output(nadir_node_new(arena, &validity), 0);
    NadirImage *cut = nadir_image_copy(arena, image);
    for (int i = 0; i < image->band_count; i++)
        cut->signals[i] = nadir_signal_mask(arena, image->signals[i], is_valid);
    return cut;
}
