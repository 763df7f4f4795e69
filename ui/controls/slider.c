#include "ui/controls/slider.h"

#include "ui/controls/field.h"

#include <math.h>

struct _NadirSlider {
    GtkBox parent;
    GtkWidget *title, *field, *unit, *scale;
    gboolean logarithmic, is_showing;
    int digits, stride;
    double value;
    guint drag;
};

G_DEFINE_FINAL_TYPE(NadirSlider, nadir_slider, GTK_TYPE_BOX)

guint nadir_new_drag(void)
{
    static guint last;
    return ++last;
}

static void nadir_slider_class_init(NadirSliderClass *class)
{
    g_signal_new("edited", G_TYPE_FROM_CLASS(class), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 2, G_TYPE_DOUBLE, G_TYPE_UINT);
}

static void nadir_slider_init(NadirSlider *self)
{
    self->drag = nadir_new_drag();
}

static void follow_handle(NadirSlider *self)
{
    double position = gtk_range_get_value(GTK_RANGE(self->scale));
    double scale = pow(10, self->digits);
    /* Adding zero turns a negative zero into a positive one. */
    double value = round((self->logarithmic ? pow(10, position) : position) * scale) / scale + 0.0;
    double lower = gtk_adjustment_get_lower(gtk_range_get_adjustment(GTK_RANGE(self->scale)));
    if (self->stride > 0)
        value = lower + round((position - lower) / self->stride) * self->stride;
    if (!self->is_showing && value != self->value)
        g_signal_emit_by_name(self, "edited", value, self->drag);
}

static void follow_field(NadirSlider *self)
{
    g_autofree char *text = g_strstrip(g_strdup(nadir_field_text(self->field)));
    double value = nadir_readable_parse(text);
    if (isnan(value) && *text != '\0' && g_ascii_strcasecmp(text, "auto") != 0)
        nadir_field_mark_invalid(self->field);
    else
        g_signal_emit_by_name(self, "edited", value, 0);
}

static gboolean watch_events(NadirSlider *self, GdkEvent *event)
{
    GdkEventType type = gdk_event_get_event_type(event);
    if (type == GDK_BUTTON_PRESS || type == GDK_TOUCH_BEGIN || type == GDK_KEY_RELEASE)
        self->drag = nadir_new_drag();
    return GDK_EVENT_PROPAGATE;
}

/* The wheel scrolls the panel, and must not change the values that pass under the pointer. */
static void ignore_wheel(GtkWidget *scale)
{
    g_autoptr(GListModel) controllers = gtk_widget_observe_controllers(scale);
    for (guint i = 0; i < g_list_model_get_n_items(controllers); i++) {
        g_autoptr(GtkEventController) controller = g_list_model_get_item(controllers, i);
        if (GTK_IS_EVENT_CONTROLLER_SCROLL(controller))
            gtk_event_controller_set_propagation_phase(controller, GTK_PHASE_NONE);
    }
}

GtkWidget *nadir_slider_new(const char *title, const char *unit)
{
    NadirSlider *self =
        g_object_new(nadir_slider_get_type(), "orientation", GTK_ORIENTATION_VERTICAL, NULL);
    GtkWidget *row = nadir_pack_row(self, 6, NULL);
    self->title = nadir_pack_paragraph(row, title, NULL);
    gtk_widget_set_hexpand(self->title, TRUE);
    self->field = nadir_pack(row, nadir_field_new(title, 7), NULL);
    self->unit = nadir_pack(row, gtk_label_new(NULL), "dim-label");
    nadir_slider_set_unit(GTK_WIDGET(self), unit);

    self->scale = nadir_pack(self, gtk_scale_new(GTK_ORIENTATION_HORIZONTAL, NULL), NULL);
    gtk_widget_set_visible(self->scale, FALSE);
    nadir_set_accessible_name(self->scale, title);
    ignore_wheel(self->scale);
    GtkEventController *watcher = gtk_event_controller_legacy_new();
    gtk_event_controller_set_propagation_phase(watcher, GTK_PHASE_CAPTURE);
    gtk_widget_add_controller(GTK_WIDGET(self), watcher);
    nadir_connect(watcher, "event", watch_events, self);
    nadir_connect(self->scale, "value-changed", follow_handle, self);
    nadir_connect(self->field, "entered", follow_field, self);
    return GTK_WIDGET(self);
}

void nadir_slider_set_unit(GtkWidget *slider, const char *unit)
{
    nadir_show_text(NADIR_SLIDER(slider)->unit, g_strcmp0(unit, "px") == 0 ? _("px") : unit);
}

void nadir_slider_set_range(GtkWidget *slider, double minimum, double maximum, gboolean logarithmic,
                            int digits)
{
    NadirSlider *self = NADIR_SLIDER(slider);
    self->logarithmic = logarithmic;
    self->digits = digits;
    gtk_widget_set_visible(self->scale, maximum > minimum);
    if (!(maximum > minimum))
        return;
    if (logarithmic) {
        minimum = log10(minimum);
        maximum = log10(maximum);
    }
    double step = digits == 0 && !logarithmic ? MAX(self->stride, 1)
                                              : fmax((maximum - minimum) / 100, pow(10, -digits));
    self->is_showing = TRUE;
    gtk_range_set_range(GTK_RANGE(self->scale), minimum, maximum);
    gtk_range_set_increments(GTK_RANGE(self->scale), step, 10 * step);
    self->is_showing = FALSE;
}

void nadir_slider_set_stride(GtkWidget *slider, int stride)
{
    NADIR_SLIDER(slider)->stride = stride;
}

void nadir_slider_show(GtkWidget *slider, double value, const char *placeholder, double resting)
{
    NadirSlider *self = NADIR_SLIDER(slider);
    self->value = value;
    g_autofree char *text =
        isnan(value) ? g_strdup("") : g_strdup_printf("%.*f", self->digits, value);
    g_autofree char *full = g_strdup_printf("%.8g", value);
    nadir_field_show(self->field,
                     isnan(value) || nadir_readable_parse(text) == value ? text : full);
    nadir_field_hint(self->field, placeholder);

    double position = isnan(value) ? resting : value;
    self->is_showing = TRUE;
    if (!isnan(position))
        gtk_range_set_value(GTK_RANGE(self->scale),
                            self->logarithmic ? log10(fmax(position, DBL_MIN)) : position);
    self->is_showing = FALSE;
}

void nadir_slider_mark_invalid(GtkWidget *slider)
{
    nadir_field_mark_invalid(NADIR_SLIDER(slider)->field);
}

void nadir_slider_add_control(GtkWidget *slider, GtkWidget *control)
{
    GtkWidget *title = NADIR_SLIDER(slider)->title;
    gtk_box_insert_child_after(GTK_BOX(gtk_widget_get_parent(title)), control, title);
}

void nadir_slider_drag_to(GtkWidget *slider, double position)
{
    GtkAdjustment *adjustment = gtk_range_get_adjustment(GTK_RANGE(NADIR_SLIDER(slider)->scale));
    double lower = gtk_adjustment_get_lower(adjustment);
    gtk_adjustment_set_value(adjustment,
                             lower + position * (gtk_adjustment_get_upper(adjustment) - lower));
}

double nadir_slider_position(GtkWidget *slider)
{
    GtkWidget *scale = NADIR_SLIDER(slider)->scale;
    if (!gtk_widget_get_visible(scale))
        return NAN;
    GtkAdjustment *adjustment = gtk_range_get_adjustment(GTK_RANGE(scale));
    double lower = gtk_adjustment_get_lower(adjustment);
    return (gtk_adjustment_get_value(adjustment) - lower) /
           (gtk_adjustment_get_upper(adjustment) - lower);
}

void nadir_slider_step(GtkWidget *slider, int direction)
{
    g_signal_emit_by_name(NADIR_SLIDER(slider)->scale, "move-slider",
                          direction > 0 ? GTK_SCROLL_STEP_FORWARD : GTK_SCROLL_STEP_BACKWARD);
}
