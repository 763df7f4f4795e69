/* The pointer, the wheel, touch and keys on the canvas. All that a click does, Enter does at the
 * centre, so that the arrow keys can do the pointer's work. */
#include "ui/canvas/canvas-private.h"

/* These are in the widget's pixels. */
static const double drag_threshold = 4, key_step = 60;

/* As a fraction of the widget's width. */
static const double divider_key_step = 0.02;

static gboolean is_near(NadirPosition a, NadirPosition b)
{
    return hypot(a.x - b.x, a.y - b.y) <= NADIR_HIT_RADIUS;
}

static gboolean is_on_divider(NadirCanvas *self, double x)
{
    NadirDisplayOptions options = nadir_display_options(self->workspace->display);
    return options.swipes &&
           fabs(x - options.divider * gtk_widget_get_width(GTK_WIDGET(self))) <= NADIR_HIT_RADIUS;
}

static void move_divider(NadirCanvas *self, double divider)
{
    NadirDisplayOptions options = nadir_display_options(self->workspace->display);
    options.divider = CLAMP(divider, 0, 1);
    nadir_display_set_options(self->workspace->display, options);
}

static NadirFocus find_focus(NadirCanvas *self, NadirPosition point)
{
    for (int position = 0; position < nadir_workspace_frame(self->workspace)->outcome_count;
         position++) {
        const NadirExplanation *explanation =
            nadir_insights_get(self->workspace->insights, position);
        for (int i = 0; explanation != NULL && i < explanation->insight.mark_count; i++) {
            const NadirMark *mark = &explanation->insight.marks[i];
            if (mark->kind == NADIR_MARK_NUMBERED &&
                is_near(point, nadir_canvas_from_scene(self, mark->x + 0.5, mark->y + 0.5)))
                return (NadirFocus){.kind = NADIR_FOCUS_MARK,
                                    .pixel = {(int)mark->x, (int)mark->y},
                                    .index = i,
                                    .position = position};
        }
    }
    NadirFocus focus = {0};
    if (nadir_canvas_pointed_pixel(self, &focus.pixel))
        focus.kind = NADIR_FOCUS_PIXEL;
    return focus;
}

static void click(NadirCanvas *self)
{
    if (self->tool == NADIR_TOOL_PAN)
        nadir_selection_set_focus(self->workspace->selection,
                                  find_focus(self, nadir_canvas_cursor(self)));
    else
        nadir_canvas_use_tool(self, nadir_canvas_cursor(self));
}

static void follow_pointer(NadirCanvas *self, double x, double y)
{
    /* A change of layout repeats the last motion, which must not take over from the keys. */
    if (self->has_pointer && self->pointer.x == x && self->pointer.y == y)
        return;
    if (self->uses_keys || self->outline->len > 0 || self->drag == DRAG_CORNER)
        gtk_widget_queue_draw(GTK_WIDGET(self));
    self->pointer = (NadirPosition){x, y};
    self->has_pointer = TRUE;
    self->uses_keys = FALSE;
    if (self->tool == NADIR_TOOL_PAN && self->drag == DRAG_UNDECIDED)
        gtk_widget_set_cursor_from_name(GTK_WIDGET(self),
                                        is_on_divider(self, x) ? "col-resize" : NULL);
    nadir_model_changed(self);
}

static void lose_pointer(NadirCanvas *self)
{
    self->has_pointer = FALSE;
    nadir_model_changed(self);
}

static void begin_drag(NadirCanvas *self, double x, double y)
{
    gtk_widget_grab_focus(GTK_WIDGET(self));
    self->has_pointer = FALSE;
    follow_pointer(self, x, y);
    self->centre_before_drag = self->viewport.centre;
    self->drag =
        self->tool == NADIR_TOOL_PAN && is_on_divider(self, x) ? DRAG_DIVIDER : DRAG_UNDECIDED;
}

static gboolean uses_primary_button(GtkGestureDrag *gesture)
{
    return gtk_gesture_single_get_current_button(GTK_GESTURE_SINGLE(gesture)) == GDK_BUTTON_PRIMARY;
}

static void decide_drag(NadirCanvas *self, NadirPosition start, GtkGestureDrag *gesture)
{
    self->drag = DRAG_VIEW;
    if (!uses_primary_button(gesture))
        return;
    if (nadir_canvas_find_handle(self, start, &self->dragged_handle)) {
        self->drag = DRAG_CORNER;
    } else if (self->tool == NADIR_TOOL_RECTANGLE && self->outline->len == 0) {
        self->drag = DRAG_RECTANGLE;
        nadir_canvas_use_tool(self, start);
    } else if (nadir_canvas_has_brush(self)) {
        self->drag = DRAG_STROKE;
        nadir_canvas_extend_stroke(self, start);
    }
}

static void continue_drag(NadirCanvas *self, double dx, double dy, GtkGestureDrag *gesture)
{
    NadirPosition start;
    if (!gtk_gesture_drag_get_start_point(gesture, &start.x, &start.y))
        return; /* cancelled */
    if (self->drag == DRAG_UNDECIDED && hypot(dx, dy) > drag_threshold)
        decide_drag(self, start, gesture);
    follow_pointer(self, start.x + dx, start.y + dy);
    if (self->drag == DRAG_STROKE)
        nadir_canvas_extend_stroke(self, self->pointer);
    if (self->drag == DRAG_DIVIDER)
        move_divider(self, self->pointer.x / gtk_widget_get_width(GTK_WIDGET(self)));
    if (self->drag != DRAG_VIEW)
        return;
    double scale = gtk_widget_get_scale_factor(GTK_WIDGET(self)) / self->viewport.zoom;
    self->is_fitted = FALSE;
    nadir_viewport_centre_on(&self->viewport,
                             (NadirPosition){self->centre_before_drag.x - dx * scale,
                                             self->centre_before_drag.y - dy * scale});
    nadir_canvas_moved(self);
}

static void end_drag(NadirCanvas *self, double dx, double dy, GtkGestureDrag *gesture)
{
    continue_drag(self, dx, dy, gesture);
    gboolean ends_with_click =
        self->drag == DRAG_UNDECIDED || self->drag == DRAG_RECTANGLE || self->drag == DRAG_STROKE;
    if (self->drag == DRAG_CORNER)
        nadir_canvas_drop_handle(self, self->pointer);
    else if (ends_with_click && uses_primary_button(gesture))
        click(self);
    self->drag = DRAG_UNDECIDED;
}

static gboolean scroll(NadirCanvas *self, double dx, double dy,
                       GtkEventControllerScroll *controller)
{
    gboolean is_wheel = gtk_event_controller_scroll_get_unit(controller) == GDK_SCROLL_UNIT_WHEEL;
    double units_per_doubling = is_wheel ? 2 : 100;
    nadir_canvas_zoom_smoothly(self, exp2(-dy / units_per_doubling), self->pointer);
    return GDK_EVENT_STOP;
}

static void begin_pinch(NadirCanvas *self)
{
    self->zoom_before_pinch = self->viewport.zoom;
}

static void pinch(NadirCanvas *self, double factor, GtkGesture *gesture)
{
    NadirPosition anchor;
    int scale = gtk_widget_get_scale_factor(GTK_WIDGET(self));
    gtk_gesture_get_bounding_box_center(gesture, &anchor.x, &anchor.y);
    self->is_fitted = FALSE;
    nadir_viewport_zoom_at(&self->viewport, self->zoom_before_pinch * factor,
                           (NadirPosition){anchor.x * scale, anchor.y * scale});
    nadir_canvas_moved(self);
}

/* Shift moves by one pixel of the scene, and Control moves the divider. */
static void press_arrow(NadirCanvas *self, int dx, int dy, GdkModifierType modifiers)
{
    if (modifiers & GDK_CONTROL_MASK) {
        move_divider(self, nadir_display_options(self->workspace->display).divider +
                               dx * divider_key_step);
        return;
    }
    double step = 1;
    if (!(modifiers & GDK_SHIFT_MASK))
        step = key_step * gtk_widget_get_scale_factor(GTK_WIDGET(self)) / self->viewport.zoom;
    NadirPosition centre = self->viewport.centre;
    self->is_fitted = FALSE;
    self->uses_keys = TRUE;
    nadir_viewport_centre_on(&self->viewport,
                             (NadirPosition){centre.x + dx * step, centre.y + dy * step});
    nadir_canvas_moved(self);
}

static gboolean press_key(NadirCanvas *self, guint key, guint code, GdkModifierType modifiers)
{
    int dx = (key == GDK_KEY_Right) - (key == GDK_KEY_Left);
    int dy = (key == GDK_KEY_Down) - (key == GDK_KEY_Up);
    if (dx != 0 || dy != 0) {
        press_arrow(self, dx, dy, modifiers);
    } else if (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter) {
        if (!self->has_pointer)
            self->uses_keys = TRUE;
        click(self);
    } else if (key == GDK_KEY_Delete || key == GDK_KEY_KP_Delete || key == GDK_KEY_BackSpace) {
        return nadir_canvas_erase(self);
    } else if (key == GDK_KEY_Escape) {
        nadir_canvas_set_tool(self, NADIR_TOOL_PAN);
        nadir_selection_set_focus(self->workspace->selection, (NadirFocus){0});
    } else {
        return GDK_EVENT_PROPAGATE;
    }
    return GDK_EVENT_STOP;
}

static gpointer add_controller(NadirCanvas *self, gpointer controller)
{
    gtk_widget_add_controller(GTK_WIDGET(self), controller);
    return controller;
}

void nadir_canvas_add_input(NadirCanvas *self)
{
    gpointer motion = add_controller(self, gtk_event_controller_motion_new());
    nadir_connect(motion, "motion", follow_pointer, self);
    nadir_connect(motion, "leave", lose_pointer, self);

    gpointer drag = add_controller(self, gtk_gesture_drag_new());
    gtk_gesture_single_set_button(drag, 0);
    nadir_connect(drag, "drag-begin", begin_drag, self);
    nadir_connect(drag, "drag-update", continue_drag, self);
    nadir_connect(drag, "drag-end", end_drag, self);

    gpointer zoom = add_controller(self, gtk_gesture_zoom_new());
    nadir_connect(zoom, "begin", begin_pinch, self);
    nadir_connect(zoom, "scale-changed", pinch, self);

    nadir_connect(
        add_controller(self, gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_VERTICAL)),
        "scroll", scroll, self);
    nadir_connect(add_controller(self, gtk_event_controller_key_new()), "key-pressed", press_key,
                  self);
}
