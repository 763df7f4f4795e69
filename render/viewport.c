#include "render/viewport.h"

#include "core/grid.h"

static const double greatest_zoom = 128;

/* Whole, so that at one to one the scene's pixels fall on the screen's. */
static NadirPoint scene_corner(const NadirViewport *viewport)
{
    return (NadirPoint){round(viewport->width / 2.0 - viewport->centre.x * viewport->zoom),
                        round(viewport->height / 2.0 - viewport->centre.y * viewport->zoom)};
}

bool nadir_viewport_equal(const NadirViewport *a, const NadirViewport *b)
{
    return a->width == b->width && a->height == b->height && a->scene_width == b->scene_width &&
           a->scene_height == b->scene_height && a->centre.x == b->centre.x &&
           a->centre.y == b->centre.y && a->zoom == b->zoom;
}

NadirPoint nadir_viewport_to_scene(const NadirViewport *viewport, NadirPoint on_screen)
{
    NadirPoint corner = scene_corner(viewport);
    return (NadirPoint){(on_screen.x - corner.x) / viewport->zoom,
                        (on_screen.y - corner.y) / viewport->zoom};
}

NadirPoint nadir_viewport_to_screen(const NadirViewport *viewport, NadirPoint in_scene)
{
    NadirPoint corner = scene_corner(viewport);
    return (NadirPoint){corner.x + in_scene.x * viewport->zoom,
                        corner.y + in_scene.y * viewport->zoom};
}

double nadir_viewport_fitting_zoom(const NadirViewport *viewport)
{
    double across = (double)MAX(viewport->width, 1) / MAX(viewport->scene_width, 1);
    double down = (double)MAX(viewport->height, 1) / MAX(viewport->scene_height, 1);
    return fmin(fmin(across, down), greatest_zoom);
}

void nadir_viewport_fit(NadirViewport *viewport)
{
    viewport->zoom = nadir_viewport_fitting_zoom(viewport);
    viewport->centre = (NadirPoint){viewport->scene_width / 2.0, viewport->scene_height / 2.0};
}

double nadir_viewport_limit_zoom(const NadirViewport *viewport, double zoom)
{
    return CLAMP(zoom, fmin(nadir_viewport_fitting_zoom(viewport) / 2, 1), greatest_zoom);
}

void nadir_viewport_zoom_at(NadirViewport *viewport, double zoom, NadirPoint fixed_on_screen)
{
    zoom = nadir_viewport_limit_zoom(viewport, zoom);
    double shrinkage = 1 / viewport->zoom - 1 / zoom;
    viewport->zoom = zoom;
    nadir_viewport_centre_on(
        viewport,
        (NadirPoint){viewport->centre.x + (fixed_on_screen.x - viewport->width / 2.0) * shrinkage,
                     viewport->centre.y +
                         (fixed_on_screen.y - viewport->height / 2.0) * shrinkage});
}

void nadir_viewport_centre_on(NadirViewport *viewport, NadirPoint in_scene)
{
    viewport->centre = (NadirPoint){CLAMP(in_scene.x, 0, viewport->scene_width),
                                    CLAMP(in_scene.y, 0, viewport->scene_height)};
}

int nadir_level_for_zoom(double zoom)
{
    /* Leans to the finer level: a little shrinking looks better than as much swelling. */
    return (int)fmax(floor(0.3 - log2(zoom)), 0);
}

NadirRect nadir_viewport_visible(const NadirViewport *viewport, int level)
{
    NadirPoint first = nadir_viewport_to_scene(viewport, (NadirPoint){0, 0});
    NadirPoint last =
        nadir_viewport_to_scene(viewport, (NadirPoint){viewport->width, viewport->height});
    NadirRect seen =
        nadir_rect_between((int)floor(ldexp(first.x, -level)), (int)floor(ldexp(first.y, -level)),
                           (int)ceil(ldexp(last.x, -level)), (int)ceil(ldexp(last.y, -level)));
    return nadir_rect_intersect(seen,
                                (NadirRect){0, 0, nadir_level_size(viewport->scene_width, level),
                                            nadir_level_size(viewport->scene_height, level)});
}
