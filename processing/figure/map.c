/* One map: its pixels and its polygons. */
#include "figure/page-private.h"

static NadirPosition pixel_to_paper(const NadirPage *page, NadirPosition pixel)
{
    const double max_coordinate = 1e5; /* cairo's coordinates are of fixed point */
    return (NadirPosition){CLAMP((pixel.x - page->area.x) * page->map_width / page->area.width,
                                 -max_coordinate, max_coordinate),
                           CLAMP((pixel.y - page->area.y) * page->map_height / page->area.height,
                                 -max_coordinate, max_coordinate)};
}

/* Only imagery that is finer than the dots is smoothed. */
static void draw_pixels(cairo_t *cairo, const NadirPage *page, const NadirMapLayer *layer,
                        gboolean is_lowest)
{
    const NadirPosition corner = pixel_to_paper(page, layer->corner);
    const double side = layer->pixel_side * page->map_width / page->area.width;
    const double opacity = is_lowest || layer->classes != NULL ? 1 : layer->frame->layer->opacity;
    const gboolean is_smoothed =
        layer->classes == NULL && side * page->request->dpi < NADIR_POINTS_PER_INCH;
    const cairo_filter_t filter = is_smoothed ? CAIRO_FILTER_GOOD : CAIRO_FILTER_NEAREST;
    cairo_save(cairo);
    cairo_translate(cairo, corner.x, corner.y);
    cairo_scale(cairo, side, layer->pixel_side * page->map_height / page->area.height);
    if (opacity < 1)
        cairo_push_group(cairo);
    cairo_set_source_surface(cairo, layer->pixels, 0, 0);
    cairo_pattern_set_filter(cairo_get_source(cairo), filter);
    cairo_pattern_t *mask = cairo_pattern_create_for_surface(layer->mask);
    cairo_pattern_set_filter(mask, filter);
    if (is_lowest && layer->legend == NULL)
        cairo_paint(cairo);
    else
        cairo_mask(cairo, mask);
    cairo_pattern_destroy(mask);
    if (opacity < 1) {
        cairo_pop_group_to_source(cairo);
        cairo_paint_with_alpha(cairo, opacity);
    }
    cairo_restore(cairo);
}

void nadir_stroke_outline(cairo_t *cairo, guint index)
{
    static const double dashes[][2] = {{0}, {3, 1.5}, {0.8, 1.2}};
    const guint kind = index % G_N_ELEMENTS(dashes);
    cairo_save(cairo);
    cairo_set_line_join(cairo, CAIRO_LINE_JOIN_ROUND);
    cairo_set_line_width(cairo, 1.8);
    nadir_set_rgb(cairo, 0xffffff, 1);
    cairo_stroke_preserve(cairo);
    cairo_set_line_width(cairo, 0.8);
    cairo_set_dash(cairo, dashes[kind], kind > 0 ? 2 : 0, 0);
    nadir_set_rgb(cairo, 0, 1);
    cairo_stroke(cairo);
    cairo_restore(cairo);
}

static void trace_points(cairo_t *cairo, const NadirPage *page, const NadirShape *shape,
                         double radius)
{
    for (int i = 0; i < shape->vertex_count; i++) {
        const NadirPosition at = pixel_to_paper(page, shape->vertices[i]);
        cairo_arc(cairo, at.x, at.y, radius, 0, 2 * G_PI);
        cairo_close_path(cairo);
        cairo_new_sub_path(cairo);
    }
}

static void trace_rings(cairo_t *cairo, const NadirPage *page, const NadirShape *shape)
{
    int ring = 0;
    for (int i = 0; i < shape->vertex_count; i++) {
        const NadirPosition at = pixel_to_paper(page, shape->vertices[i]);
        cairo_line_to(cairo, at.x, at.y);
        if (i + 1 == shape->rings[ring].end) {
            if (!shape->is_line)
                cairo_close_path(cairo);
            cairo_new_sub_path(cairo);
            ring++;
        }
    }
}

static void trace_shape(cairo_t *cairo, const NadirPage *page, const NadirShape *shape,
                        double point_radius)
{
    if (shape->ring_count == 0)
        trace_points(cairo, page, shape, point_radius);
    else
        trace_rings(cairo, page, shape);
}

/* The borders of small features are thinner, so that they do not hide the colours. */
static void fill_shapes(cairo_t *cairo, const NadirPage *page, const NadirOutlines *outlines)
{
    const double point_radius = 2.5;
    cairo_save(cairo);
    cairo_set_fill_rule(cairo, CAIRO_FILL_RULE_EVEN_ODD);
    cairo_set_line_join(cairo, CAIRO_LINE_JOIN_ROUND);
    for (int i = 0; i < outlines->shapes->count; i++) {
        const NadirShape *shape = &outlines->shapes->at[i];
        trace_shape(cairo, page, shape, point_radius);
        nadir_set_rgb(cairo, outlines->choropleth->colours[i], 1);
        if (shape->is_line) {
            cairo_set_line_width(cairo, 1.8);
            cairo_stroke(cairo);
            continue;
        }
        NadirBox box;
        cairo_path_extents(cairo, &box.low.x, &box.low.y, &box.high.x, &box.high.y);
        cairo_fill_preserve(cairo);
        nadir_set_rgb(cairo, 0, 1);
        cairo_set_line_width(cairo, fmin((box.high.x - box.low.x) / 20, 0.6));
        cairo_stroke(cairo);
    }
    cairo_restore(cairo);
}

/* Inside a polygon, or above a point. */
static void draw_label(const NadirPen *pen, const NadirPage *page, const NadirShape *shape,
                       const char *text)
{
    const NadirRect area = page->area;
    const NadirBox view = {.low = {area.x, area.y},
                           .high = {nadir_rect_right(area), nadir_rect_bottom(area)}};
    const gboolean is_point = shape->ring_count == 0;
    const double half_width = nadir_pen_measure(pen, text) / 2 + 1.5;
    NadirPosition place = shape->vertices[0];
    if (2 * half_width > page->map_width ||
        (!is_point && !nadir_shape_find_label_position(shape, view, &place)))
        return;
    const NadirPosition anchor = pixel_to_paper(page, place);
    const double x = CLAMP(anchor.x, half_width, page->map_width - half_width);
    const double y = fmax(anchor.y - (is_point ? pen->line_height + 3 : pen->line_height / 2), 2);
    cairo_rectangle(pen->cairo, x - half_width, y, 2 * half_width, pen->line_height);
    nadir_set_rgb(pen->cairo, 0xffffff, 0.85);
    cairo_fill(pen->cairo);
    nadir_set_rgb(pen->cairo, pen->text_rgb, 1);
    nadir_pen_write(pen, text, x, y, 0.5, 0);
}

static void draw_outlines(const NadirPen *pen, const NadirPage *page, guint index)
{
    const NadirOutlines *outlines = &g_array_index(page->outlines, NadirOutlines, index);
    const double point_radius = 1.5;
    if (outlines->choropleth != NULL) {
        fill_shapes(pen->cairo, page, outlines);
    } else {
        for (int i = 0; i < outlines->shapes->count; i++)
            trace_shape(pen->cairo, page, &outlines->shapes->at[i], point_radius);
        nadir_stroke_outline(pen->cairo, index);
    }
    for (int i = 0; outlines->label >= 0 && i < outlines->shapes->count; i++) {
        const NadirRect bounds = nadir_rect_intersect(outlines->shapes->at[i].bounds, page->area);
        const char *name = nadir_features_at(outlines->features, i)->values[outlines->label];
        if (!nadir_rect_is_empty(bounds) && *name != '\0')
            draw_label(pen, page, &outlines->shapes->at[i], name);
    }
}

void nadir_draw_map(const NadirPen *pen, const NadirPage *page, const NadirMap *map,
                    gboolean labels_left, gboolean labels_below)
{
    cairo_t *cairo = pen->cairo;
    cairo_save(cairo);
    cairo_rectangle(cairo, 0, 0, page->map_width, page->map_height);
    cairo_clip(cairo);
    nadir_set_rgb(cairo, page->no_data_rgb, 1);
    cairo_paint(cairo);
    for (int i = 0; i < map->layer_count; i++) {
        const NadirMapLayer *layer = map->layers[i];
        if (layer->pixels != NULL)
            draw_pixels(cairo, page, layer, i == 0);
    }
    nadir_draw_graticule(pen, page);
    for (guint i = 0; i < page->outlines->len; i++)
        draw_outlines(pen, page, i);
    cairo_restore(cairo);
    nadir_draw_coordinates(pen, page, labels_left, labels_below);
}
