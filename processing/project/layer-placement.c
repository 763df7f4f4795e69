#include "project/layer-placement.h"

#include "raster/resample/align.h"
#include "raster/transformer.h"

/* How far a far corner may be from where it is drawn, in the layer's pixels. */
static const double tolerance = 0.05;

static NadirLayerPlacement find_warped_placement(const NadirGrid *selected, const NadirGrid *layer)
{
    NadirPosition low, high;

    if (!nadir_grid_enclose(selected, layer, &low, &high, NULL) ||
        !(high.x > low.x && high.y > low.y))
        return (NadirLayerPlacement){0};
    double width = high.x - low.x;
    double height = high.y - low.y;
    /* Pixels a little smaller than the layer's own, unless that would make too large a grid. */
    double scale = fmax(0.9 * sqrt(width * height / layer->width / layer->height),
                        2 * fmax(width, height) / NADIR_MAX_SIDE);
    return (NadirLayerPlacement){.width = (int)ceil(width / scale),
                                 .height = (int)ceil(height / scale),
                                 .is_warped = TRUE,
                                 .corner = low,
                                 .scale = scale};
}

NadirLayerPlacement nadir_layer_placement_find(const NadirGrid *selected, const NadirGrid *layer)
{
    gboolean lack_georeferencing = !selected->has_transform && !layer->has_transform;
    if (nadir_grid_matches(selected, layer) ||
        (lack_georeferencing && selected->width == layer->width &&
         selected->height == layer->height))
        return (NadirLayerPlacement){.width = layer->width, .height = layer->height, .scale = 1};
    NadirGridMap map;
    /* The upper left, upper right and lower left corners. */
    NadirPosition corners[] = {{0, 0}, {layer->width, 0}, {0, layer->height}};
    if (!nadir_grid_map_init(&map, layer, selected, NULL))
        return (NadirLayerPlacement){0};
    nadir_grid_map_apply(&map, corners, G_N_ELEMENTS(corners));
    double scale = (corners[1].x - corners[0].x) / layer->width;
    double residual = fabs(corners[1].y - corners[0].y) + fabs(corners[2].x - corners[0].x) +
                      fabs(corners[2].y - corners[0].y - scale * layer->height);
    if (map.transformer == NULL && residual < tolerance * scale)
        return (NadirLayerPlacement){
            .width = layer->width, .height = layer->height, .corner = corners[0], .scale = scale};
    return find_warped_placement(selected, layer);
}

NadirRect nadir_layer_placement_bounds(const NadirLayerPlacement *placement)
{
    NadirPosition corner = placement->corner;
    return nadir_rect_between(
        nadir_whole_pixel(floor(corner.x)), nadir_whole_pixel(floor(corner.y)),
        nadir_whole_pixel(ceil(corner.x + placement->width * placement->scale)),
        nadir_whole_pixel(ceil(corner.y + placement->height * placement->scale)));
}

const NadirImage *nadir_layer_placement_apply(const NadirLayerPlacement *placement,
                                              const NadirGrid *selected, NadirArena *arena,
                                              const NadirImage *image, int level, GError **error)
{
    if (!placement->is_warped)
        return image;
    NadirGrid grid = {.width = placement->width,
                      .height = placement->height,
                      .has_transform = TRUE,
                      .projection = selected->projection};
    double corner[2];
    nadir_grid_to_map(selected, placement->corner.x, placement->corner.y, corner);
    for (int i = 0; i < 6; i++)
        grid.transform[i] = selected->transform[i] * placement->scale;
    grid.transform[0] = corner[0];
    grid.transform[3] = corner[1];
    grid = nadir_grid_at_level(&grid, level);
    NadirImage *bands = nadir_image_copy(arena, image);
    bands->side_band_count = 0;
    return nadir_image_align(arena, bands, &grid,
                             level > 0 ? NADIR_RESAMPLE_BILINEAR : NADIR_RESAMPLE_NEAREST, 0,
                             error);
}
