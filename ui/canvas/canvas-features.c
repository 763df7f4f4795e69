/* Draws the feature sets, and what the active tool is doing to them. */
#include "base/hash.h"
#include "methods/learning/labels.h"
#include "ui/canvas/overlay.h"

enum {
    MAX_STROKED_VERTICES = 8000, /* on screen; more are drawn thinly, and kept as a picture */
    MAX_NAMED_SHAPES = 60,
    MAX_HANDLES = 400,
    VERTICES_PER_STROKE = 200,
};

/* These are in the widget's pixels. */
static const double point_radius = 4, min_named_side = 24;

typedef struct {
    guint64 key;
    cairo_surface_t *picture;
} CachedPicture;

static NadirBox bounds_on_overlay(const NadirOverlay *overlay, const NadirShape *shape)
{
    NadirBox box = nadir_box_around(shape->vertices, shape->vertex_count);
    return (NadirBox){nadir_overlay_from_scene(overlay, box.low),
                      nadir_overlay_from_scene(overlay, box.high)};
}

static gboolean is_on_screen(const NadirOverlay *overlay, NadirBox box)
{
    return box.high.x > -point_radius && box.high.y > -point_radius &&
           box.low.x < overlay->width + point_radius && box.low.y < overlay->height + point_radius;
}

static void trace_points(const NadirOverlay *overlay, cairo_t *cairo, const NadirShape *shape,
                         double radius)
{
    for (int i = 0; i < shape->vertex_count; i++) {
        NadirPosition at = nadir_overlay_from_scene(overlay, shape->vertices[i]);
        cairo_new_sub_path(cairo);
        cairo_arc(cairo, at.x, at.y, radius, 0, 2 * G_PI);
    }
}

static void trace_rings(const NadirOverlay *overlay, cairo_t *cairo, const NadirShape *shape)
{
    int vertex = 0;
    for (int ring = 0; ring < shape->ring_count; ring++) {
        cairo_new_sub_path(cairo);
        for (; vertex < shape->rings[ring].end; vertex++) {
            NadirPosition at = nadir_overlay_from_scene(overlay, shape->vertices[vertex]);
            cairo_line_to(cairo, at.x, at.y);
        }
        if (!shape->is_line)
            cairo_close_path(cairo);
    }
}

static void trace(const NadirOverlay *overlay, cairo_t *cairo, const NadirShape *shape,
                  double radius)
{
    if (shape->ring_count == 0)
        trace_points(overlay, cairo, shape, radius);
    else if (shape->vertex_count > 0)
        trace_rings(overlay, cairo, shape);
}

static void free_cached_picture(gpointer data)
{
    CachedPicture *cached = data;
    cairo_surface_destroy(cached->picture);
    g_free(cached);
}

static void set_pixel(cairo_surface_t *picture, int x, int y, guint32 rgb)
{
    const guint32 opaque = 0xff000000U;
    guint32 *pixels = (guint32 *)cairo_image_surface_get_data(picture);
    int row_length = cairo_image_surface_get_stride(picture) / (int)sizeof *pixels;
    pixels[y * row_length + x] = opaque | rgb;
}

/* The path stays for its outline. A line has no inside, so it is drawn wide. */
static void fill_shape(cairo_t *cairo, const NadirShape *shape, guint32 rgb)
{
    nadir_set_rgb(cairo, rgb, 1);
    cairo_set_fill_rule(cairo, CAIRO_FILL_RULE_EVEN_ODD);
    cairo_set_line_width(cairo, 5);
    if (shape->is_line)
        cairo_stroke_preserve(cairo);
    else
        cairo_fill_preserve(cairo);
}

static void fill_box(cairo_surface_t *picture, NadirBox box, guint32 rgb)
{
    const int right = MIN((int)box.high.x, cairo_image_surface_get_width(picture) - 1);
    const int bottom = MIN((int)box.high.y, cairo_image_surface_get_height(picture) - 1);
    for (int y = MAX((int)box.low.y, 0); y <= bottom; y++)
        for (int x = MAX((int)box.low.x, 0); x <= right; x++)
            set_pixel(picture, x, y, rgb);
}

/* Without outlines. A shape of a few pixels is only its box. */
static cairo_surface_t *rasterise_choropleth(const NadirOverlay *overlay, const NadirShapes *shapes,
                                             const guint32 *colours)
{
    cairo_surface_t *picture =
        cairo_image_surface_create(CAIRO_FORMAT_ARGB32, overlay->width, overlay->height);
    cairo_t *cairo = cairo_create(picture);
    cairo_set_antialias(cairo, CAIRO_ANTIALIAS_NONE);
    for (int i = 0; i < shapes->count; i++) {
        NadirBox box = bounds_on_overlay(overlay, &shapes->at[i]);
        if (!is_on_screen(overlay, box))
            continue;
        if (MAX(box.high.x - box.low.x, box.high.y - box.low.y) < point_radius) {
            fill_box(picture, box, colours[i]);
            continue;
        }
        trace(overlay, cairo, &shapes->at[i], 1);
        fill_shape(cairo, &shapes->at[i], colours[i]);
        cairo_new_path(cairo);
    }
    cairo_destroy(cairo);
    cairo_surface_mark_dirty(picture);
    return picture;
}

/* A shape of a few pixels is only a dot. */
static cairo_surface_t *rasterise_shapes(const NadirOverlay *overlay, const NadirShapes *shapes,
                                         guint32 rgb)
{
    cairo_surface_t *picture =
        cairo_image_surface_create(CAIRO_FORMAT_ARGB32, overlay->width, overlay->height);
    cairo_t *cairo = cairo_create(picture);
    nadir_set_rgb(cairo, rgb, 1);
    cairo_set_line_width(cairo, 1);
    cairo_set_antialias(cairo, CAIRO_ANTIALIAS_FAST);
    cairo_set_line_join(cairo, CAIRO_LINE_JOIN_BEVEL);
    for (int i = 0, pending = 0; i < shapes->count; i++) {
        NadirBox box = bounds_on_overlay(overlay, &shapes->at[i]);
        if (!is_on_screen(overlay, box))
            continue;
        if (MAX(box.high.x - box.low.x, box.high.y - box.low.y) < point_radius) {
            int x = (int)CLAMP(box.low.x, 0, overlay->width - 1);
            int y = (int)CLAMP(box.low.y, 0, overlay->height - 1);
            set_pixel(picture, x, y, rgb);
            continue;
        }
        trace(overlay, cairo, &shapes->at[i], 1);
        pending += shapes->at[i].vertex_count;
        if (pending >= VERTICES_PER_STROKE) {
            cairo_stroke(cairo);
            pending = 0;
        }
    }
    cairo_stroke(cairo);
    cairo_destroy(cairo);
    cairo_surface_mark_dirty(picture);
    return picture;
}

static gboolean has_key(gconstpointer cached, gconstpointer key)
{
    return ((const CachedPicture *)cached)->key == *(const guint64 *)key;
}

static guint64 key_of(const NadirOverlay *overlay, const NadirShapes *shapes, guint32 rgb)
{
    const NadirViewport *viewport = &overlay->canvas->viewport;
    const double view[] = {viewport->centre.x, viewport->centre.y, viewport->zoom,
                           overlay->width,     overlay->height,    rgb};
    return nadir_hash_bytes(shapes->key, view, sizeof view);
}

/* The indices of the shapes on screen, or NULL if they have too many vertices to stroke. */
static GArray *list_visible(const NadirOverlay *overlay, const NadirShapes *shapes)
{
    g_autoptr(GArray) visible = g_array_new(FALSE, FALSE, sizeof(int));
    for (int i = 0, vertices = 0; i < shapes->count; i++) {
        if (!is_on_screen(overlay, bounds_on_overlay(overlay, &shapes->at[i])))
            continue;
        g_array_append_val(visible, i);
        vertices += shapes->at[i].vertex_count;
        if (vertices > MAX_STROKED_VERTICES)
            return NULL;
    }
    return g_steal_pointer(&visible);
}

static void draw_name(NadirOverlay *overlay, const NadirFeatureSet *set, const NadirShapes *shapes,
                      int index, gboolean always)
{
    NadirBox box = bounds_on_overlay(overlay, &shapes->at[index]);
    gboolean is_point = shapes->at[index].ring_count == 0;
    if (!is_on_screen(overlay, box) ||
        !(always || is_point || box.high.x - box.low.x >= min_named_side))
        return;
    g_autofree char *name =
        nadir_features_name(set->features, index, nadir_feature_set_name_field(set));
    if (is_point) {
        nadir_overlay_caption(overlay, name, (box.low.x + box.high.x) / 2, box.low.y - 8, 0.5, 1);
        return;
    }
    NadirBox view = {.low = nadir_canvas_to_scene(overlay->canvas, (NadirPosition){0, 0}),
                     .high = nadir_canvas_to_scene(
                         overlay->canvas, (NadirPosition){overlay->width, overlay->height})};
    NadirPosition inside;
    if (!nadir_shape_find_label_position(&shapes->at[index], view, &inside))
        return;
    NadirPosition at = nadir_overlay_from_scene(overlay, inside);
    nadir_overlay_caption(overlay, name, at.x, at.y, 0.5, 0.5);
}

static CachedPicture *steal_cached_picture(GPtrArray *pictures, guint64 key)
{
    guint index;
    if (!g_ptr_array_find_with_equal_func(pictures, &key, has_key, &index))
        return NULL;
    return g_ptr_array_steal_index(pictures, index);
}

static void stroke_shapes(NadirOverlay *overlay, const NadirFeatureSet *set,
                          const NadirShapes *shapes, const GArray *visible, guint32 rgb,
                          int colour_field)
{
    for (guint i = 0; i < visible->len; i++) {
        int index = g_array_index(visible, int, i);
        trace(overlay, nadir_overlay_cairo(overlay), &shapes->at[index], point_radius);
        if (colour_field < 0 || shapes->at[index].is_line) {
            nadir_stroke_with_halo(overlay->cairo, rgb, 1.25);
            continue;
        }
        guint32 class_rgb = rgb;
        nadir_feature_colour(nadir_features_at(set->features, index), colour_field, &class_rgb);
        nadir_set_rgb(overlay->cairo, class_rgb, 0.7);
        cairo_set_fill_rule(overlay->cairo, CAIRO_FILL_RULE_EVEN_ODD);
        cairo_fill_preserve(overlay->cairo);
        /* An outline in the class's own colour would vanish on its map. */
        nadir_stroke_with_halo(overlay->cairo, NADIR_WHITE, 0.75);
    }
}

static void fill_shapes(NadirOverlay *overlay, const NadirShapes *shapes, const GArray *visible,
                        const guint32 *colours)
{
    for (guint i = 0; i < visible->len; i++) {
        int index = g_array_index(visible, int, i);
        trace(overlay, nadir_overlay_cairo(overlay), &shapes->at[index], point_radius);
        fill_shape(overlay->cairo, &shapes->at[index], colours[index]);
        nadir_set_rgb(overlay->cairo, NADIR_BLACK, 0.8);
        cairo_set_line_width(overlay->cairo, 1);
        cairo_stroke(overlay->cairo);
    }
}

/* `chosen` is the region that stands out, or -1. */
static void draw_set(NadirOverlay *overlay, const NadirFeatureSet *set, const NadirShapes *shapes,
                     guint32 rgb, int chosen, GPtrArray *old_pictures)
{
    const NadirChoropleth *choropleth =
        nadir_choropleths_get(overlay->canvas->workspace->choropleths, set);
    guint64 key =
        nadir_hash(key_of(overlay, shapes, rgb), choropleth != NULL ? choropleth->key : 0);
    CachedPicture *cached = steal_cached_picture(old_pictures, key);
    g_autoptr(GArray) visible = cached == NULL ? list_visible(overlay, shapes) : NULL;
    if (cached == NULL && visible == NULL) {
        cached = g_new(CachedPicture, 1);
        cached->key = key;
        cached->picture = choropleth != NULL
                              ? rasterise_choropleth(overlay, shapes, choropleth->colours)
                              : rasterise_shapes(overlay, shapes, rgb);
    }
    const int colour_field = nadir_features_find_field(set->features, NADIR_COLOUR_FIELD, NULL);
    if (cached != NULL) {
        g_ptr_array_add(overlay->canvas->cached_pictures, cached);
        cairo_set_source_surface(nadir_overlay_cairo(overlay), cached->picture, 0, 0);
        cairo_paint(overlay->cairo);
    } else if (choropleth != NULL) {
        fill_shapes(overlay, shapes, visible, choropleth->colours);
    } else {
        stroke_shapes(overlay, set, shapes, visible, rgb, colour_field);
    }

    /* Colours tell painted classes apart, and names would hide the map. */
    if (colour_field >= 0 && overlay->canvas->tool != NADIR_TOOL_EDIT)
        return;
    if (chosen >= 0 && shapes->at[chosen].vertex_count <= MAX_STROKED_VERTICES) {
        trace(overlay, nadir_overlay_cairo(overlay), &shapes->at[chosen], point_radius);
        nadir_stroke_with_halo(overlay->cairo, choropleth != NULL ? NADIR_WHITE : rgb, 2.5);
    }
    if (visible != NULL && visible->len <= MAX_NAMED_SHAPES) {
        for (guint i = 0; i < visible->len; i++) {
            int index = g_array_index(visible, int, i);
            if (index != chosen)
                draw_name(overlay, set, shapes, index, FALSE);
        }
    }
    if (chosen >= 0)
        draw_name(overlay, set, shapes, chosen, TRUE);
}

static void draw_handle(NadirOverlay *overlay, NadirPosition at, double radius)
{
    cairo_rectangle(nadir_overlay_cairo(overlay), at.x - radius, at.y - radius, 2 * radius,
                    2 * radius);
    nadir_set_rgb(overlay->cairo, NADIR_WHITE, 1);
    cairo_fill_preserve(overlay->cairo);
    nadir_stroke_with_halo(overlay->cairo, NADIR_WHITE, 0.5);
}

static void draw_rubber_band(NadirOverlay *overlay, NadirPosition from)
{
    NadirPosition cursor = nadir_canvas_cursor(overlay->canvas);
    cairo_move_to(nadir_overlay_cairo(overlay), from.x, from.y);
    cairo_line_to(overlay->cairo, cursor.x, cursor.y);
    nadir_stroke_with_halo(overlay->cairo, NADIR_WHITE, 1.25);
}

static void draw_handles(NadirOverlay *overlay, const NadirFeature *feature,
                         const NadirPosition *corners)
{
    const NadirReshaping *dragged_handle =
        overlay->canvas->drag == DRAG_CORNER ? &overlay->canvas->dragged_handle : NULL;
    for (int i = 0, drawn = 0; i < feature->vertex_count && drawn < MAX_HANDLES; i++) {
        int next = nadir_feature_next_vertex(feature, i);
        NadirPosition at = nadir_overlay_from_scene(overlay, corners[i]);
        NadirPosition after = nadir_overlay_from_scene(overlay, corners[next]);
        NadirPosition middle = {(at.x + after.x) / 2, (at.y + after.y) / 2};
        if (dragged_handle != NULL &&
            (dragged_handle->kind == NADIR_RESHAPE_INSERT ? dragged_handle->vertex == i
                                                          : dragged_handle->vertex == next))
            draw_rubber_band(overlay, at);
        if (dragged_handle != NULL && dragged_handle->vertex == i)
            draw_rubber_band(overlay, after);
        if (is_on_screen(overlay, (NadirBox){at, at})) {
            draw_handle(overlay, at, 3.5);
            drawn++;
        }
        if (next != i && is_on_screen(overlay, (NadirBox){middle, middle}) &&
            hypot(after.x - at.x, after.y - at.y) > 3 * NADIR_HIT_RADIUS)
            draw_handle(overlay, middle, 2);
    }
}

static void stroke_with_brush(NadirOverlay *overlay)
{
    NadirTrainer *trainer = overlay->canvas->workspace->trainer;
    guint32 rgb = NADIR_WHITE;
    if (overlay->canvas->tool != NADIR_TOOL_ERASER)
        rgb = nadir_trainer_classes(trainer)->classes[nadir_trainer_chosen(trainer)].rgb;
    nadir_set_rgb(overlay->cairo, rgb, 0.8);
    cairo_set_line_width(overlay->cairo, nadir_trainer_brush(trainer)->width);
    cairo_set_line_cap(overlay->cairo, CAIRO_LINE_CAP_ROUND);
    cairo_set_line_join(overlay->cairo, CAIRO_LINE_JOIN_ROUND);
    cairo_stroke(overlay->cairo);
}

static void draw_tool(NadirOverlay *overlay)
{
    NadirCanvas *canvas = overlay->canvas;
    const double scale_bar_room = 180;
    nadir_overlay_caption(overlay, _(nadir_tools[canvas->tool].hint),
                          overlay->width - scale_bar_room, overlay->height - 10, 1, 1);
    if (canvas->outline->len == 0)
        return;
    if (canvas->tool == NADIR_TOOL_MEASURE) {
        nadir_overlay_draw_ruler(overlay);
        return;
    }
    NadirPosition cursor = nadir_canvas_cursor(canvas);
    NadirPosition at = {0};
    for (guint i = 0; i < canvas->outline->len; i++) {
        at = nadir_overlay_from_scene(overlay, g_array_index(canvas->outline, NadirPosition, i));
        cairo_line_to(overlay->cairo, at.x, at.y);
    }
    if (nadir_canvas_has_brush(canvas)) {
        stroke_with_brush(overlay);
        return;
    }
    if (canvas->tool == NADIR_TOOL_RECTANGLE)
        cairo_rectangle(overlay->cairo, at.x, at.y, cursor.x - at.x, cursor.y - at.y);
    else
        cairo_line_to(overlay->cairo, cursor.x, cursor.y);
    if (canvas->tool != NADIR_TOOL_LINE)
        cairo_close_path(overlay->cairo);
    nadir_stroke_with_halo(overlay->cairo, NADIR_WHITE, 1.25);
}

void nadir_overlay_draw_features(NadirOverlay *overlay)
{
    NadirCanvas *canvas = overlay->canvas;
    const NadirProject *project = nadir_document_project(canvas->workspace->document);
    g_autoptr(NadirArena) arena = nadir_arena_new();
    g_autoptr(GPtrArray) old_pictures =
        canvas->cached_pictures != NULL ? canvas->cached_pictures : g_ptr_array_new();
    canvas->cached_pictures = g_ptr_array_new_with_free_func(free_cached_picture);
    for (guint i = 0; i < project->sets->len; i++) {
        const NadirFeatureSet *set = nadir_project_set_at(project, i);
        if (!set->is_visible)
            continue;
        const NadirShapes *shapes =
            nadir_regions_place(canvas->workspace->document, set->features, arena, NULL);
        if (shapes == NULL)
            continue;
        int chosen = set->id == project->measured
                         ? nadir_selection_region(canvas->workspace->selection)
                         : -1;
        draw_set(overlay, set, shapes, nadir_outline_colour(i), chosen, old_pictures);
        if (chosen >= 0 && canvas->tool == NADIR_TOOL_EDIT && shapes->at[chosen].corners != NULL)
            draw_handles(overlay, nadir_features_at(set->features, chosen),
                         shapes->at[chosen].corners);
    }
    if (canvas->tool != NADIR_TOOL_PAN)
        draw_tool(overlay);
}
