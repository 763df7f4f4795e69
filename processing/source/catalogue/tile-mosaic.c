#include "source/catalogue/tile-mosaic.h"

#include "base/error.h"
#include "raster/resample/align.h"
#include "source/catalogue/picked-source.h"

enum {
    BLOCK_SIDE = 1024, /* as in the Copernicus DEM's files */
};

typedef struct {
    NadirPickedSource *tiles;
    int count;
} Mosaic;

static gboolean read_block(const NadirNode *node, const NadirPlane *outputs, GError **error)
{
    const Mosaic *mosaic = node->source;
    NadirRect area = outputs->area;
    double missing = node->encoding.has_fill ? (double)node->encoding.fill : NAN;
    for (int y = area.y; y < nadir_rect_bottom(area); y++)
        nadir_samples_fill(node->encoding.type, nadir_plane_at(outputs, area.x, y), area.width,
                           missing);
    for (int i = 0; i < mosaic->count; i++)
        if (!nadir_picked_source_read(mosaic->tiles[i], outputs, error))
            return FALSE;
    return TRUE;
}

static const NadirNode *new_level(NadirArena *arena, Mosaic full, const NadirGrid *grid, int level)
{
    static const NadirOperation operation = {.name = "tile-mosaic", .read = read_block};
    Mosaic mosaic = {.tiles = nadir_arena_copy(arena, full.tiles, full.count * sizeof *full.tiles),
                     .count = full.count};
    for (int i = 0; level > 0 && i < full.count; i++)
        mosaic.tiles[i] = nadir_picked_source_reduce(full.tiles[i], 1 << level, 1 << level);
    NadirNode node = {.operation = &operation,
                      .encoding = full.tiles->node->encoding,
                      .width = nadir_level_size(grid->width, level),
                      .height = nadir_level_size(grid->height, level),
                      .block_width = BLOCK_SIDE,
                      .block_height = BLOCK_SIDE,
                      .source = nadir_arena_copy(arena, &mosaic, sizeof mosaic),
                      .key = nadir_node_new_identity()};
    if (MAX(node.width, node.height) > NADIR_TILE)
        node.overview = new_level(arena, full, grid, level + 1);
    return nadir_node_new(arena, &node);
}

static gboolean find_grid(NadirArena *arena, const NadirImage *const *tiles, int count,
                          NadirGrid *grid, GError **error)
{
    const NadirGrid *finest = &tiles[0]->grid;
    for (int i = 1; i < count; i++)
        if (nadir_grid_pixel_size(&tiles[i]->grid) < nadir_grid_pixel_size(finest))
            finest = &tiles[i]->grid;
    NadirRect all = nadir_grid_bounds(finest);
    for (int i = 0; i < count; i++) {
        NadirRect extent;
        if (!nadir_grid_find_extent(finest, &tiles[i]->grid, &extent, error))
            return FALSE;
        all = nadir_rect_union(all, extent);
    }
    *grid = nadir_grid_crop(arena, finest, all);
    return MAX(all.width, all.height) <= NADIR_MAX_SIDE ||
           nadir_fail(error, NADIR_ERROR_SCENE,
                      _("Its tiles span more than the limit of %d pixels a side."), NADIR_MAX_SIDE);
}

/* A tile beyond the antimeridian lies a whole turn further on. */
static gboolean place_tile(const NadirGrid *grid, const NadirImage *tile, NadirEncoding encoding,
                           NadirPickedSource *source)
{
    const NadirNode *node = tile->signals->node;
    const double *to = grid->transform;
    const double *from = tile->grid.transform;
    if (tile->band_count != 1 || node->operation->read == NULL || node->output_count != 1 ||
        node->encoding.type != encoding.type || node->encoding.fill != encoding.fill ||
        !(encoding.has_fill || nadir_sample_is_float(encoding.type)) ||
        g_strcmp0(nadir_grid_crs(grid), nadir_grid_crs(&tile->grid)) != 0 || from[2] != 0 ||
        from[4] != 0 || from[1] <= 0 || from[5] * to[5] <= 0)
        return FALSE;
    double west = from[0];
    double turn = grid->projection != NULL ? grid->projection->full_turn : 0;
    if (turn > 0)
        west -= turn * floor((west + from[1] - to[0]) / turn);
    *source = (NadirPickedSource){.node = node,
                                  .picking = {.scale_x = to[1] / from[1],
                                              .offset_x = (to[0] - west) / from[1],
                                              .scale_y = to[5] / from[5],
                                              .offset_y = (to[3] - from[3]) / from[5]}};
    return TRUE;
}

const NadirImage *nadir_tile_mosaic_new(NadirArena *arena, const NadirImage *const *tiles,
                                        int count, GError **error)
{
    NadirGrid grid;
    if (!find_grid(arena, tiles, count, &grid, error))
        return NULL;
    Mosaic mosaic = {.tiles = nadir_arena_alloc(arena, NadirPickedSource, count), .count = count};
    for (int i = 0; i < count; i++) {
        if (!place_tile(&grid, tiles[i], tiles[0]->signals->node->encoding, &mosaic.tiles[i])) {
            g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                        _("Its tiles are not all there, or not of one kind. Join them with "
                          "“mosaic”."));
            return NULL;
        }
    }
    NadirImage *image = nadir_image_copy(arena, tiles[0]);
    image->grid = grid;
    image->bands->has_nodata = TRUE;
    image->signals->node = new_level(arena, mosaic, &grid, 0);
    return image;
}
