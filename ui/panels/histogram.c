#include "ui/panels/histogram.h"

#include "ui/controls/drawing.h"
#include "ui/controls/field.h"

/* The ends of the stretch. */
enum {
    NO_END = -1,
    LOW_END,
    HIGH_END,
};

struct _NadirHistogram {
    GtkBox parent;
    const NadirWorkspace *workspace;
    int channel;
    GtkWidget *title, *chart, *fields[2];
    double first, last; /* the values at the chart's ends, which stay fixed during a drag */
    int dragged;        /* the end that is being dragged */
};

G_DEFINE_FINAL_TYPE(NadirHistogram, nadir_histogram, GTK_TYPE_BOX)

static void nadir_histogram_class_init(NadirHistogramClass *class)
{
}

static void nadir_histogram_init(NadirHistogram *self)
{
    self->dragged = NO_END;
}

static const NadirPaint *paint_of(NadirHistogram *self)
{
    return nadir_display_paint(self->workspace->display, NADIR_RENDER_PASS_IMAGERY);
}

static double stretch_limit(NadirHistogram *self, int end)
{
    const NadirPaint *paint = paint_of(self);
    return end == LOW_END ? paint->stretch.low[self->channel] : paint->stretch.high[self->channel];
}

static gboolean set_limit(NadirHistogram *self, int end, double value)
{
    if (paint_of(self) == NULL || !isfinite((float)value) ||
        (float)value == stretch_limit(self, !end))
        return FALSE;
    NadirLook look = *nadir_display_look(self->workspace->display);
    look.manual = nadir_look_tone(&look);
    look.method = NADIR_STRETCH_MANUAL;
    if (end == LOW_END)
        look.manual.stretch.low[self->channel] = (float)value;
    else
        look.manual.stretch.high[self->channel] = (float)value;
    nadir_display_set_look(self->workspace->display, &look);
    return TRUE;
}

static double x_of(NadirHistogram *self, double value)
{
    return (value - self->first) / (self->last - self->first) * gtk_widget_get_width(self->chart);
}

static void draw(GtkDrawingArea *chart, cairo_t *cairo, int width, int height, gpointer data)
{
    NadirHistogram *self = data;
    const NadirDistribution *distribution =
        nadir_display_current_distributions(self->workspace->display) + self->channel;
    nadir_set_widget_colour(cairo, GTK_WIDGET(chart), 0.08);
    double low_x = x_of(self, stretch_limit(self, LOW_END));
    double high_x = x_of(self, stretch_limit(self, HIGH_END));
    cairo_rectangle(cairo, low_x, 0, high_x - low_x, height);
    cairo_fill(cairo);

    /* The bars grow as the square root of the count, so that the tails show beside the peak. */
    int max_count = 1;
    for (int i = 0; i < NADIR_HISTOGRAM_BINS; i++)
        max_count = MAX(max_count, distribution->bins[i]);
    double left = x_of(self, distribution->first_edge);
    double bar_width = (x_of(self, distribution->last_edge) - left) / NADIR_HISTOGRAM_BINS;
    for (int i = 0; i < NADIR_HISTOGRAM_BINS; i++)
        cairo_rectangle(cairo, left + i * bar_width, height, bar_width,
                        (2 - height) * sqrt((double)distribution->bins[i] / max_count));
    if (nadir_display_look(self->workspace->display)->band_count == 3)
        nadir_set_rgb(cairo, nadir_channel_colour(self->channel), 0.85);
    else
        nadir_set_widget_colour(cairo, GTK_WIDGET(chart), 0.45);
    cairo_fill(cairo);

    nadir_set_widget_colour(cairo, GTK_WIDGET(chart), 1);
    for (int end = 0; end < 2; end++) {
        double x = round(x_of(self, stretch_limit(self, end)));
        cairo_rectangle(cairo, x - 1, 0, 2, height);
        cairo_rectangle(cairo, x - 4, height / 2.0 - 7, 8, 14);
    }
    cairo_fill(cairo);
}

static void refresh(NadirHistogram *self)
{
    const NadirLook *look = nadir_display_look(self->workspace->display);
    gtk_widget_set_visible(GTK_WIDGET(self), look != NULL && self->channel < look->band_count);
    if (!gtk_widget_get_visible(GTK_WIDGET(self)))
        return;
    const NadirImage *imagery =
        nadir_frame_render_pass(nadir_workspace_frame(self->workspace), NADIR_RENDER_PASS_IMAGERY);
    g_autofree char *title = nadir_band_heading(&imagery->bands[self->channel]);
    nadir_show_text(self->title, title);
    for (int end = 0; end < 2; end++)
        nadir_field_show(self->fields[end], nadir_readable(stretch_limit(self, end)).text);

    const NadirDistribution *distribution =
        nadir_display_current_distributions(self->workspace->display) + self->channel;
    double low = stretch_limit(self, LOW_END);
    double high = stretch_limit(self, HIGH_END);
    double first = fmin(distribution->first_edge, fmin(low, high));
    double last = fmax(distribution->quantiles[NADIR_QUANTILES - 2], fmax(low, high));
    if (self->dragged == NO_END) {
        self->first = first - (last - first) / 20;
        self->last = last + (last - first) / 20;
    }
    gtk_widget_queue_draw(self->chart);
}

static void continue_drag(NadirHistogram *self, double dx, double dy, GtkGestureDrag *gesture)
{
    double x, y;
    if (!gtk_gesture_drag_get_start_point(gesture, &x, &y) || paint_of(self) == NULL)
        return;
    if (self->dragged == NO_END) {
        double to_low = fabs(x - x_of(self, stretch_limit(self, LOW_END)));
        double to_high = fabs(x - x_of(self, stretch_limit(self, HIGH_END)));
        self->dragged = to_high < to_low ? HIGH_END : LOW_END;
    }
    set_limit(self, self->dragged,
              self->first +
                  (x + dx) / gtk_widget_get_width(self->chart) * (self->last - self->first));
}

static void end_drag(NadirHistogram *self, double dx, double dy, GtkGestureDrag *gesture)
{
    continue_drag(self, dx, dy, gesture);
    self->dragged = NO_END;
    refresh(self);
}

static void follow_field(NadirHistogram *self, GtkWidget *field)
{
    int end = field == self->fields[HIGH_END] ? HIGH_END : LOW_END;
    if (!set_limit(self, end, nadir_readable_parse(nadir_field_text(field))))
        nadir_field_mark_invalid(field);
}

GtkWidget *nadir_histogram_new(const NadirWorkspace *workspace, int channel)
{
    NadirHistogram *self =
        g_object_new(nadir_histogram_get_type(), "orientation", GTK_ORIENTATION_VERTICAL, "spacing",
                     4, "visible", FALSE, NULL);
    self->workspace = workspace;
    self->channel = channel;
    GtkWidget *row = nadir_pack_row(self, 6, NULL);
    self->title = nadir_pack_label(row, NULL, "caption");
    gtk_widget_set_hexpand(self->title, TRUE);
    for (int end = 0; end < 2; end++) {
        g_autofree char *name = g_strdup_printf(end == LOW_END ? _("Low limit of channel %d")
                                                               : _("High limit of channel %d"),
                                                channel + 1);
        self->fields[end] = nadir_pack(row, nadir_field_new(name, 7), NULL);
        nadir_connect(self->fields[end], "entered", follow_field, self);
    }

    self->chart = nadir_pack(self,
                             g_object_new(GTK_TYPE_DRAWING_AREA, "content-height", 52,
                                          "accessible-role", GTK_ACCESSIBLE_ROLE_IMG, NULL),
                             NULL);
    nadir_set_accessible_name(self->chart, _("Histogram"));
    gtk_widget_set_cursor_from_name(self->chart, "col-resize");
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(self->chart), draw, self, NULL);
    GtkGesture *drag = gtk_gesture_drag_new();
    gtk_widget_add_controller(self->chart, GTK_EVENT_CONTROLLER(drag));
    nadir_connect(drag, "drag-update", continue_drag, self);
    nadir_connect(drag, "drag-end", end_drag, self);
    nadir_connect(workspace->display, "changed", refresh, self);
    return GTK_WIDGET(self);
}
