/* The tools that measure, draw and reshape regions, and paint classes. */
#include "ui/canvas/canvas-private.h"

const NadirToolKind nadir_tools[NADIR_TOOL_COUNT] = {
    [NADIR_TOOL_PAN] = {.name = "pan",
                        .icon = "nadir-identify-symbolic",
                        .title = N_("Pan and Identify")},
    [NADIR_TOOL_MEASURE] = {.name = "measure",
                            .icon = "nadir-ruler-symbolic",
                            .key = "d",
                            .title = N_("Measure"),
                            .hint = N_("Click each vertex, and the last one twice. Esc ends.")},
    [NADIR_TOOL_POINT] = {.name = "point",
                          .icon = "nadir-point-symbolic",
                          .key = "t",
                          .title = N_("Point"),
                          .hint = N_("Click each point. Esc ends.")},
    [NADIR_TOOL_LINE] = {.name = "line",
                         .icon = "nadir-line-symbolic",
                         .key = "l",
                         .title = N_("Line Profile"),
                         .hint = N_("Click each vertex, and the last one twice. Esc cancels.")},
    [NADIR_TOOL_RECTANGLE] = {.name = "rectangle",
                              .icon = "nadir-rectangle-symbolic",
                              .key = "r",
                              .title = N_("Rectangle"),
                              .hint = N_("Drag a rectangle. Esc cancels.")},
    [NADIR_TOOL_POLYGON] = {.name = "polygon",
                            .icon = "nadir-polygon-symbolic",
                            .key = "p",
                            .title = N_("Polygon"),
                            .hint = N_("Click each vertex, and the last one twice. Esc cancels.")},
    [NADIR_TOOL_EDIT] =
        {.name = "edit",
         .icon = "nadir-vertices-symbolic",
         .key = "e",
         .title = N_("Edit Vertices"),
         .hint = N_("Click a feature, and drag its vertices. Delete removes one. Esc ends.")},
    [NADIR_TOOL_BRUSH] =
        {.name = "brush",
         .icon = "nadir-brush-symbolic",
         .key = "b",
         .title = N_("Training Brush"),
         .hint = N_("Paint samples of the selected class. The right button pans. Esc ends.")},
    [NADIR_TOOL_ERASER] = {.name = "eraser",
                           .icon = "nadir-eraser-symbolic",
                           .title = N_("Eraser"),
                           .hint = N_("Paint over training samples to remove them. Esc ends.")},
    [NADIR_TOOL_FIELD] = {.name = "field",
                          .icon = "nadir-training-polygon-symbolic",
                          .title = N_("Training Polygon"),
                          .hint = N_("Click each vertex, and the last one twice. Esc cancels.")},
    [NADIR_TOOL_GROW] = {.name = "grow",
                         .icon = "nadir-grow-symbolic",
                         .title = N_("Region Growing"),
                         .hint = N_("Click in a field of the selected class. Esc ends.")},
};

static double distance_to(NadirCanvas *self, NadirPosition point, NadirPosition vertex)
{
    NadirPosition at = nadir_canvas_from_scene(self, vertex.x, vertex.y);
    return hypot(at.x - point.x, at.y - point.y);
}

static gboolean touches_scene(NadirCanvas *self, const NadirPosition *vertices, int count)
{
    NadirBox box = nadir_box_around(vertices, count);
    NadirRect extent =
        nadir_rect_union(self->viewport.extent, (NadirRect){0, 0, self->viewport.scene_width,
                                                            self->viewport.scene_height});
    return box.high.x > extent.x && box.high.y > extent.y && box.low.x < nadir_rect_right(extent) &&
           box.low.y < nadir_rect_bottom(extent);
}

static gboolean add_region(NadirCanvas *self, const NadirPosition *vertices, int count)
{
    NadirDocument *document = self->workspace->document;
    g_autoptr(GError) error = NULL;
    gboolean is_line = self->tool == NADIR_TOOL_LINE;
    if (!touches_scene(self, vertices, count)) {
        nadir_show_toast(self, "%s",
                         is_line ? _("The line lies outside the scene.")
                                 : _("The region holds no pixel of the scene."));
        g_array_set_size(self->outline, 0);
        return FALSE;
    }
    gboolean trains = self->tool == NADIR_TOOL_FIELD;
    gboolean is_added = trains
                            ? nadir_trainer_fill(self->workspace->trainer, vertices, count, &error)
                            : nadir_regions_add(document, vertices, count, is_line, &error);
    if (!is_added) {
        nadir_show_toast(self, _("%s Backspace takes back the last vertex."), error->message);
        return FALSE;
    }
    if (trains)
        return TRUE;
    int index = (int)nadir_regions_set(document)->features->items->len - 1;
    nadir_selection_set_focus(self->workspace->selection,
                              (NadirFocus){.kind = NADIR_FOCUS_REGION, .index = index});
    gtk_widget_activate_action(GTK_WIDGET(self), "win.show-result", "s",
                               is_line ? "profile" : "regions");
    return TRUE;
}

/* The rectangle grows to whole pixels. */
static void finish_rectangle(NadirCanvas *self, NadirPosition a, NadirPosition b)
{
    double left = floor(fmin(a.x, b.x));
    double top = floor(fmin(a.y, b.y));
    double right = floor(fmax(a.x, b.x)) + 1;
    double bottom = floor(fmax(a.y, b.y)) + 1;
    add_region(self, (NadirPosition[]){{left, top}, {right, top}, {right, bottom}, {left, bottom}},
               4);
    nadir_canvas_set_tool(self, NADIR_TOOL_PAN);
}

/* A polygon ends with a click on its first or its last corner, as in a double click. */
static void add_corner(NadirCanvas *self, NadirPosition point)
{
    const NadirPosition *corners = (const NadirPosition *)self->outline->data;
    int count = (int)self->outline->len;
    NadirPosition in_scene = nadir_canvas_to_scene(self, point);
    if (self->tool == NADIR_TOOL_RECTANGLE && count == 1) {
        finish_rectangle(self, corners[0], in_scene);
    } else if (count < 3 || fmin(distance_to(self, point, corners[0]),
                                 distance_to(self, point, corners[count - 1])) > NADIR_HIT_RADIUS) {
        g_array_append_val(self->outline, in_scene);
    } else if (add_region(self, corners, count)) {
        nadir_canvas_set_tool(self,
                              self->tool == NADIR_TOOL_FIELD ? NADIR_TOOL_FIELD : NADIR_TOOL_PAN);
    }
}

/* Whether a click repeats the last vertex, as the second of a double click does. */
static gboolean repeats_last_vertex(NadirCanvas *self, NadirPosition point)
{
    const double max_slip = 4;
    guint count = self->outline->len;
    return count > 0 &&
           distance_to(self, point, g_array_index(self->outline, NadirPosition, count - 1)) <=
               max_slip;
}

static void extend_line(NadirCanvas *self, NadirPosition point)
{
    NadirPosition in_scene = nadir_canvas_to_scene(self, point);
    int count = (int)self->outline->len;
    if (!repeats_last_vertex(self, point))
        g_array_append_val(self->outline, in_scene);
    else if (count > 1 && add_region(self, (const NadirPosition *)self->outline->data, count))
        nadir_canvas_set_tool(self, NADIR_TOOL_PAN);
}

/* A finished measurement stays until the next one begins. */
static void extend_ruler(NadirCanvas *self, NadirPosition point)
{
    if (self->is_ruler_finished)
        g_array_set_size(self->outline, 0);
    gboolean repeats = repeats_last_vertex(self, point);
    self->is_ruler_finished = repeats && self->outline->len > 1;
    NadirPosition in_scene = nadir_canvas_to_scene(self, point);
    if (!repeats)
        g_array_append_val(self->outline, in_scene);
    nadir_model_changed(self);
}

void nadir_canvas_extend_stroke(NadirCanvas *self, NadirPosition point)
{
    NadirPosition in_scene = nadir_canvas_to_scene(self, point);
    if (self->outline->len == 0 ||
        distance_to(self, point,
                    g_array_index(self->outline, NadirPosition, self->outline->len - 1)) > 3)
        g_array_append_val(self->outline, in_scene);
}

/* The brush is never too thin to take the pixel under it. */
static void finish_stroke(NadirCanvas *self, NadirPosition point)
{
    NadirTrainer *trainer = self->workspace->trainer;
    nadir_canvas_extend_stroke(self, point);
    g_autoptr(GArray) path = g_array_copy(self->outline);
    g_array_set_size(self->outline, 0);
    double radius = nadir_trainer_brush(trainer)->width / 2 *
                    gtk_widget_get_scale_factor(GTK_WIDGET(self)) / self->viewport.zoom;
    if (touches_scene(self, (const NadirPosition *)path->data, (int)path->len))
        nadir_trainer_stroke(trainer, (const NadirPosition *)path->data, (int)path->len,
                             fmax(radius, 0.75), self->tool == NADIR_TOOL_ERASER);
}

void nadir_canvas_use_tool(NadirCanvas *self, NadirPosition point)
{
    NadirPosition in_scene = nadir_canvas_to_scene(self, point);
    NadirPixel pixel;
    if (nadir_canvas_has_brush(self)) {
        finish_stroke(self, point);
    } else if (self->tool == NADIR_TOOL_GROW) {
        if (nadir_canvas_pointed_pixel(self, &pixel))
            nadir_trainer_grow(self->workspace->trainer, pixel.x, pixel.y);
    } else if (self->tool == NADIR_TOOL_MEASURE) {
        extend_ruler(self, point);
    } else if (self->tool == NADIR_TOOL_LINE) {
        extend_line(self, point);
    } else if (self->tool == NADIR_TOOL_POINT) {
        add_region(self, &in_scene, 1);
    } else if (self->tool == NADIR_TOOL_EDIT) {
        int region = nadir_regions_find(self->workspace->document, in_scene,
                                        NADIR_HIT_RADIUS / self->viewport.zoom);
        if (region >= 0)
            nadir_selection_set_focus(self->workspace->selection,
                                      (NadirFocus){.kind = NADIR_FOCUS_REGION, .index = region});
    } else {
        add_corner(self, point);
    }
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

gboolean nadir_canvas_find_handle(NadirCanvas *self, NadirPosition point, NadirReshaping *handle)
{
    NadirDocument *document = self->workspace->document;
    int region = nadir_selection_region(self->workspace->selection);
    if (self->tool != NADIR_TOOL_EDIT || region < 0)
        return FALSE;
    const NadirFeatureSet *set = nadir_regions_set(document);
    if (!set->is_visible)
        return FALSE;
    g_autoptr(NadirArena) arena = nadir_arena_new();
    const NadirShapes *shapes = nadir_regions_place(document, set->features, arena, NULL);
    if (shapes == NULL || shapes->at[region].corners == NULL)
        return FALSE;
    const NadirPosition *corners = shapes->at[region].corners;
    const NadirFeature *feature = nadir_features_at(set->features, region);

    double nearest = NADIR_HIT_RADIUS;
    for (int i = 0; i < feature->vertex_count; i++) {
        double distance = distance_to(self, point, corners[i]);
        if (distance < nearest) {
            nearest = distance;
            *handle = (NadirReshaping){.kind = NADIR_RESHAPE_MOVE, .vertex = i, .to = corners[i]};
        }
    }
    if (nearest < NADIR_HIT_RADIUS)
        return TRUE;

    /* The middle of an edge counts only if no corner is near. */
    for (int i = 0; i < feature->vertex_count; i++) {
        NadirPosition next = corners[nadir_feature_next_vertex(feature, i)];
        NadirPosition middle = {(corners[i].x + next.x) / 2, (corners[i].y + next.y) / 2};
        double distance = distance_to(self, point, middle);
        if (distance < nearest) {
            nearest = distance;
            *handle = (NadirReshaping){.kind = NADIR_RESHAPE_INSERT, .vertex = i, .to = corners[i]};
        }
    }
    return nearest < NADIR_HIT_RADIUS;
}

static void reshape(NadirCanvas *self, NadirReshaping change)
{
    g_autoptr(GError) error = NULL;
    int region = nadir_selection_region(self->workspace->selection);
    if (region >= 0 && !nadir_regions_reshape(self->workspace->document, region, change, &error))
        nadir_show_toast(self, "%s", error->message);
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

void nadir_canvas_drop_handle(NadirCanvas *self, NadirPosition point)
{
    self->dragged_handle.to = nadir_canvas_to_scene(self, point);
    self->drag = DRAG_UNDECIDED;
    reshape(self, self->dragged_handle);
}

gboolean nadir_canvas_erase(NadirCanvas *self)
{
    NadirDocument *document = self->workspace->document;
    NadirReshaping handle = {0};
    int region = nadir_selection_region(self->workspace->selection);
    if (self->outline->len > 0) {
        g_array_set_size(self->outline, self->outline->len - 1);
        self->is_ruler_finished = FALSE;
        nadir_model_changed(self);
        gtk_widget_queue_draw(GTK_WIDGET(self));
    } else if (self->tool != NADIR_TOOL_EDIT || region < 0) {
        return FALSE;
    } else if (nadir_canvas_find_handle(self, nadir_canvas_cursor(self), &handle) &&
               handle.kind == NADIR_RESHAPE_MOVE &&
               nadir_features_at(nadir_regions_set(document)->features, region)->vertex_count > 1) {
        handle.kind = NADIR_RESHAPE_REMOVE;
        reshape(self, handle);
    } else {
        nadir_regions_remove(document, region);
    }
    return TRUE;
}
