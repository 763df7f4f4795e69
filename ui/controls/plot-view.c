#include "ui/controls/plot-view.h"

#include "figure/plot.h"
#include "ui/controls/drawing.h"

struct _NadirPlotView {
    GtkWidget parent;
    guint number;
    NadirArena *arena;
    NadirPlot plot;
    NadirAxis x_axis;       /* as last drawn */
    double whole_span;      /* of that without a zoom */
    double pointed, anchor; /* values of x, or NaN; the second is where a drag began */
};

G_DEFINE_FINAL_TYPE(NadirPlotView, nadir_plot_view, GTK_TYPE_WIDGET)

static void snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    NadirPlotView *self = NADIR_PLOT_VIEW(widget);
    const int width = gtk_widget_get_width(widget);
    const int height = gtk_widget_get_height(widget);
    if (self->plot.curve_count == 0)
        return;
    NadirPlot plot = self->plot;
    if (!isnan(self->anchor) && !isnan(self->pointed)) {
        plot.shaded_from = fmin(self->anchor, self->pointed);
        plot.shaded_to = fmax(self->anchor, self->pointed);
    }
    g_auto(NadirPen) pen = nadir_pen_for_widget(
        gtk_snapshot_append_cairo(snapshot, &GRAPHENE_RECT_INIT(0, 0, width, height)), widget);
    self->x_axis = nadir_plot_draw(
        &pen, &plot,
        (NadirPlotFrame){.width = width, .height = height, .pointer_x = self->pointed});
    if (!(plot.to > plot.from))
        self->whole_span = self->x_axis.high - self->x_axis.low;
    cairo_destroy(pen.cairo);
}

static void finalize(GObject *object)
{
    g_clear_pointer(&NADIR_PLOT_VIEW(object)->arena, nadir_arena_unref);
    G_OBJECT_CLASS(nadir_plot_view_parent_class)->finalize(object);
}

static void nadir_plot_view_class_init(NadirPlotViewClass *class)
{
    G_OBJECT_CLASS(class)->finalize = finalize;
    GTK_WIDGET_CLASS(class)->snapshot = snapshot;
    gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(class), GTK_ACCESSIBLE_ROLE_IMG);
    g_signal_new("pointed", G_TYPE_FROM_CLASS(class), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 1, G_TYPE_DOUBLE);
    g_signal_new("dragged", G_TYPE_FROM_CLASS(class), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_BOOLEAN, 2, G_TYPE_DOUBLE, G_TYPE_DOUBLE);
}

static void point_at(NadirPlotView *self, double value)
{
    self->pointed = value;
    g_autofree char *reading = !isnan(value) && self->plot.curve_count > 0
                                   ? nadir_plot_readout(&self->plot, value)
                                   : g_strdup("");
    gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                   reading, -1);
    g_signal_emit_by_name(self, "pointed", value);
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

static double value_at(NadirPlotView *self, double x)
{
    const NadirAxis *axis = &self->x_axis;
    return axis->low +
           CLAMP((x - axis->start) / (axis->end - axis->start), 0, 1) * (axis->high - axis->low);
}

static void follow_pointer(NadirPlotView *self, double x, double y)
{
    point_at(self, value_at(self, x));
}

static void lose_pointer(NadirPlotView *self)
{
    point_at(self, NAN);
}

static void nadir_plot_view_init(NadirPlotView *self)
{
    static guint last_number;
    last_number++;
    self->number = last_number;
    self->pointed = NAN;
    self->anchor = NAN;
    GtkEventController *motion = gtk_event_controller_motion_new();
    gtk_widget_add_controller(GTK_WIDGET(self), motion);
    nadir_connect(motion, "motion", follow_pointer, self);
    nadir_connect(motion, "leave", lose_pointer, self);
}

GtkWidget *nadir_plot_view_new(int height)
{
    return g_object_new(nadir_plot_view_get_type(), "height-request", height, "hexpand", TRUE,
                        NULL);
}

static void zoom_to(NadirPlotView *self, double from, double to)
{
    const gboolean is_whole = !(to - from < self->whole_span);
    const double max_zoom = 200;
    if (!is_whole && to - from < self->whole_span / max_zoom)
        return;
    self->plot.from = is_whole ? 0 : from;
    self->plot.to = is_whole ? 0 : to;
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

static gboolean scroll(NadirPlotView *self, double dx, double dy)
{
    const double factor = pow(1.3, dy);
    const double fixed =
        isnan(self->pointed) ? (self->x_axis.low + self->x_axis.high) / 2 : self->pointed;
    zoom_to(self, fixed + (self->x_axis.low - fixed) * factor,
            fixed + (self->x_axis.high - fixed) * factor);
    return GDK_EVENT_STOP;
}

static void begin_drag(NadirPlotView *self, double x)
{
    self->anchor = value_at(self, x);
}

static void end_drag(NadirPlotView *self, double dx, double dy, GtkGestureDrag *drag)
{
    const double min_drag_width = 4;
    double x, y;
    gtk_gesture_drag_get_start_point(drag, &x, &y);
    const double from = fmin(self->anchor, value_at(self, x + dx));
    const double to = fmax(self->anchor, value_at(self, x + dx));
    self->anchor = NAN;
    if (fabs(dx) < min_drag_width)
        return;
    gboolean is_handled = FALSE;
    g_signal_emit_by_name(self, "dragged", from, to, &is_handled);
    if (!is_handled)
        zoom_to(self, from, to);
}

static void click(NadirPlotView *self, int count)
{
    if (count == 2)
        zoom_to(self, 0, INFINITY);
}

static gboolean press_key(NadirPlotView *self, guint key)
{
    const double span = self->x_axis.high - self->x_axis.low;
    const double now = isnan(self->pointed) ? self->x_axis.low + span / 2 : self->pointed;
    if (key == GDK_KEY_Left || key == GDK_KEY_Right)
        point_at(self, CLAMP(now + (key == GDK_KEY_Left ? -span : span) / 100, self->x_axis.low,
                             self->x_axis.high));
    else if (key == GDK_KEY_plus || key == GDK_KEY_minus)
        scroll(self, 0, key == GDK_KEY_plus ? -2 : 2);
    else if (key == GDK_KEY_0)
        zoom_to(self, 0, INFINITY);
    else
        return GDK_EVENT_PROPAGATE;
    return GDK_EVENT_STOP;
}

void nadir_plot_view_allow_exploring(GtkWidget *view)
{
    GtkEventController *wheel =
        gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_VERTICAL);
    GtkEventController *keys = gtk_event_controller_key_new();
    GtkEventController *drag = GTK_EVENT_CONTROLLER(gtk_gesture_drag_new());
    GtkEventController *clicks = GTK_EVENT_CONTROLLER(gtk_gesture_click_new());
    nadir_connect(wheel, "scroll", scroll, view);
    nadir_connect(keys, "key-pressed", press_key, view);
    nadir_connect(drag, "drag-begin", begin_drag, view);
    nadir_connect(drag, "drag-end", end_drag, view);
    nadir_connect(clicks, "pressed", click, view);
    GtkEventController *all[] = {wheel, keys, drag, clicks};
    for (guint i = 0; i < G_N_ELEMENTS(all); i++)
        gtk_widget_add_controller(view, all[i]);
    g_object_set(view, "vexpand", TRUE, "focusable", TRUE, NULL);
}

void nadir_plot_view_show(GtkWidget *view, const NadirPlot *plot)
{
    NadirPlotView *self = NADIR_PLOT_VIEW(view);
    g_autoptr(NadirArena) old_arena = self->arena;
    const NadirPlot old = self->plot;
    self->arena = nadir_arena_new();
    self->plot = nadir_plot_copy(self->arena, plot);
    if (g_strcmp0(old.x_title, plot->x_title) == 0) {
        self->plot.from = old.from;
        self->plot.to = old.to;
    }
    g_autoptr(GString) name = g_string_new(plot->y_title);
    for (int i = 0; i < plot->curve_count; i++)
        if (plot->curves[i].name != NULL)
            g_string_append_printf(name, "; %s", plot->curves[i].name);
    nadir_set_accessible_name(view, name->str);
    gtk_widget_queue_draw(view);
}

GtkWidget *nadir_plot_view_pack_button(GtkWidget *view, gpointer box)
{
    GtkWidget *button =
        nadir_pack_icon_button(box, "image-x-generic-symbolic", _("Make a figure of the plot"));
    gtk_actionable_set_action_target(GTK_ACTIONABLE(button), "u", NADIR_PLOT_VIEW(view)->number);
    gtk_actionable_set_action_name(GTK_ACTIONABLE(button), "win.plot-figure");
    return button;
}

const NadirPlot *nadir_plot_view_find(GtkWidget *root, guint number)
{
    if (NADIR_IS_PLOT_VIEW(root) && NADIR_PLOT_VIEW(root)->number == number)
        return &NADIR_PLOT_VIEW(root)->plot;
    for (GtkWidget *child = gtk_widget_get_first_child(root); child != NULL;
         child = gtk_widget_get_next_sibling(child)) {
        const NadirPlot *plot = nadir_plot_view_find(child, number);
        if (plot != NULL)
            return plot;
    }
    return NULL;
}
