#include "render/viewport.h"

#include "raster/grid.h"
#include "raster/resample/affine.h"

static const double max_zoom = 128;

/* It is rounded, so that at one to one the scene's pixels fall on the screen's. */
static NadirPosition scene_corner(const NadirViewport *viewport)
{
    return (NadirPosition){round(viewport->width / 2.0 - viewport->centre.x * viewport->zoom),
                           round(viewport->height / 2.0 - viewport->centre.y * viewport->zoom)};
}

bool nadir_viewport_equal(const NadirViewport *a, const NadirViewport *b)
{
    return a->width == b->width && a->height == b->height && a->scene_width == b->scene_width &&
           a->scene_height == b->scene_height && a->centre.x == b->centre.x &&
           a->centre.y == b->centre.y && a->zoom == b->zoom;
}

NadirPosition nadir_viewport_to_scene(const NadirViewport *viewport, NadirPosition on_screen)
{
    NadirPosition corner = scene_corner(viewport);
    return (NadirPosition){(on_screen.x - corner.x) / viewport->zoom,
                           (on_screen.y - corner.y) / viewport->zoom};
}

NadirPosition nadir_viewport_to_screen(const NadirViewport *viewport, NadirPosition in_scene)
{
    NadirPosition corner = scene_corner(viewport);
    return (NadirPosition){corner.x + in_scene.x * viewport->zoom,
                           corner.y + in_scene.y * viewport->zoom};
}

double nadir_viewport_fitting_zoom(const NadirViewport *viewport)
{
    double across = (double)MAX(viewport->width, 1) / MAX(viewport->scene_width, 1);
    double down = (double)MAX(viewport->height, 1) / MAX(viewport->scene_height, 1);
    return fmin(fmin(across, down), max_zoom);
}

void nadir_viewport_fit(NadirViewport *viewport)
{
    viewport->zoom = nadir_viewport_fitting_zoom(viewport);
    viewport->centre = (NadirPosition){viewport->scene_width / 2.0, viewport->scene_height / 2.0};
}

static NadirRect full_extent(const NadirViewport *viewport)
{
    NadirRect scene = {0, 0, viewport->scene_width, viewport->scene_height};
    return nadir_rect_is_empty(viewport->extent) ? scene
                                                 : nadir_rect_union(scene, viewport->extent);
}

double nadir_viewport_limit_zoom(const NadirViewport *viewport, double zoom)
{
    NadirRect extent = full_extent(viewport);
    NadirViewport all = {.width = viewport->width,
                         .height = viewport->height,
                         .scene_width = extent.width,
                         .scene_height = extent.height};
    return CLAMP(zoom, fmin(nadir_viewport_fitting_zoom(&all) / 2, 1), max_zoom);
}

void nadir_viewport_zoom_at(NadirViewport *viewport, double zoom, NadirPosition fixed_on_screen)
{
    zoom = nadir_viewport_limit_zoom(viewport, zoom);
    double shrinkage = 1 / viewport->zoom - 1 / zoom;
    viewport->zoom = zoom;
    nadir_viewport_centre_on(
        viewport,
        (NadirPosition){
            viewport->centre.x + (fixed_on_screen.x - viewport->width / 2.0) * shrinkage,
            viewport->centre.y + (fixed_on_screen.y - viewport->height / 2.0) * shrinkage});
}

void nadir_viewport_centre_on(NadirViewport *viewport, NadirPosition in_scene)
{
    NadirRect extent = full_extent(viewport);
    viewport->centre = (NadirPosition){CLAMP(in_scene.x, extent.x, nadir_rect_right(extent)),
                                       CLAMP(in_scene.y, extent.y, nadir_rect_bottom(extent))};
}

int nadir_level_for_zoom(double zoom)
{
    /* Leans to the finer level: a little shrinking looks better than as much enlarging. */
    return (int)fmax(floor(0.3 - log2(zoom)), 0);
}

NadirRect nadir_viewport_visible(const NadirViewport *viewport, int level)
{
    NadirPosition first = nadir_viewport_to_scene(viewport, (NadirPosition){0, 0});
    NadirPosition last =
        nadir_viewport_to_scene(viewport, (NadirPosition){viewport->width, viewport->height});
    NadirRect visible = nadir_rect_between(nadir_whole_pixel(floor(ldexp(first.x, -level))),
                                           nadir_whole_pixel(floor(ldexp(first.y, -level))),
                                           nadir_whole_pixel(ceil(ldexp(last.x, -level))),
                                           nadir_whole_pixel(ceil(ldexp(last.y, -level))));
    return nadir_rect_intersect(visible,
                                (NadirRect){0, 0, nadir_level_size(viewport->scene_width, level),
                                            nadir_level_size(viewport->scene_height, level)});
}
