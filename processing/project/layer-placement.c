#include "project/layer-placement.h"

#include "raster/resample/align.h"
#include "raster/transformer.h"

/* How far a far corner may be from where it is drawn, in the layer's pixels. */
static const double tolerance = 0.05;

NadirLayerPlacement nadir_layer_placement_find(const NadirGrid *selected, const NadirGrid *layer)
{
    gboolean lie_nowhere = !selected->has_transform && !layer->has_transform;
    if (nadir_grid_matches(selected, layer) ||
        (lie_nowhere && selected->width == layer->width && selected->height == layer->height))
        return (NadirLayerPlacement){layer->width, layer->height, .scale = 1};
    NadirGridMap map;
    NadirPosition at[] = {{0, 0}, {layer->width, 0}, {0, layer->height}}, low, high;
    if (!nadir_grid_map_init(&map, layer, selected, NULL))
        return (NadirLayerPlacement){0};
    nadir_grid_map_apply(&map, at, G_N_ELEMENTS(at));
    double scale = (at[1].x - at[0].x) / layer->width;
    double misfit = fabs(at[1].y - at[0].y) + fabs(at[2].x - at[0].x) +
                    fabs(at[2].y - at[0].y - scale * layer->height);
    if (map.transformer == NULL && misfit < tolerance * scale)
        return (NadirLayerPlacement){layer->width, layer->height, FALSE, at[0], scale};

    if (!nadir_grid_enclose(selected, layer, &low, &high, NULL) ||
        !(high.x > low.x && high.y > low.y))
        return (NadirLayerPlacement){0};
    double across = high.x - low.x, down = high.y - low.y;
    scale = fmax(0.9 * sqrt(across * down / layer->width / layer->height),
                 2 * fmax(across, down) / NADIR_MAX_SIDE);
    return (NadirLayerPlacement){(int)ceil(across / scale), (int)ceil(down / scale), TRUE, low,
                                 scale};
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
    NadirGrid grid = {placement->width, placement->height, TRUE,
                      .projection = selected->projection};
    double corner[2];
    nadir_grid_to_map(selected, placement->corner.x, placement->corner.y, corner);
    for (int i = 0; i < 6; i++)
        grid.transform[i] = i % 3 == 0 ? corner[i / 3] : selected->transform[i] * placement->scale;
    grid = nadir_grid_at_level(&grid, level);
    NadirImage *bands = nadir_image_copy(arena, image);
    bands->side_band_count = 0;
    return nadir_image_align(arena, bands, &grid,
                             level > 0 ? NADIR_RESAMPLE_BILINEAR : NADIR_RESAMPLE_NEAREST, 0,
                             error);
}
