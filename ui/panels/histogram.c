#include "ui/panels/histogram.h"

#include "ui/controls/drawing.h"
#include "ui/controls/field.h"

struct _NadirHistogram {
    GtkBox parent;
    const NadirWorkspace *workspace;
    int channel;
    GtkWidget *title, *chart, *fields[2];
    double first, last; /* the values at the chart's ends, which rest during a drag */
    int dragged;        /* 0 for the low limit, 1 for the high one, or -1 */
};

G_DEFINE_FINAL_TYPE(NadirHistogram, nadir_histogram, GTK_TYPE_BOX)

static void nadir_histogram_class_init(NadirHistogramClass *class)
{
}

static void nadir_histogram_init(NadirHistogram *self)
{
    self->dragged = -1;
}

static const NadirPaint *paint_of(NadirHistogram *self)
{
    return nadir_display_paint(self->workspace->display, NADIR_RENDER_PASS_IMAGERY);
}

static double limit(NadirHistogram *self, int end)
{
    return (end == 0 ? paint_of(self)->stretch.low : paint_of(self)->stretch.high)[self->channel];
}

static gboolean set_limit(NadirHistogram *self, int end, double value)
{
    if (paint_of(self) == NULL || !isfinite((float)value) || (float)value == limit(self, !end))
        return FALSE;
    NadirLook look = *nadir_display_look(self->workspace->display);
    look.manual = nadir_look_tone(&look);
    look.method = NADIR_STRETCH_MANUAL;
    (end == 0 ? look.manual.stretch.low : look.manual.stretch.high)[self->channel] = (float)value;
    nadir_display_set_look(self->workspace->display, &look);
    return TRUE;
}

static double place_of(NadirHistogram *self, double value)
{
    return (value - self->first) / (self->last - self->first) * gtk_widget_get_width(self->chart);
}

static void draw(GtkDrawingArea *chart, cairo_t *cairo, int width, int height, gpointer data)
{
    static const guint32 colours[] = {0xe5484d, 0x2fb872, 0x3d8ef0};
    NadirHistogram *self = data;
    const NadirDistribution *distribution =
        nadir_display_present_distributions(self->workspace->display) + self->channel;
    nadir_set_ink(cairo, GTK_WIDGET(chart), 0.08);
    cairo_rectangle(cairo, place_of(self, limit(self, 0)), 0,
                    place_of(self, limit(self, 1)) - place_of(self, limit(self, 0)), height);
    cairo_fill(cairo);

    /* By the square root, so that the tails show beside the peak. */
    int most = 1;
    for (int i = 0; i < NADIR_HISTOGRAM_BINS; i++)
        most = MAX(most, distribution->bins[i]);
    double left = place_of(self, distribution->first_edge),
           bar = (place_of(self, distribution->last_edge) - left) / NADIR_HISTOGRAM_BINS;
    for (int i = 0; i < NADIR_HISTOGRAM_BINS; i++)
        cairo_rectangle(cairo, left + i * bar, height, bar,
                        (2 - height) * sqrt((double)distribution->bins[i] / most));
    if (nadir_display_look(self->workspace->display)->band_count == 3)
        nadir_set_rgb(cairo, colours[self->channel], 0.85);
    else
        nadir_set_ink(cairo, GTK_WIDGET(chart), 0.45);
    cairo_fill(cairo);

    nadir_set_ink(cairo, GTK_WIDGET(chart), 1);
    for (int end = 0; end < 2; end++) {
        double x = round(place_of(self, limit(self, end)));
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
    g_autofree char *title = nadir_band_title(&imagery->bands[self->channel]);
    nadir_show_text(self->title, title);
    for (int end = 0; end < 2; end++)
        nadir_field_show(self->fields[end], nadir_readable(limit(self, end)).text);

    const NadirDistribution *distribution =
        nadir_display_present_distributions(self->workspace->display) + self->channel;
    double first = fmin(distribution->first_edge, fmin(limit(self, 0), limit(self, 1)));
    double last =
        fmax(distribution->quantiles[NADIR_QUANTILES - 2], fmax(limit(self, 0), limit(self, 1)));
    if (self->dragged < 0) {
        self->first = first - (last - first) / 20;
        self->last = last + (last - first) / 20;
    }
    gtk_widget_queue_draw(self->chart);
}

static void continue_drag(NadirHistogram *self, double across, double down, GtkGestureDrag *gesture)
{
    double x, y;
    if (!gtk_gesture_drag_get_start_point(gesture, &x, &y) || paint_of(self) == NULL)
        return;
    if (self->dragged < 0)
        self->dragged =
            fabs(x - place_of(self, limit(self, 1))) < fabs(x - place_of(self, limit(self, 0)));
    set_limit(self, self->dragged,
              self->first +
                  (x + across) / gtk_widget_get_width(self->chart) * (self->last - self->first));
}

static void end_drag(NadirHistogram *self, double across, double down, GtkGestureDrag *gesture)
{
    continue_drag(self, across, down, gesture);
    self->dragged = -1;
    refresh(self);
}

static void follow_field(NadirHistogram *self, GtkWidget *field)
{
    if (!set_limit(self, field == self->fields[1], nadir_readable_parse(nadir_field_text(field))))
        nadir_field_refuse(field);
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
        g_autofree char *name = g_strdup_printf(
            end == 0 ? _("Low limit of channel %d") : _("High limit of channel %d"), channel + 1);
        self->fields[end] = nadir_pack(row, nadir_field_new(name, 7), NULL);
        nadir_connect(self->fields[end], "entered", follow_field, self);
    }

    self->chart = nadir_pack(self,
                             g_object_new(GTK_TYPE_DRAWING_AREA, "content-height", 52,
                                          "accessible-role", GTK_ACCESSIBLE_ROLE_IMG, NULL),
                             NULL);
    nadir_name_widget(self->chart, _("Histogram"));
    gtk_widget_set_cursor_from_name(self->chart, "col-resize");
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(self->chart), draw, self, NULL);
    GtkGesture *drag = gtk_gesture_drag_new();
    gtk_widget_add_controller(self->chart, GTK_EVENT_CONTROLLER(drag));
    nadir_connect(drag, "drag-update", continue_drag, self);
    nadir_connect(drag, "drag-end", end_drag, self);
    nadir_connect(workspace->display, "changed", refresh, self);
    return GTK_WIDGET(self);
}
