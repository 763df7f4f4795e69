#include "raster/resample/crop.h"

#include "raster/operations/pyramid.h"
#include "raster/resample/align.h"

NadirImage *nadir_image_crop(NadirArena *arena, const NadirImage *image, NadirRect area)
{
    NadirImage *part = nadir_image_copy(arena, image);
    part->grid = nadir_grid_crop(arena, &image->grid, area);
    NadirPicking picking = {.scale_x = 1, .offset_x = area.x, .scale_y = 1, .offset_y = area.y};
    for (int i = 0; i < image->band_count; i++)
        part->signals[i] =
            nadir_signal_pick(arena, image->signals[i], picking, area.width, area.height);

    const NadirImage **sides = nadir_image_edit_side_bands(arena, part);
    for (int i = 0; i < part->side_band_count; i++) {
        NadirRect side_area = area;
        if (!nadir_grid_matches(&sides[i]->grid, &image->grid) &&
            !nadir_grid_find_extent(&sides[i]->grid, &part->grid, &side_area, NULL))
            continue;
        side_area = nadir_rect_intersect(side_area, nadir_grid_bounds(&sides[i]->grid));
        if (!nadir_rect_is_empty(side_area))
            sides[i] = nadir_image_crop(arena, sides[i], side_area);
    }
    return part;
}
