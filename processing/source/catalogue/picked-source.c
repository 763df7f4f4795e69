#include "source/catalogue/picked-source.h"

#include "raster/resample/align.h"

enum {
    MIN_OVERVIEW_SIDE = 64,
};

NadirPickedSource nadir_picked_source_reduce(NadirPickedSource source, double factor_x,
                                             double factor_y)
{
    const double min_scale = 0.95; /* since writers round the size of an overview either way */
    NadirPicking *picking = &source.picking;
    picking->scale_x *= factor_x;
    picking->scale_y *= factor_y;
    while (source.node->overview != NULL) {
        const NadirNode *overview = source.node->overview;
        double ratio_x = (double)overview->width / source.node->width;
        double ratio_y = (double)overview->height / source.node->height;
        if (picking->scale_x * ratio_x < min_scale)
            break;
        source.node = overview;
        *picking = (NadirPicking){.scale_x = picking->scale_x * ratio_x,
                                  .offset_x = picking->offset_x * ratio_x,
                                  .scale_y = picking->scale_y * ratio_y,
                                  .offset_y = picking->offset_y * ratio_y};
    }
    return source;
}

static int pick_column(NadirPickedSource source, int x)
{
    return nadir_pick(x, source.picking.scale_x, source.picking.offset_x);
}

static int pick_row(NadirPickedSource source, int y)
{
    return nadir_pick(y, source.picking.scale_y, source.picking.offset_y);
}

/* The whole blocks of the source that an area picks from. */
static NadirRect find_blocks(NadirPickedSource source, NadirRect area)
{
    const NadirNode *node = source.node;
    NadirRect wanted = nadir_rect_intersect(
        nadir_node_bounds(node),
        nadir_rect_between(pick_column(source, area.x), pick_row(source, area.y),
                           pick_column(source, nadir_rect_right(area) - 1) + 1,
                           pick_row(source, nadir_rect_bottom(area) - 1) + 1));
    if (nadir_rect_is_empty(wanted))
        return (NadirRect){0};
    int width = node->block_width;
    int height = node->block_height;
    return nadir_rect_intersect(
        nadir_node_bounds(node),
        nadir_rect_between(wanted.x / width * width, wanted.y / height * height,
                           nadir_divide_up(nadir_rect_right(wanted), width) * width,
                           nadir_divide_up(nadir_rect_bottom(wanted), height) * height));
}

static gboolean copy_from_block(NadirPickedSource source, NadirRect area, const NadirPlane *plane,
                                GError **error)
{
    const NadirNode *node = source.node;
    size_t size = nadir_sample_size(node->encoding.type);
    g_autofree char *samples = g_malloc_n((size_t)area.width * area.height, size);
    NadirPlane block = {.data = samples,
                        .pitch = (ptrdiff_t)(area.width * size),
                        .area = area,
                        .grid_width = node->width,
                        .grid_height = node->height,
                        .encoding = node->encoding};
    if (!node->operation->read(node, &block, error))
        return FALSE;
    for (int y = plane->area.y; y < nadir_rect_bottom(plane->area); y++) {
        int row = pick_row(source, y);
        if (row < area.y || row >= nadir_rect_bottom(area))
            continue;
        for (int x = plane->area.x; x < nadir_rect_right(plane->area); x++) {
            int column = pick_column(source, x);
            if (column >= area.x && column < nadir_rect_right(area))
                memcpy(nadir_plane_at(plane, x, y), nadir_plane_at(&block, column, row), size);
        }
    }
    return TRUE;
}

static gboolean is_identity(NadirPicking picking)
{
    const double tolerance = 1e-9;
    return fabs(picking.scale_x - 1) < tolerance && fabs(picking.scale_y - 1) < tolerance &&
           picking.offset_x == 0 && picking.offset_y == 0;
}

gboolean nadir_picked_source_read(NadirPickedSource source, const NadirPlane *plane, GError **error)
{
    const NadirNode *node = source.node;
    NadirRect blocks = find_blocks(source, plane->area);
    int count = nadir_rect_count_cells(blocks, node->block_width, node->block_height);
    if (count == 1 && is_identity(source.picking) &&
        memcmp(&blocks, &plane->area, sizeof blocks) == 0)
        return node->operation->read(node, plane, error);
    for (int i = 0; i < count; i++) {
        NadirRect block = nadir_rect_cell(blocks, node->block_width, node->block_height, i);
        if (!copy_from_block(source, block, plane, error))
            return FALSE;
    }
    return TRUE;
}

void nadir_picked_source_list_ranges(NadirPickedSource source, NadirRect area, GArray *ranges)
{
    NadirRect blocks = find_blocks(source, area);
    if (source.node->has_slow_source && !nadir_rect_is_empty(blocks))
        source.node->operation->list_ranges(source.node, blocks, ranges);
}

/* `picked` is a pick from `stored`. */
static const NadirNode *add_overviews(NadirArena *arena, NadirSignal stored,
                                      const NadirNode *picked)
{
    const NadirPickedSource full = {.node = stored.node,
                                    .picking = *(const NadirPicking *)picked->settings};
    int top_level = 0;
    while (MAX(picked->width, picked->height) >> (top_level + 1) >= MIN_OVERVIEW_SIDE)
        top_level++;
    const NadirNode *coarser = NULL;
    for (int level = top_level; level >= 0; level--) {
        NadirPickedSource source = full;
        if (level > 0)
            source = nadir_picked_source_reduce(full, 1 << level, 1 << level);
        NadirNode node = *nadir_signal_pick(arena, nadir_node_output(source.node, stored.output),
                                            source.picking, nadir_level_size(picked->width, level),
                                            nadir_level_size(picked->height, level))
                              .node;
        node.overview = coarser;
        node.key = 0;
        coarser = nadir_node_new(arena, &node);
    }
    return coarser;
}

const NadirImage *nadir_image_place(NadirArena *arena, const NadirImage *image,
                                    const NadirGrid *grid, GError **error)
{
    const NadirImage *aligned =
        nadir_image_align(arena, image, grid, NADIR_RESAMPLE_NEAREST, 0, error);
    if (aligned == NULL || aligned == image)
        return aligned;
    NadirImage *placed = nadir_image_copy(arena, aligned);
    for (int i = 0; i < placed->band_count; i++) {
        NadirSignal *signal = &placed->signals[i];
        if (nadir_signal_unpick(*signal, &image->grid).node == image->signals[i].node)
            signal->node = add_overviews(arena, image->signals[i], signal->node);
    }
    return placed;
}
