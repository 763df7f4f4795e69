#include "source/formats/source-area.h"

#include "base/error.h"

const NadirPlane *nadir_source_planes_new(NadirArena *arena, const NadirNode *node, NadirRect area,
                                          GError **error)
{
    size_t pitch = (size_t)area.width * nadir_sample_size(node->encoding.type);
    size_t plane_bytes = pitch * area.height;
    char *bytes = nadir_arena_keep(arena, g_try_malloc0_n(plane_bytes, node->output_count), g_free);
    if (bytes == NULL) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_MEMORY,
                    _("One of its tiles does not fit in memory."));
        return NULL;
    }
    NadirPlane *planes = nadir_arena_alloc(arena, NadirPlane, node->output_count);
    for (int i = 0; i < node->output_count; i++)
        planes[i] = (NadirPlane){.data = bytes + i * plane_bytes,
                                 .pitch = (ptrdiff_t)pitch,
                                 .area = area,
                                 .grid_width = node->width,
                                 .grid_height = node->height,
                                 .encoding = node->encoding};
    return planes;
}

static void copy_overlap(const NadirPlane *to, const NadirPlane *from)
{
    NadirRect overlap = nadir_rect_intersect(to->area, from->area);
    size_t row_bytes = (size_t)overlap.width * nadir_sample_size(from->encoding.type);
    for (int y = overlap.y; y < nadir_rect_bottom(overlap); y++)
        memcpy(nadir_plane_at(to, overlap.x, y), nadir_plane_at(from, overlap.x, y), row_bytes);
}

static gboolean copy_block(const NadirNode *node, NadirRect block, const NadirPlane *outputs,
                           GError **error)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    const NadirPlane *planes = nadir_source_planes_new(arena, node, block, error);
    if (planes == NULL || !node->operation->read(node, planes, error))
        return FALSE;
    for (int i = 0; i < node->output_count; i++)
        copy_overlap(&outputs[i], &planes[i]);
    return TRUE;
}

/* The least that the node can read to cover an area. */
static NadirRect align_to_blocks(const NadirNode *node, NadirRect area)
{
    int width = node->block_width;
    int height = node->row_step > 0 ? node->row_step : node->block_height;
    NadirRect aligned =
        nadir_rect_between(area.x - area.x % width, area.y - area.y % height,
                           nadir_divide_up(nadir_rect_right(area), width) * width,
                           nadir_divide_up(nadir_rect_bottom(area), height) * height);
    return nadir_rect_intersect(aligned, nadir_node_bounds(node));
}

gboolean nadir_source_read_area(const NadirNode *node, const NadirPlane *outputs, GError **error)
{
    NadirRect wanted = nadir_rect_intersect(outputs->area, nadir_node_bounds(node));
    if (nadir_rect_is_empty(wanted))
        return TRUE;
    NadirRect aligned = align_to_blocks(node, wanted);
    int count = nadir_rect_count_cells(aligned, node->block_width, node->block_height);
    for (int i = 0; i < count; i++)
        if (!copy_block(node, nadir_rect_cell(aligned, node->block_width, node->block_height, i),
                        outputs, error))
            return FALSE;
    return TRUE;
}
