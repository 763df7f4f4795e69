#include "figure/plot.h"

#include "figure/labels.h"

#include <math.h>

enum {
    MAX_DOTTED_POINTS = 24, /* points, above which a curve is only a line */
    MAX_TICKS = 40,
};

static const double seconds_per_day = 24 * 3600;

typedef struct {
    int count;
    double values[MAX_TICKS];
    NadirReadable labels[MAX_TICKS];
} Ticks;

static double axis_position(const NadirAxis *axis, double value)
{
    return axis->start + (value - axis->low) / (axis->high - axis->low) * (axis->end - axis->start);
}

static double bar_width(const NadirPlot *plot)
{
    const NadirCurve *curve = plot->curves;
    return plot->is_histogram && curve->count > 1 ? curve->x[1] - curve->x[0] : 0;
}

static void include_value(NadirAxis *axis, double value)
{
    axis->low = fmin(axis->low, value);
    axis->high = fmax(axis->high, value);
}

/* The room to leave at an end of an axis, which is not zero even if all values are equal. */
static double axis_margin(const NadirAxis *axis)
{
    const double fraction = 0.03;
    const double span = axis->high - axis->low;
    if (span > 1e-9 * fabs(axis->high))
        return span * fraction;
    return fmax(fabs(axis->high), 1e-6) * 10 * fraction;
}

static NadirAxis find_x_axis(const NadirPlot *plot)
{
    if (plot->to > plot->from)
        return (NadirAxis){.low = plot->from, .high = plot->to};
    NadirAxis axis = {.low = INFINITY, .high = -INFINITY};
    for (const NadirCurve *curve = plot->curves; curve < plot->curves + plot->curve_count; curve++)
        for (int i = 0; i < curve->count; i++)
            if (isfinite(curve->x[i]))
                include_value(&axis, curve->x[i]);
    if (axis.low > axis.high)
        axis = (NadirAxis){.low = 0, .high = 1};
    const double days_around_one_date = 15;
    double margin = axis_margin(&axis);
    if (plot->is_histogram)
        margin = bar_width(plot) / 2;
    else if (plot->is_by_date && axis.low == axis.high)
        margin = days_around_one_date;
    axis.low -= margin;
    axis.high += margin;
    return axis;
}

/* It fits the points that lie within the x axis. A histogram stands on zero. */
static NadirAxis find_y_axis(const NadirPlot *plot, const NadirAxis *x_axis)
{
    NadirAxis axis = {.low = plot->is_histogram ? 0 : INFINITY, .high = -INFINITY};
    for (const NadirCurve *curve = plot->curves; curve < plot->curves + plot->curve_count;
         curve++) {
        for (int i = 0; i < curve->count; i++) {
            const gboolean is_outside = curve->x[i] < x_axis->low || curve->x[i] > x_axis->high;
            if (isfinite(curve->y[i]) && !is_outside)
                include_value(&axis, curve->y[i]);
        }
    }
    if (axis.low > axis.high)
        axis = (NadirAxis){.low = 0, .high = 1};
    const double margin = axis_margin(&axis);
    if (!plot->is_histogram)
        axis.low -= margin;
    axis.high += margin;
    return axis;
}

static Ticks tick_numbers(const NadirAxis *axis, double min_count)
{
    const double step = nadir_round_step((axis->high - axis->low) / fmax(min_count, 1.5));
    const double first = ceil(axis->low / step);
    Ticks ticks = {0};
    for (; ticks.count < MAX_TICKS && (first + ticks.count) * step <= axis->high; ticks.count++) {
        ticks.values[ticks.count] = (first + ticks.count) * step;
        ticks.labels[ticks.count] = nadir_readable(ticks.values[ticks.count]);
    }
    return ticks;
}

static NadirReadable format_day(double days, int length)
{
    NadirReadable name = {.text = ""};
    g_autoptr(GDateTime) time =
        g_date_time_new_from_unix_utc((gint64)(CLAMP(days, -1e6, 1e6) * seconds_per_day));
    g_autofree char *text = time != NULL ? g_date_time_format(time, "%F") : g_strdup("");
    g_strlcpy(name.text, text, length + 1);
    return name;
}

static Ticks tick_days(const NadirAxis *axis, double max_count)
{
    Ticks ticks = tick_numbers(axis, fmin(max_count / 2.5, axis->high - axis->low));
    for (int i = 0; i < ticks.count; i++)
        ticks.labels[i] = format_day(ticks.values[i], (int)strlen("YYYY-MM-DD"));
    return ticks;
}

/* On the starts of months or of years. */
static Ticks tick_months(const NadirAxis *axis, double min_step_days)
{
    static const int steps_in_months[] = {1, 2, 3, 6, 12, 24, 60, 120, 1200};
    guint index = 0;
    while (index + 1 < G_N_ELEMENTS(steps_in_months) &&
           steps_in_months[index] * 30.5 < min_step_days)
        index++;
    const int step = steps_in_months[index];
    const int label_length = (int)strlen(step < 12 ? "YYYY-MM" : "YYYY");

    /* Days count from 1970, and this is a year early to be safe. */
    const int first_year = 1969 + (int)CLAMP(axis->low / 365.25, -1000, 1000);
    Ticks ticks = {0};
    for (int month = first_year * 12 / step * step; ticks.count < MAX_TICKS; month += step) {
        g_autoptr(GDateTime) time = g_date_time_new_utc(month / 12, month % 12 + 1, 1, 0, 0, 0);
        const double day =
            time != NULL ? (double)g_date_time_to_unix(time) / seconds_per_day : INFINITY;
        if (day > axis->high)
            break;
        if (day < axis->low)
            continue;
        ticks.values[ticks.count] = day;
        ticks.labels[ticks.count] = format_day(day, label_length);
        ticks.count++;
    }
    return ticks;
}

static Ticks tick_dates(const NadirAxis *axis, double max_count)
{
    double min_step_days = (axis->high - axis->low) / fmax(max_count, 2);
    /* The label of a year needs half the room. */
    if (min_step_days > 365)
        min_step_days = fmax(min_step_days / 2, 365);
    return min_step_days >= 15 ? tick_months(axis, min_step_days) : tick_days(axis, max_count);
}

static void draw_axes(const NadirPen *pen, const NadirAxis *x_axis, const Ticks *x_ticks,
                      const NadirAxis *y_axis, const Ticks *y_ticks)
{
    const double hairline = pen->line_height / 16;
    for (int i = 0; i < x_ticks->count; i++)
        cairo_rectangle(pen->cairo, axis_position(x_axis, x_ticks->values[i]) - hairline / 2,
                        y_axis->end, hairline, y_axis->start - y_axis->end);
    for (int i = 0; i < y_ticks->count; i++)
        cairo_rectangle(pen->cairo, x_axis->start,
                        axis_position(y_axis, y_ticks->values[i]) - hairline / 2,
                        x_axis->end - x_axis->start, hairline);
    nadir_set_rgb(pen->cairo, pen->text_rgb, 0.12);
    cairo_fill(pen->cairo);
    cairo_rectangle(pen->cairo, x_axis->start, y_axis->end, x_axis->end - x_axis->start,
                    y_axis->start - y_axis->end);
    nadir_set_rgb(pen->cairo, pen->text_rgb, 0.5);
    cairo_set_line_width(pen->cairo, hairline);
    cairo_stroke(pen->cairo);

    nadir_set_rgb(pen->cairo, pen->text_rgb, 1);
    for (int i = 0; i < x_ticks->count; i++) {
        const double x = axis_position(x_axis, x_ticks->values[i]);
        if (x + nadir_pen_measure(pen, x_ticks->labels[i].text) / 2 <
            x_axis->end + pen->line_height / 2)
            nadir_pen_write(pen, x_ticks->labels[i].text, x, y_axis->start + 2 * hairline, 0.5, 0);
    }
    for (int i = 0; i < y_ticks->count; i++)
        nadir_pen_write(pen, y_ticks->labels[i].text, x_axis->start - 4 * hairline,
                        axis_position(y_axis, y_ticks->values[i]), 1, 0.5);
}

/* Cubes often come with their bad bands cut out, and a line must not bridge those either. */
static gboolean is_after_gap(const NadirPlot *plot, const NadirCurve *curve, int index)
{
    double step = curve->x[index] - curve->x[index - 1];
    double mean_step = fabs(curve->x[curve->count - 1] - curve->x[0]) / (curve->count - 1);
    return step < 0 ||
           (!plot->is_by_date && curve->count > MAX_DOTTED_POINTS && step > 3 * mean_step);
}

static void draw_bars(const NadirPen *pen, const NadirPlot *plot, const NadirCurve *curve,
                      const NadirAxis *x_axis, const NadirAxis *y_axis)
{
    for (int i = 0; i < curve->count; i++) {
        double x = axis_position(x_axis, curve->x[i]);
        double y = axis_position(y_axis, curve->y[i]);
        double half = (axis_position(x_axis, curve->x[i] + bar_width(plot)) - x) / 2;
        cairo_rectangle(pen->cairo, x - half, y, fmax(2 * half - 1, 1), y_axis->start - y);
    }
    cairo_fill(pen->cairo);
}

static void draw_line(const NadirPen *pen, const NadirPlot *plot, const NadirCurve *curve,
                      const NadirAxis *x_axis, const NadirAxis *y_axis)
{
    for (int i = 0; i < curve->count; i++) {
        const double y = axis_position(y_axis, curve->y[i]);
        if (!isfinite(y) || (i > 0 && is_after_gap(plot, curve, i)))
            cairo_new_sub_path(pen->cairo);
        if (isfinite(y))
            cairo_line_to(pen->cairo, axis_position(x_axis, curve->x[i]), y);
    }
    cairo_stroke(pen->cairo);
}

static gboolean is_between_gaps(const NadirCurve *curve, int index)
{
    return (index == 0 || !isfinite(curve->y[index - 1])) &&
           (index + 1 == curve->count || !isfinite(curve->y[index + 1]));
}

/* A point that no line reaches always gets a dot. */
static void draw_dots(const NadirPen *pen, const NadirCurve *curve, gboolean dots_all,
                      const NadirAxis *x_axis, const NadirAxis *y_axis)
{
    for (int i = 0; i < curve->count; i++) {
        if (isfinite(curve->y[i]) && (dots_all || is_between_gaps(curve, i)))
            cairo_arc(pen->cairo, axis_position(x_axis, curve->x[i]),
                      axis_position(y_axis, curve->y[i]), pen->line_height / 6, 0, 2 * G_PI);
        cairo_fill(pen->cairo);
    }
}

static void draw_curve(const NadirPen *pen, const NadirPlot *plot, const NadirCurve *curve,
                       const NadirAxis *x_axis, const NadirAxis *y_axis)
{
    nadir_set_rgb(pen->cairo, curve->rgb, 1);
    if (plot->is_histogram) {
        draw_bars(pen, plot, curve, x_axis, y_axis);
        return;
    }
    if (curve->style == NADIR_CURVE_SCATTERED) {
        nadir_set_rgb(pen->cairo, curve->rgb, 0.55);
        draw_dots(pen, curve, TRUE, x_axis, y_axis);
        return;
    }
    draw_line(pen, plot, curve, x_axis, y_axis);
    if (curve->style != NADIR_CURVE_FITTED)
        draw_dots(pen, curve, plot->is_by_date || curve->count <= MAX_DOTTED_POINTS, x_axis,
                  y_axis);
}

/* The title of the vertical axis, and then each curve's name by its colour, on up to a third of the
 * height. Gives its own. */
static double draw_key(const NadirPen *pen, const NadirPlot *plot, NadirPlotFrame frame)
{
    const double line = pen->line_height;
    nadir_set_rgb(pen->cairo, pen->text_rgb, 1);
    double x = plot->y_title != NULL ? nadir_pen_write(pen, plot->y_title, 0, 0, 0, 0) + line : 0;
    double y = 0;
    for (const NadirCurve *curve = plot->curves;
         !plot->is_histogram && curve < plot->curves + plot->curve_count; curve++) {
        if (curve->name == NULL)
            continue;
        const gboolean wraps =
            x > 0 && x + line + nadir_pen_measure(pen, curve->name) > frame.width;
        if (wraps && y + 2 * line > frame.height / 3) {
            nadir_pen_write(pen, "…", frame.width, y, 1, 0);
            break;
        }
        if (wraps) {
            x = 0;
            y += line;
        }
        nadir_set_rgb(pen->cairo, curve->rgb, 1);
        cairo_rectangle(pen->cairo, x, y + 0.4 * line, 0.7 * line, 0.2 * line);
        cairo_fill(pen->cairo);
        nadir_set_rgb(pen->cairo, pen->text_rgb, 1);
        x += nadir_pen_write(pen, curve->name, x + line, y, 0, 0) + 1.8 * line;
    }
    return y + 1.4 * line;
}

static int find_nearest(const NadirCurve *curve, double x)
{
    int nearest = 0;
    for (int i = 1; i < curve->count; i++)
        if (fabs(curve->x[i] - x) < fabs(curve->x[nearest] - x))
            nearest = i;
    return nearest;
}

static double snap(const NadirPlot *plot, double x)
{
    if (plot->curves->count <= 0 || isnan(x))
        return x;
    return plot->curves->x[find_nearest(plot->curves, x)];
}

char *nadir_plot_readout(const NadirPlot *plot, double x)
{
    x = snap(plot, x);
    const NadirReadable x_label =
        plot->is_by_date ? format_day(x, (int)strlen("YYYY-MM-DD")) : nadir_readable(x);
    GString *text = g_string_new(x_label.text);
    for (int i = 0; i < plot->curve_count; i++) {
        const NadirCurve *curve = &plot->curves[i];
        if (curve->style == NADIR_CURVE_FITTED)
            continue;
        const int index = find_nearest(curve, x);
        const double y = curve->count > 0 && curve->x[index] == x ? curve->y[index] : NAN;
        g_string_append_printf(text, "%s%s", i == 0 ? ":  " : ";  ", nadir_readable(y).text);
    }
    return g_string_free(text, FALSE);
}

static void fill_between(const NadirPen *pen, const NadirAxis *y_axis, double left, double right,
                         double alpha)
{
    nadir_set_rgb(pen->cairo, pen->text_rgb, alpha);
    if (right > left)
        cairo_rectangle(pen->cairo, left, y_axis->end, right - left, y_axis->start - y_axis->end);
    cairo_fill(pen->cairo);
}

NadirAxis nadir_plot_draw(const NadirPen *pen, const NadirPlot *plot, NadirPlotFrame frame)
{
    const double line = pen->line_height;
    NadirAxis x_axis = find_x_axis(plot);
    NadirAxis y_axis = find_y_axis(plot, &x_axis);
    y_axis.end = draw_key(pen, plot, frame);
    y_axis.start = frame.height - 2.1 * line;
    const Ticks y_ticks = tick_numbers(&y_axis, fmin((y_axis.start - y_axis.end) / (3 * line), 4));
    for (int i = 0; i < y_ticks.count; i++)
        x_axis.start =
            fmax(x_axis.start, nadir_pen_measure(pen, y_ticks.labels[i].text) + 0.4 * line);
    x_axis.end = frame.width - 0.6 * line;
    const Ticks x_ticks = plot->is_by_date ? tick_dates(&x_axis, frame.width / (6 * line))
                                           : tick_numbers(&x_axis, frame.width / (7.5 * line));
    draw_axes(pen, &x_axis, &x_ticks, &y_axis, &y_ticks);
    g_autofree char *reading =
        isnan(frame.pointer_x) ? NULL : nadir_plot_readout(plot, frame.pointer_x);
    nadir_pen_write(pen, reading != NULL ? reading : plot->x_title, (x_axis.start + x_axis.end) / 2,
                    frame.height, 0.5, 1);

    cairo_save(pen->cairo);
    cairo_rectangle(pen->cairo, x_axis.start, y_axis.end, x_axis.end - x_axis.start,
                    y_axis.start - y_axis.end);
    cairo_clip(pen->cairo);
    fill_between(pen, &y_axis, axis_position(&x_axis, plot->shaded_from),
                 axis_position(&x_axis, plot->shaded_to), 0.08);
    cairo_set_line_width(pen->cairo, line / 10);
    cairo_set_line_join(pen->cairo, CAIRO_LINE_JOIN_ROUND);
    for (int i = 0; i < plot->curve_count; i++)
        draw_curve(pen, plot, &plot->curves[i], &x_axis, &y_axis);
    for (int i = 0; plot->marked_x != NULL && i < MAX(plot->marked_count, 1); i++)
        fill_between(pen, &y_axis, axis_position(&x_axis, plot->marked_x[i]) - line / 15,
                     axis_position(&x_axis, plot->marked_x[i]) + line / 15, 1);
    const double pointer = axis_position(&x_axis, snap(plot, frame.pointer_x));
    fill_between(pen, &y_axis, pointer - 0.5, pointer + 0.5, 0.6);
    cairo_restore(pen->cairo);
    return x_axis;
}

NadirPlot nadir_plot_copy(NadirArena *arena, const NadirPlot *plot)
{
    NadirCurve *curves = nadir_arena_alloc(arena, NadirCurve, plot->curve_count);
    for (int i = 0; i < plot->curve_count; i++) {
        const NadirCurve *curve = &plot->curves[i];
        const size_t size = curve->count * sizeof(double);
        curves[i] = (NadirCurve){.name = nadir_arena_string(arena, curve->name),
                                 .x = nadir_arena_copy(arena, curve->x, size),
                                 .y = nadir_arena_copy(arena, curve->y, size),
                                 .count = curve->count,
                                 .style = curve->style,
                                 .rgb = curve->rgb != 0 ? curve->rgb : nadir_series_colour(i)};
    }
    NadirPlot copy = *plot;
    copy.curves = curves;
    copy.x_title = nadir_arena_string(arena, plot->x_title);
    copy.y_title = nadir_arena_string(arena, plot->y_title);
    if (plot->marked_x != NULL)
        copy.marked_x =
            nadir_arena_copy(arena, plot->marked_x, MAX(plot->marked_count, 1) * sizeof(double));
    return copy;
}
