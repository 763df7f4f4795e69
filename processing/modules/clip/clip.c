/* Cuts a scene to a study area. */
#include "methods/statistics/keep-where.h"
#include "pipeline/build.h"
#include "raster/resample/crop.h"

static const NadirParameter parameters[] = {
    {"area", N_("Area"), N_("The polygons to keep"), .type = NADIR_PARAMETER_FEATURES},
    {0},
};

/* The rectangle nearest to the full-resolution one, with the size that its level must have. */
static NadirRect reduce_area(const NadirBuild *build, const NadirGrid *grid)
{
    const NadirRect *exact = build->exact->detail;
    int width = nadir_level_size(exact->width, build->level);
    int height = nadir_level_size(exact->height, build->level);
    return (NadirRect){MIN((int)lround(ldexp(exact->x, -build->level)), grid->width - width),
                       MIN((int)lround(ldexp(exact->y, -build->level)), grid->height - height),
                       width, height};
}

/* Every pixel that the polygons' box touches, but for a rounding error. */
static NadirRect find_bounding_box(const NadirShapes *shapes)
{
    const double tolerance_px = 1e-3;
    NadirRect area = {0};
    for (const NadirShape *shape = shapes->at; shape < shapes->at + shapes->count; shape++) {
        if (shape->is_line || nadir_rect_is_empty(shape->bounds))
            continue;
        if (nadir_rect_is_empty(area))
            area = shape->bounds;
        area = nadir_rect_union(area, shape->bounds);
        for (int i = 0; i < shape->vertex_count; i++) {
            NadirPosition at = shape->vertices[i];
            area = nadir_rect_between(
                MIN(area.x, nadir_whole_pixel(floor(at.x + tolerance_px))),
                MIN(area.y, nadir_whole_pixel(floor(at.y + tolerance_px))),
                MAX(nadir_rect_right(area), nadir_whole_pixel(ceil(at.x - tolerance_px))),
                MAX(nadir_rect_bottom(area), nadir_whole_pixel(ceil(at.y - tolerance_px))));
        }
    }
    return nadir_rect_intersect(area, (NadirRect){0, 0, shapes->width, shapes->height});
}

static const NadirImage *build_clip(NadirBuild *build, const NadirImage *input, GError **error)
{
    const NadirShapes *shapes;
    if (nadir_build_features(build, "area", &input->grid, &shapes, error) == NULL)
        return NULL;
    gboolean has_polygons = FALSE;
    for (int i = 0; i < shapes->count; i++)
        has_polygons |= shapes->at[i].ring_count > 0 && !shapes->at[i].is_line;
    if (!has_polygons) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                    _("An area needs polygons, but here are only points."));
        return NULL;
    }
    NadirRect area =
        build->exact != NULL ? reduce_area(build, &input->grid) : find_bounding_box(shapes);
    build->detail = nadir_arena_copy(build->arena, &area, sizeof area);
    NadirSignal inside = nadir_shapes_signal(build->arena, shapes, -1);
    return nadir_image_crop(
        build->arena, nadir_image_keep_where(build->arena, input, inside, build->position), area);
}

const NadirModule nadir_module_clip = {
    .name = "clip",
    .title = N_("Clip to an area"),
    .help = N_("Crops the scene to polygons, and turns what lies outside them into no data."),
    .parameters = (const NadirParameter *const[]){parameters, NULL},
    .examples = (const char *const[]){"--area fields.geojson", NULL},
    .follows_join = TRUE,
    .build = build_clip,
};
