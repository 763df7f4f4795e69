/* The part of the selected layer's grid that a page shows. */
#include "base/error.h"
#include "figure/page-private.h"
#include "raster/transformer.h"

enum {
    CORNERS = 4
};

static void list_corners(NadirBox box, NadirPosition corners[CORNERS])
{
    corners[0] = box.low;
    corners[1] = (NadirPosition){box.high.x, box.low.y};
    corners[2] = box.high;
    corners[3] = (NadirPosition){box.low.x, box.high.y};
}

NadirBox nadir_extent_of_area(const NadirGrid *grid, NadirRect area)
{
    const NadirBox pixels = {.low = {area.x, area.y},
                             .high = {nadir_rect_right(area), nadir_rect_bottom(area)}};
    if (!grid->has_transform)
        return pixels;
    NadirPosition corners[CORNERS];
    list_corners(pixels, corners);
    for (int i = 0; i < CORNERS; i++) {
        double map[2];
        nadir_grid_to_map(grid, corners[i].x, corners[i].y, map);
        corners[i] = (NadirPosition){map[0], map[1]};
    }
    return nadir_box_around(corners, CORNERS);
}

static gboolean convert_to_pixels(const NadirGrid *grid, const char *crs,
                                  NadirPosition corners[CORNERS], GError **error)
{
    const char *own_crs = nadir_grid_definition(grid);
    if (crs != NULL && !nadir_crs_equal(crs, own_crs)) {
        const NadirTransformer *transformer =
            own_crs != NULL ? nadir_transformer_find(crs, own_crs) : NULL;
        if (transformer == NULL)
            return nadir_fail(error, NADIR_ERROR_SCENE,
                              _("The figure's extent is in a coordinate system that cannot be "
                                "related to the selected layer's. Choose another extent."));
        nadir_transformer_apply(transformer, corners, CORNERS);
    }
    for (int i = 0; grid->has_transform && i < CORNERS; i++) {
        double pixel[2] = {NAN, NAN};
        nadir_grid_from_map(grid, (const double[]){corners[i].x, corners[i].y}, pixel);
        corners[i] = (NadirPosition){pixel[0], pixel[1]};
    }
    return TRUE;
}

/* Its edges go to the nearest edges of pixels. */
static gboolean place_box(NadirPage *page, GError **error)
{
    const NadirFigureOptions *options = page->options;
    NadirPosition corners[CORNERS];
    list_corners(options->box, corners);
    if (options->extent == NADIR_EXTENT_BOX &&
        !convert_to_pixels(page->grid, options->box_crs, corners, error))
        return FALSE;
    const double limit = 2.0 * NADIR_MAX_SIDE;
    for (int i = 0; i < CORNERS; i++)
        if (!(fabs(corners[i].x) <= limit && fabs(corners[i].y) <= limit))
            return nadir_fail(error, NADIR_ERROR_SCENE,
                              _("The figure's extent reaches too far from the selected layer."));
    const NadirBox box = nadir_box_around(corners, CORNERS);
    const int left = (int)lround(box.low.x);
    const int top = (int)lround(box.low.y);
    page->area = nadir_rect_between(left, top, MAX((int)lround(box.high.x), left + 1),
                                    MAX((int)lround(box.high.y), top + 1));
    return TRUE;
}

/* With a margin, so that the outlines are clear of the frame. */
static NadirRect surround_outlines(const NadirPage *page, gboolean only_coloured)
{
    NadirRect bounds = {0};
    for (guint i = 0; i < page->outlines->len; i++) {
        const NadirOutlines *outlines = &g_array_index(page->outlines, NadirOutlines, i);
        const NadirRect own = outlines->shapes->bounds;
        if (only_coloured && outlines->coloured_set == NULL)
            continue;
        if (nadir_rect_is_empty(bounds))
            bounds = own;
        else if (!nadir_rect_is_empty(own))
            bounds = nadir_rect_union(bounds, own);
    }
    if (nadir_rect_is_empty(bounds))
        return bounds;
    return nadir_rect_intersect(nadir_rect_grow(bounds, MAX(bounds.width, bounds.height) / 10 + 1),
                                nadir_grid_bounds(page->grid));
}

gboolean nadir_page_find_area(NadirPage *page, GError **error)
{
    const NadirRect scene = nadir_grid_bounds(page->grid);
    const NadirRect choropleths = surround_outlines(page, TRUE);
    page->area = scene;
    if (page->options->extent == NADIR_EXTENT_AUTOMATIC && !page->options->hides_features &&
        !nadir_rect_is_empty(choropleths))
        page->area = choropleths;
    if (page->options->extent == NADIR_EXTENT_FEATURES) {
        page->area = surround_outlines(page, FALSE);
        if (nadir_rect_is_empty(page->area))
            return nadir_fail(error, NADIR_ERROR_SCENE,
                              _("No polygons or points are shown on the selected layer, so they "
                                "cannot be the figure's extent."));
    }
    if (page->options->extent >= NADIR_EXTENT_BOX && !place_box(page, error))
        return FALSE;
    if (nadir_rect_is_empty(nadir_rect_intersect(page->area, scene)))
        return nadir_fail(error, NADIR_ERROR_SCENE, _("None of the selected layer is in view."));
    return TRUE;
}
