#include "raster/resample/crop.h"

#include "raster/operations/pyramid.h"
#include "raster/resample/align.h"

NadirImage *nadir_image_crop(NadirArena *arena, const NadirImage *image, NadirRect area)
{
    NadirImage *part = nadir_image_copy(arena, image);
    part->grid = nadir_grid_crop(arena, &image->grid, area);
    for (int i = 0; i < image->band_count; i++)
        part->signals[i] =
            nadir_signal_pick(arena, image->signals[i], (NadirPicking){1, area.x, 1, area.y},
                              area.width, area.height);

    const NadirImage **sides = nadir_image_edit_side_bands(arena, part);
    for (int i = 0; i < part->side_band_count; i++) {
        NadirRect own = area;
        if (!nadir_grid_matches(&sides[i]->grid, &image->grid) &&
            !nadir_grid_find_extent(&sides[i]->grid, &part->grid, &own, NULL))
            continue;
        own = nadir_rect_intersect(own, nadir_grid_bounds(&sides[i]->grid));
        sides[i] = nadir_rect_is_empty(own) ? sides[i] : nadir_image_crop(arena, sides[i], own);
    }
    return part;
}
