#include "ui/controls/plot-view.h"

#include "ui/controls/drawing.h"

enum {
    LINE = 15,        /* the height of a line of text */
    MOST_DOTTED = 24, /* points, above which a curve is only a line */
};

typedef struct {
    double low, high, step;
    double start, end; /* on screen */
} Axis;

struct _NadirPlotView {
    GtkWidget parent;
    NadirArena *arena;
    NadirPlot plot;
};

G_DEFINE_FINAL_TYPE(NadirPlotView, nadir_plot_view, GTK_TYPE_WIDGET)

static double along(const Axis *axis, double value)
{
    return axis->start + (value - axis->low) / (axis->high - axis->low) * (axis->end - axis->start);
}

static double bar_width(const NadirPlot *plot)
{
    const NadirCurve *curve = plot->curves;
    return plot->is_histogram && curve->count > 1 ? curve->x[1] - curve->x[0] : 0;
}

static Axis find_axis(const NadirPlot *plot, gboolean is_vertical, double length)
{
    Axis axis = {is_vertical && plot->is_histogram ? 0 : INFINITY, -INFINITY};
    for (int i = 0; i < plot->curve_count; i++) {
        const NadirCurve *curve = &plot->curves[i];
        for (int j = 0; j < curve->count; j++) {
            double value = is_vertical ? curve->y[j] : curve->x[j];
            axis.low = isfinite(value) ? fmin(axis.low, value) : axis.low;
            axis.high = isfinite(value) ? fmax(axis.high, value) : axis.high;
        }
    }
    if (axis.low > axis.high)
        axis = (Axis){0, 1};
    double span = axis.high - axis.low > 1e-9 * fabs(axis.high) ? axis.high - axis.low
                                                                : fmax(fabs(axis.high), 1e-6) * 10;
    double margin = !is_vertical && plot->is_histogram ? bar_width(plot) / 2 : span * 0.03;
    axis.low -= is_vertical && plot->is_histogram ? 0 : margin;
    axis.high += margin;
    axis.step =
        nadir_round_step((axis.high - axis.low) / fmax(length / (is_vertical ? 45 : 110), 1.5));
    return axis;
}

static int count_ticks(const Axis *axis)
{
    return (int)CLAMP(floor(axis->high / axis->step) - ceil(axis->low / axis->step) + 1, 0, 40);
}

static double tick(const Axis *axis, int index)
{
    return (ceil(axis->low / axis->step) + index) * axis->step;
}

static void draw_axes(GtkWidget *self, cairo_t *cairo, const Axis *across, const Axis *up)
{
    for (int i = 0; i < count_ticks(across); i++)
        cairo_rectangle(cairo, round(along(across, tick(across, i))), up->end, 1,
                        up->start - up->end);
    for (int i = 0; i < count_ticks(up); i++)
        cairo_rectangle(cairo, across->start, round(along(up, tick(up, i))),
                        across->end - across->start, 1);
    nadir_set_ink(cairo, self, 0.12);
    cairo_fill(cairo);

    nadir_set_ink(cairo, self, 0.75);
    for (int i = 0; i < count_ticks(across); i++)
        nadir_draw_text(cairo, self, nadir_figure(tick(across, i)).text,
                        along(across, tick(across, i)), up->start + 1, 0.5, 0);
    for (int i = 0; i < count_ticks(up); i++)
        nadir_draw_text(cairo, self, nadir_figure(tick(up, i)).text, across->start - 4,
                        along(up, tick(up, i)), 1, 0.5);
}

/* Cubes often come with their bad bands cut out, and a line must not bridge those either. */
static gboolean is_after_gap(const NadirCurve *curve, int index)
{
    double step = curve->x[index] - curve->x[index - 1];
    double usual = fabs(curve->x[curve->count - 1] - curve->x[0]) / (curve->count - 1);
    return step < 0 || (curve->count > MOST_DOTTED && step > 3 * usual);
}

static void draw_curve(cairo_t *cairo, const NadirPlot *plot, const NadirCurve *curve,
                       const Axis *across, const Axis *up)
{
    for (int i = 0; i < curve->count; i++) {
        double x = along(across, curve->x[i]), y = along(up, curve->y[i]);
        double half = (along(across, curve->x[i] + bar_width(plot)) - x) / 2;
        if (plot->is_histogram)
            cairo_rectangle(cairo, x - half, y, fmax(2 * half - 1, 1), up->start - y);
        else if (!isfinite(y) || (i > 0 && is_after_gap(curve, i)))
            cairo_new_sub_path(cairo);
        if (!plot->is_histogram && isfinite(y))
            cairo_line_to(cairo, x, y);
    }
    if (plot->is_histogram)
        cairo_fill(cairo);
    else
        cairo_stroke(cairo);
    for (int i = 0; !plot->is_histogram && curve->count <= MOST_DOTTED && i < curve->count; i++) {
        if (isfinite(curve->y[i]))
            cairo_arc(cairo, along(across, curve->x[i]), along(up, curve->y[i]), 2.5, 0, 2 * G_PI);
        cairo_fill(cairo);
    }
}

/* The title of the vertical axis, and then each curve's name in its colour. Gives its height. */
static double draw_key(GtkWidget *self, cairo_t *cairo, const NadirPlot *plot)
{
    nadir_set_ink(cairo, self, 0.75);
    double x = plot->y_title != NULL ? nadir_draw_text(cairo, self, plot->y_title, 0, 0, 0, 0) + 16
                                     : 0,
           y = 0;
    for (int i = 0; i < plot->curve_count; i++) {
        const char *name = plot->curves[i].name;
        if (name == NULL || plot->is_histogram)
            continue;
        if (x > 0 && x + 14 + nadir_text_width(self, name) > gtk_widget_get_width(self)) {
            x = 0;
            y += LINE;
        }
        nadir_set_rgb(cairo, plot->curves[i].rgb, 1);
        cairo_rectangle(cairo, x, y + 6, 10, 3);
        cairo_fill(cairo);
        nadir_set_ink(cairo, self, 1);
        x += nadir_draw_text(cairo, self, name, x + 14, y, 0, 0) + 26;
    }
    return y + LINE + 6;
}

static void snapshot(GtkWidget *self, GtkSnapshot *snapshot)
{
    const NadirPlot *plot = &NADIR_PLOT_VIEW(self)->plot;
    int width = gtk_widget_get_width(self), height = gtk_widget_get_height(self);
    if (plot->curve_count == 0)
        return;
    cairo_t *cairo = gtk_snapshot_append_cairo(snapshot, &GRAPHENE_RECT_INIT(0, 0, width, height));
    Axis across = find_axis(plot, FALSE, width), up = find_axis(plot, TRUE, height - 3 * LINE);
    up.end = draw_key(self, cairo, plot);
    up.start = height - 2 * LINE;
    across.end = width - 10;
    for (int i = 0; i < count_ticks(&up); i++)
        across.start =
            fmax(across.start, nadir_text_width(self, nadir_figure(tick(&up, i)).text) + 6);

    draw_axes(self, cairo, &across, &up);
    nadir_draw_text(cairo, self, plot->x_title, (across.start + across.end) / 2, height, 0.5, 1);
    cairo_set_line_width(cairo, 1.5);
    cairo_set_line_join(cairo, CAIRO_LINE_JOIN_ROUND);
    for (int i = 0; i < plot->curve_count; i++) {
        nadir_set_rgb(cairo, plot->curves[i].rgb, 1);
        draw_curve(cairo, plot, &plot->curves[i], &across, &up);
    }
    for (int i = 0; plot->marked_x != NULL && i < MAX(plot->marked_count, 1); i++) {
        nadir_set_ink(cairo, self, 1);
        cairo_rectangle(cairo, round(along(&across, plot->marked_x[i])) - 1, up.end, 2,
                        up.start - up.end);
        cairo_fill(cairo);
    }
    cairo_destroy(cairo);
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
}

static void nadir_plot_view_init(NadirPlotView *self)
{
}

GtkWidget *nadir_plot_view_new(int height)
{
    return g_object_new(nadir_plot_view_get_type(), "height-request", height, "hexpand", TRUE,
                        NULL);
}

void nadir_plot_view_show(GtkWidget *view, const NadirPlot *plot)
{
    NadirPlotView *self = NADIR_PLOT_VIEW(view);
    g_clear_pointer(&self->arena, nadir_arena_unref);
    NadirArena *arena = self->arena = nadir_arena_new();
    NadirCurve *curves = nadir_arena_alloc(arena, NadirCurve, plot->curve_count);
    g_autoptr(GString) name = g_string_new(plot->y_title);
    for (int i = 0; i < plot->curve_count; i++) {
        const NadirCurve *curve = &plot->curves[i];
        size_t size = curve->count * sizeof(double);
        curves[i] = (NadirCurve){nadir_arena_string(arena, curve->name),
                                 nadir_arena_copy(arena, curve->x, size),
                                 nadir_arena_copy(arena, curve->y, size), curve->count,
                                 curve->rgb != 0 ? curve->rgb : nadir_series_colour(i)};
        if (curve->name != NULL)
            g_string_append_printf(name, "; %s", curve->name);
    }
    self->plot = (NadirPlot){
        nadir_arena_string(arena, plot->x_title),
        nadir_arena_string(arena, plot->y_title),
        curves,
        plot->curve_count,
        plot->is_histogram,
        plot->marked_x != NULL
            ? nadir_arena_copy(arena, plot->marked_x, MAX(plot->marked_count, 1) * sizeof(double))
            : NULL,
        plot->marked_count};
    nadir_name_widget(view, name->str);
    gtk_widget_queue_draw(view);
}
