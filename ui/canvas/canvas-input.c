/* The pointer, the wheel, touch and keys on the canvas. All that a click does, Enter does at the
 * centre, so that the arrow keys can do the pointer's work. */
#include "ui/canvas/canvas-private.h"

/* In the widget's pixels. */
static const double drag_threshold = 4, key_step = 60;

static gboolean is_near(NadirPosition a, NadirPosition b)
{
    return hypot(a.x - b.x, a.y - b.y) <= NADIR_POINTER_REACH;
}

static gboolean is_on_divider(NadirCanvas *self, double x)
{
    NadirDisplayOptions options = nadir_display_options(self->workspace->display);
    return options.swipes && fabs(x - options.divider * gtk_widget_get_width(GTK_WIDGET(self))) <=
                                 NADIR_POINTER_REACH;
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
                return (NadirFocus){NADIR_FOCUS_MARK, {(int)mark->x, (int)mark->y}, i, position};
        }
    }
    NadirFocus focus = {0};
    focus.kind =
        nadir_canvas_pointed_pixel(self, &focus.pixel) ? NADIR_FOCUS_PIXEL : NADIR_FOCUS_NONE;
    return focus;
}

static void click(NadirCanvas *self)
{
    if (self->tool == NADIR_TOOL_PAN)
        nadir_survey_set_focus(self->workspace->survey,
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

static void continue_drag(NadirCanvas *self, double across, double down, GtkGestureDrag *gesture)
{
    NadirPosition start;
    if (!gtk_gesture_drag_get_start_point(gesture, &start.x, &start.y))
        return; /* cancelled */
    if (self->drag == DRAG_UNDECIDED && hypot(across, down) > drag_threshold) {
        gboolean is_primary = gtk_gesture_single_get_current_button(GTK_GESTURE_SINGLE(gesture)) ==
                              GDK_BUTTON_PRIMARY;
        self->drag = is_primary && nadir_canvas_find_grip(self, start, &self->grip) ? DRAG_CORNER
                                                                                    : DRAG_VIEW;
        if (is_primary && self->tool == NADIR_TOOL_RECTANGLE && self->outline->len == 0) {
            self->drag = DRAG_RECTANGLE;
            nadir_canvas_use_tool(self, start);
        } else if (is_primary && nadir_canvas_has_brush(self)) {
            self->drag = DRAG_STROKE;
            nadir_canvas_extend_stroke(self, start);
        }
    }
    follow_pointer(self, start.x + across, start.y + down);
    if (self->drag == DRAG_STROKE)
        nadir_canvas_extend_stroke(self, self->pointer);
    if (self->drag == DRAG_DIVIDER)
        move_divider(self, self->pointer.x / gtk_widget_get_width(GTK_WIDGET(self)));
    if (self->drag != DRAG_VIEW)
        return;
    double scale = gtk_widget_get_scale_factor(GTK_WIDGET(self)) / self->viewport.zoom;
    self->is_fitted = FALSE;
    nadir_viewport_centre_on(&self->viewport,
                             (NadirPosition){self->centre_before_drag.x - across * scale,
                                             self->centre_before_drag.y - down * scale});
    nadir_canvas_moved(self);
}

static void end_drag(NadirCanvas *self, double across, double down, GtkGestureDrag *gesture)
{
    continue_drag(self, across, down, gesture);
    if (self->drag == DRAG_CORNER)
        nadir_canvas_drop_grip(self, self->pointer);
    else if (gtk_gesture_single_get_current_button(GTK_GESTURE_SINGLE(gesture)) ==
                 GDK_BUTTON_PRIMARY &&
             (self->drag == DRAG_UNDECIDED || self->drag == DRAG_RECTANGLE ||
              self->drag == DRAG_STROKE))
        click(self);
    self->drag = DRAG_UNDECIDED;
}

static gboolean scroll(NadirCanvas *self, double across, double down,
                       GtkEventControllerScroll *controller)
{
    gboolean is_wheel = gtk_event_controller_scroll_get_unit(controller) == GDK_SCROLL_UNIT_WHEEL;
    nadir_canvas_zoom_smoothly(self, exp2(-down / (is_wheel ? 2 : 100)), self->pointer);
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
static void press_arrow(NadirCanvas *self, int across, int down, GdkModifierType modifiers)
{
    if (modifiers & GDK_CONTROL_MASK) {
        move_divider(self, nadir_display_options(self->workspace->display).divider + across * 0.02);
        return;
    }
    double step =
        modifiers & GDK_SHIFT_MASK
            ? 1
            : key_step * gtk_widget_get_scale_factor(GTK_WIDGET(self)) / self->viewport.zoom;
    NadirPosition centre = self->viewport.centre;
    self->is_fitted = FALSE;
    self->uses_keys = TRUE;
    nadir_viewport_centre_on(&self->viewport,
                             (NadirPosition){centre.x + across * step, centre.y + down * step});
    nadir_canvas_moved(self);
}

static gboolean press_key(NadirCanvas *self, guint key, guint code, GdkModifierType modifiers)
{
    int across = (key == GDK_KEY_Right) - (key == GDK_KEY_Left),
        down = (key == GDK_KEY_Down) - (key == GDK_KEY_Up);
    if (across != 0 || down != 0) {
        press_arrow(self, across, down, modifiers);
    } else if (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter) {
        self->uses_keys = self->uses_keys || !self->has_pointer;
        click(self);
    } else if (key == GDK_KEY_Delete || key == GDK_KEY_KP_Delete || key == GDK_KEY_BackSpace) {
        return nadir_canvas_erase(self);
    } else if (key == GDK_KEY_Escape) {
        nadir_canvas_set_tool(self, NADIR_TOOL_PAN);
        nadir_survey_set_focus(self->workspace->survey, (NadirFocus){0});
    } else {
        return GDK_EVENT_PROPAGATE;
    }
    return GDK_EVENT_STOP;
}

static gpointer add(NadirCanvas *self, gpointer controller)
{
    gtk_widget_add_controller(GTK_WIDGET(self), controller);
    return controller;
}

void nadir_canvas_add_input(NadirCanvas *self)
{
    gpointer motion = add(self, gtk_event_controller_motion_new());
    nadir_connect(motion, "motion", follow_pointer, self);
    nadir_connect(motion, "leave", lose_pointer, self);

    gpointer drag = add(self, gtk_gesture_drag_new());
    gtk_gesture_single_set_button(drag, 0);
    nadir_connect(drag, "drag-begin", begin_drag, self);
    nadir_connect(drag, "drag-update", continue_drag, self);
    nadir_connect(drag, "drag-end", end_drag, self);

    gpointer zoom = add(self, gtk_gesture_zoom_new());
    nadir_connect(zoom, "begin", begin_pinch, self);
    nadir_connect(zoom, "scale-changed", pinch, self);

    nadir_connect(add(self, gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_VERTICAL)),
                  "scroll", scroll, self);
    nadir_connect(add(self, gtk_event_controller_key_new()), "key-pressed", press_key, self);
}
