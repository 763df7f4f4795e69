/* Draws the feature sets, and what the tool in hand is doing to them. */
#include "base/hash.h"
#include "methods/learning/labels.h"
#include "ui/canvas/sheet.h"

enum {
    MOST_STROKED_VERTICES = 8000, /* on screen; more are drawn thinly, and kept as a picture */
    MOST_NAMED = 60,
    MOST_GRIPS = 400,
    VERTICES_PER_STROKE = 200,
};

/* In the widget's pixels. Cairo's numbers overflow not far beyond the first. */
static const double farthest = 1e6, point_radius = 4, least_named_side = 24;

typedef struct {
    guint64 key;
    cairo_surface_t *picture;
} Crowd;

static NadirPosition on_sheet(const NadirSheet *sheet, NadirPosition vertex)
{
    NadirPosition at = nadir_canvas_from_scene(sheet->canvas, vertex.x, vertex.y);
    return (NadirPosition){CLAMP(at.x, -farthest, farthest), CLAMP(at.y, -farthest, farthest)};
}

static NadirBox enclose(const NadirSheet *sheet, const NadirShape *shape)
{
    NadirBox box = nadir_box_around(shape->vertices, shape->vertex_count);
    return (NadirBox){on_sheet(sheet, box.low), on_sheet(sheet, box.high)};
}

static gboolean is_seen(const NadirSheet *sheet, NadirBox box)
{
    return box.high.x > -point_radius && box.high.y > -point_radius &&
           box.low.x < sheet->width + point_radius && box.low.y < sheet->height + point_radius;
}

static void trace(const NadirSheet *sheet, cairo_t *cairo, const NadirShape *shape, double radius)
{
    for (int i = 0; shape->ring_count == 0 && i < shape->vertex_count; i++) {
        NadirPosition at = on_sheet(sheet, shape->vertices[i]);
        cairo_new_sub_path(cairo);
        cairo_arc(cairo, at.x, at.y, radius, 0, 2 * G_PI);
    }
    for (int ring = 0, i = 0; shape->vertex_count > 0 && ring < shape->ring_count; ring++) {
        cairo_new_sub_path(cairo);
        for (; i < shape->rings[ring].end; i++) {
            NadirPosition at = on_sheet(sheet, shape->vertices[i]);
            cairo_line_to(cairo, at.x, at.y);
        }
        cairo_close_path(cairo);
    }
}

static void free_crowd(gpointer data)
{
    Crowd *crowd = data;
    cairo_surface_destroy(crowd->picture);
    g_free(crowd);
}

/* A shape of a few pixels is only a dot. */
static cairo_surface_t *draw_crowd(const NadirSheet *sheet, const NadirShapes *shapes, guint32 rgb)
{
    cairo_surface_t *picture =
        cairo_image_surface_create(CAIRO_FORMAT_ARGB32, sheet->width, sheet->height);
    cairo_t *cairo = cairo_create(picture);
    nadir_set_rgb(cairo, rgb, 1);
    cairo_set_line_width(cairo, 1);
    cairo_set_antialias(cairo, CAIRO_ANTIALIAS_FAST);
    cairo_set_line_join(cairo, CAIRO_LINE_JOIN_BEVEL);
    for (int i = 0, pending = 0; i < shapes->count; i++) {
        NadirBox box = enclose(sheet, &shapes->at[i]);
        if (!is_seen(sheet, box))
            continue;
        if (MAX(box.high.x - box.low.x, box.high.y - box.low.y) < point_radius) {
            int x = (int)CLAMP(box.low.x, 0, sheet->width - 1),
                y = (int)CLAMP(box.low.y, 0, sheet->height - 1);
            ((guint32 *)cairo_image_surface_get_data(
                picture))[y * (cairo_image_surface_get_stride(picture) / 4) + x] =
                0xff000000U | rgb;
            continue;
        }
        trace(sheet, cairo, &shapes->at[i], 1);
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

static gboolean has_key(gconstpointer crowd, gconstpointer key)
{
    return ((const Crowd *)crowd)->key == *(const guint64 *)key;
}

static guint64 key_of(const NadirSheet *sheet, const NadirShapes *shapes, guint32 rgb)
{
    const NadirViewport *viewport = &sheet->canvas->viewport;
    const double view[] = {viewport->centre.x, viewport->centre.y, viewport->zoom,
                           sheet->width,       sheet->height,      rgb};
    return nadir_hash_bytes(shapes->key, view, sizeof view);
}

/* The indices of the shapes on screen, or NULL if they are a crowd. */
static GArray *list_seen(const NadirSheet *sheet, const NadirShapes *shapes)
{
    g_autoptr(GArray) seen = g_array_new(FALSE, FALSE, sizeof(int));
    for (int i = 0, vertices = 0; i < shapes->count; i++) {
        if (!is_seen(sheet, enclose(sheet, &shapes->at[i])))
            continue;
        g_array_append_val(seen, i);
        vertices += shapes->at[i].vertex_count;
        if (vertices > MOST_STROKED_VERTICES)
            return NULL;
    }
    return g_steal_pointer(&seen);
}

static void name_shape(NadirSheet *sheet, const NadirFeatureSet *set, const NadirShapes *shapes,
                       int index, gboolean always)
{
    NadirBox box = enclose(sheet, &shapes->at[index]);
    gboolean is_point = shapes->at[index].ring_count == 0;
    if (!is_seen(sheet, box) || !(always || is_point || box.high.x - box.low.x >= least_named_side))
        return;
    g_autofree char *name =
        nadir_features_name(set->features, index, nadir_feature_set_name_field(set));
    if (is_point) {
        nadir_sheet_caption(sheet, name, (box.low.x + box.high.x) / 2, box.low.y - 8, 0.5, 1);
        return;
    }
    NadirBox view = {
        .low = nadir_canvas_to_scene(sheet->canvas, (NadirPosition){0, 0}),
        .high = nadir_canvas_to_scene(sheet->canvas, (NadirPosition){sheet->width, sheet->height})};
    NadirPosition inside;
    if (!nadir_shape_find_label_position(&shapes->at[index], view, &inside))
        return;
    NadirPosition at = on_sheet(sheet, inside);
    nadir_sheet_caption(sheet, name, at.x, at.y, 0.5, 0.5);
}

/* `chosen` is the region that stands out, or -1. */
static void draw_set(NadirSheet *sheet, const NadirFeatureSet *set, const NadirShapes *shapes,
                     guint32 rgb, int chosen, GPtrArray *old_crowds)
{
    guint64 key = key_of(sheet, shapes, rgb);
    guint index;
    Crowd *crowd = g_ptr_array_find_with_equal_func(old_crowds, &key, has_key, &index)
                       ? g_ptr_array_steal_index(old_crowds, index)
                       : NULL;
    g_autoptr(GArray) seen = crowd == NULL ? list_seen(sheet, shapes) : NULL;
    if (crowd == NULL && seen == NULL)
        crowd = g_memdup2(&(Crowd){key, draw_crowd(sheet, shapes, rgb)}, sizeof *crowd);
    if (crowd != NULL) {
        g_ptr_array_add(sheet->canvas->crowds, crowd);
        cairo_set_source_surface(nadir_sheet_pen(sheet), crowd->picture, 0, 0);
        cairo_paint(sheet->cairo);
    }
    const int colours = nadir_features_find_field(set->features, NADIR_COLOUR_FIELD, NULL);
    for (guint i = 0; seen != NULL && i < seen->len; i++) {
        guint32 own = rgb;
        nadir_feature_colour(nadir_features_at(set->features, g_array_index(seen, int, i)), colours,
                             &own);
        trace(sheet, nadir_sheet_pen(sheet), &shapes->at[g_array_index(seen, int, i)],
              point_radius);
        /* A class's own colour would vanish on its map. */
        if (colours >= 0) {
            nadir_set_rgb(sheet->cairo, own, 0.7);
            cairo_set_fill_rule(sheet->cairo, CAIRO_FILL_RULE_EVEN_ODD);
            cairo_fill_preserve(sheet->cairo);
        }
        nadir_stroke(sheet->cairo, colours >= 0 ? NADIR_WHITE : rgb, colours >= 0 ? 0.75 : 1.25);
    }
    /* Colours tell painted classes apart, and names would hide the map. */
    if (colours >= 0 && sheet->canvas->tool != NADIR_TOOL_EDIT)
        return;
    if (chosen >= 0 && shapes->at[chosen].vertex_count <= MOST_STROKED_VERTICES) {
        trace(sheet, nadir_sheet_pen(sheet), &shapes->at[chosen], point_radius);
        nadir_stroke(sheet->cairo, rgb, 2.5);
    }
    for (guint i = 0; seen != NULL && seen->len <= MOST_NAMED && i < seen->len; i++)
        if (g_array_index(seen, int, i) != chosen)
            name_shape(sheet, set, shapes, g_array_index(seen, int, i), FALSE);
    if (chosen >= 0)
        name_shape(sheet, set, shapes, chosen, TRUE);
}

static void draw_grip(NadirSheet *sheet, NadirPosition at, double radius)
{
    cairo_rectangle(nadir_sheet_pen(sheet), at.x - radius, at.y - radius, 2 * radius, 2 * radius);
    nadir_set_rgb(sheet->cairo, NADIR_WHITE, 1);
    cairo_fill_preserve(sheet->cairo);
    nadir_stroke(sheet->cairo, NADIR_WHITE, 0.5);
}

static void draw_band(NadirSheet *sheet, NadirPosition from)
{
    NadirPosition cursor = nadir_canvas_cursor(sheet->canvas);
    cairo_move_to(nadir_sheet_pen(sheet), from.x, from.y);
    cairo_line_to(sheet->cairo, cursor.x, cursor.y);
    nadir_stroke(sheet->cairo, NADIR_WHITE, 1.25);
}

static void draw_grips(NadirSheet *sheet, const NadirFeature *feature, const NadirPosition *corners)
{
    const NadirReshaping *grip = sheet->canvas->drag == DRAG_CORNER ? &sheet->canvas->grip : NULL;
    for (int i = 0, drawn = 0; i < feature->vertex_count && drawn < MOST_GRIPS; i++) {
        int next = nadir_feature_next_vertex(feature, i);
        NadirPosition at = on_sheet(sheet, corners[i]);
        NadirPosition after = on_sheet(sheet, corners[next]);
        NadirPosition middle = {(at.x + after.x) / 2, (at.y + after.y) / 2};
        if (grip != NULL &&
            (grip->kind == NADIR_RESHAPE_INSERT ? grip->vertex == i : grip->vertex == next))
            draw_band(sheet, at);
        if (grip != NULL && grip->vertex == i)
            draw_band(sheet, after);
        if (is_seen(sheet, (NadirBox){at, at})) {
            draw_grip(sheet, at, 3.5);
            drawn++;
        }
        if (next != i && is_seen(sheet, (NadirBox){middle, middle}) &&
            hypot(after.x - at.x, after.y - at.y) > 3 * NADIR_POINTER_REACH)
            draw_grip(sheet, middle, 2);
    }
}

static void draw_tool(NadirSheet *sheet)
{
    static const char *const hints[NADIR_TOOL_COUNT] = {
        [NADIR_TOOL_RECTANGLE] = N_("Drag a rectangle. Esc cancels."),
        [NADIR_TOOL_POLYGON] = N_("Click each corner, and the last one twice. Esc cancels."),
        [NADIR_TOOL_POINT] = N_("Click each point. Esc ends."),
        [NADIR_TOOL_EDIT] =
            N_("Click a region, and drag its corners. Delete removes one. Esc ends."),
        [NADIR_TOOL_BRUSH] =
            N_("Paint over ground of the chosen class. The right button pans. Esc ends."),
        [NADIR_TOOL_ERASER] = N_("Paint over what is to be forgotten. Esc ends."),
        [NADIR_TOOL_FIELD] = N_("Click each corner, and the last one twice. Esc cancels."),
        [NADIR_TOOL_GROW] = N_("Click in a field of the chosen class. Esc ends."),
    };
    NadirCanvas *canvas = sheet->canvas;
    nadir_sheet_caption(sheet, _(hints[canvas->tool]), sheet->width / 2.0, sheet->height - 14, 0.5,
                        1);
    if (canvas->outline->len == 0)
        return;
    NadirPosition cursor = nadir_canvas_cursor(canvas), at = {0};
    for (guint i = 0; i < canvas->outline->len; i++) {
        at = on_sheet(sheet, g_array_index(canvas->outline, NadirPosition, i));
        cairo_line_to(sheet->cairo, at.x, at.y);
    }
    if (nadir_canvas_has_brush(canvas)) {
        NadirTrainer *trainer = canvas->workspace->trainer;
        nadir_set_rgb(
            sheet->cairo,
            canvas->tool == NADIR_TOOL_ERASER
                ? NADIR_WHITE
                : nadir_trainer_classes(trainer)->classes[nadir_trainer_chosen(trainer)].rgb,
            0.8);
        cairo_set_line_width(sheet->cairo, nadir_trainer_brush(trainer)->width);
        cairo_set_line_cap(sheet->cairo, CAIRO_LINE_CAP_ROUND);
        cairo_set_line_join(sheet->cairo, CAIRO_LINE_JOIN_ROUND);
        cairo_stroke(sheet->cairo);
        return;
    }
    if (canvas->tool == NADIR_TOOL_RECTANGLE)
        cairo_rectangle(sheet->cairo, at.x, at.y, cursor.x - at.x, cursor.y - at.y);
    else
        cairo_line_to(sheet->cairo, cursor.x, cursor.y);
    cairo_close_path(sheet->cairo);
    nadir_stroke(sheet->cairo, NADIR_WHITE, 1.25);
}

void nadir_sheet_draw_features(NadirSheet *sheet)
{
    NadirCanvas *canvas = sheet->canvas;
    const NadirProject *project = nadir_document_project(canvas->workspace->document);
    g_autoptr(NadirArena) arena = nadir_arena_new();
    g_autoptr(GPtrArray) old_crowds = canvas->crowds != NULL ? canvas->crowds : g_ptr_array_new();
    canvas->crowds = g_ptr_array_new_with_free_func(free_crowd);
    for (guint i = 0; i < project->sets->len; i++) {
        const NadirFeatureSet *set = nadir_project_set_at(project, i);
        const NadirShapes *shapes =
            set->is_visible
                ? nadir_regions_place(canvas->workspace->document, set->features, arena, NULL)
                : NULL;
        int chosen =
            set->id == project->measured ? nadir_survey_region(canvas->workspace->survey) : -1;
        if (shapes != NULL)
            draw_set(sheet, set, shapes, nadir_set_colour(i), chosen, old_crowds);
        if (shapes != NULL && chosen >= 0 && canvas->tool == NADIR_TOOL_EDIT &&
            shapes->at[chosen].corners != NULL)
            draw_grips(sheet, nadir_features_at(set->features, chosen), shapes->at[chosen].corners);
    }
    if (canvas->tool != NADIR_TOOL_PAN)
        draw_tool(sheet);
}
