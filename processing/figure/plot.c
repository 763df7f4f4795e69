#include "figure/plot.h"

#include "figure/wording.h"

#include <math.h>

enum {
    MOST_DOTTED = 24, /* points, above which a curve is only a line */
    MOST_TICKS = 40,
};

static const double seconds_in_a_day = 24 * 3600;

typedef struct {
    int count;
    double values[MOST_TICKS];
    NadirReadable labels[MOST_TICKS];
} Ticks;

static double along(const NadirAxis *axis, double value)
{
    return axis->start + (value - axis->low) / (axis->high - axis->low) * (axis->end - axis->start);
}

static double bar_width(const NadirPlot *plot)
{
    const NadirCurve *curve = plot->curves;
    return plot->is_histogram && curve->count > 1 ? curve->x[1] - curve->x[0] : 0;
}

/* The axis across, or with that the one upwards, which fits what is in view. */
static NadirAxis find_axis(const NadirPlot *plot, const NadirAxis *across)
{
    const gboolean is_on_zero = across != NULL && plot->is_histogram;
    NadirAxis axis = {is_on_zero ? 0 : INFINITY, -INFINITY};
    for (const NadirCurve *curve = plot->curves; curve < plot->curves + plot->curve_count;
         curve++) {
        for (int i = 0; i < curve->count; i++) {
            const double value = across != NULL ? curve->y[i] : curve->x[i];
            if (!isfinite(curve->y[i]) ||
                (across != NULL && (curve->x[i] < across->low || curve->x[i] > across->high)))
                continue;
            axis.low = fmin(axis.low, value);
            axis.high = fmax(axis.high, value);
        }
    }
    if (axis.low > axis.high)
        axis = (NadirAxis){0, 1};
    const double span = axis.high - axis.low > 1e-9 * fabs(axis.high)
                            ? axis.high - axis.low
                            : fmax(fabs(axis.high), 1e-6) * 10;
    const double margin = across == NULL && plot->is_histogram ? bar_width(plot) / 2 : span * 0.03;
    axis.low -= is_on_zero ? 0 : margin;
    axis.high += margin;
    return axis;
}

static Ticks tick_numbers(const NadirAxis *axis, double fewest)
{
    const double step = nadir_round_step((axis->high - axis->low) / fmax(fewest, 1.5)),
                 first = ceil(axis->low / step);
    Ticks ticks = {0};
    for (; ticks.count < MOST_TICKS && (first + ticks.count) * step <= axis->high; ticks.count++) {
        ticks.values[ticks.count] = (first + ticks.count) * step;
        ticks.labels[ticks.count] = nadir_readable(ticks.values[ticks.count]);
    }
    return ticks;
}

static NadirReadable name_day(double days, int length)
{
    NadirReadable name = {""};
    g_autoptr(GDateTime) time =
        g_date_time_new_from_unix_utc((gint64)(CLAMP(days, -1e6, 1e6) * seconds_in_a_day));
    g_autofree char *text = time != NULL ? g_date_time_format(time, "%F") : g_strdup("");
    g_strlcpy(name.text, text, length + 1);
    return name;
}

/* On days, or on the starts of months or of years. */
static Ticks tick_dates(const NadirAxis *axis, double most)
{
    static const int months[] = {1, 2, 3, 6, 12, 24, 60, 120, 1200};
    const double least_days = (axis->high - axis->low) / fmax(most, 2);
    Ticks ticks =
        least_days < 15 ? tick_numbers(axis, fmin(most / 2.5, axis->high - axis->low)) : (Ticks){0};
    for (int i = 0; i < ticks.count; i++)
        ticks.labels[i] = name_day(ticks.values[i], (int)strlen("YYYY-MM-DD"));
    guint size = 0;
    while (size + 1 < G_N_ELEMENTS(months) && months[size] * 30.5 < least_days)
        size++;
    const int first_year = 1969 + (int)CLAMP(axis->low / 365.25, -1000, 1000);
    for (int month = first_year * 12 / months[size] * months[size];
         least_days >= 15 && ticks.count < MOST_TICKS; month += months[size]) {
        g_autoptr(GDateTime) time = g_date_time_new_utc(month / 12, month % 12 + 1, 1, 0, 0, 0);
        const double day =
            time != NULL ? (double)g_date_time_to_unix(time) / seconds_in_a_day : INFINITY;
        if (day > axis->high)
            break;
        ticks.values[ticks.count] = day;
        ticks.labels[ticks.count] =
            name_day(day, (int)strlen(months[size] < 12 ? "YYYY-MM" : "YYYY"));
        ticks.count += day >= axis->low;
    }
    return ticks;
}

static void draw_axes(const NadirPen *pen, const NadirAxis *across, const Ticks *columns,
                      const NadirAxis *up, const Ticks *rows)
{
    const double hair = pen->line / 16;
    for (int i = 0; i < columns->count; i++)
        cairo_rectangle(pen->cairo, along(across, columns->values[i]) - hair / 2, up->end, hair,
                        up->start - up->end);
    for (int i = 0; i < rows->count; i++)
        cairo_rectangle(pen->cairo, across->start, along(up, rows->values[i]) - hair / 2,
                        across->end - across->start, hair);
    nadir_set_rgb(pen->cairo, pen->ink, 0.12);
    cairo_fill(pen->cairo);
    cairo_rectangle(pen->cairo, across->start, up->end, across->end - across->start,
                    up->start - up->end);
    nadir_set_rgb(pen->cairo, pen->ink, 0.5);
    cairo_set_line_width(pen->cairo, hair);
    cairo_stroke(pen->cairo);

    nadir_set_rgb(pen->cairo, pen->ink, 1);
    for (int i = 0; i < columns->count; i++) {
        const double x = along(across, columns->values[i]);
        if (x + nadir_pen_measure(pen, columns->labels[i].text) / 2 < across->end + pen->line / 2)
            nadir_pen_write(pen, columns->labels[i].text, x, up->start + 2 * hair, 0.5, 0);
    }
    for (int i = 0; i < rows->count; i++)
        nadir_pen_write(pen, rows->labels[i].text, across->start - 4 * hair,
                        along(up, rows->values[i]), 1, 0.5);
}

/* Cubes often come with their bad bands cut out, and a line must not bridge those either. */
static gboolean is_after_gap(const NadirPlot *plot, const NadirCurve *curve, int index)
{
    double step = curve->x[index] - curve->x[index - 1];
    double usual = fabs(curve->x[curve->count - 1] - curve->x[0]) / (curve->count - 1);
    return step < 0 || (!plot->is_by_date && curve->count > MOST_DOTTED && step > 3 * usual);
}

static void draw_curve(const NadirPen *pen, const NadirPlot *plot, const NadirCurve *curve,
                       const NadirAxis *across, const NadirAxis *up)
{
    cairo_t *cairo = pen->cairo;
    nadir_set_rgb(cairo, curve->rgb, 1);
    for (int i = 0; i < curve->count; i++) {
        double x = along(across, curve->x[i]), y = along(up, curve->y[i]);
        double half = (along(across, curve->x[i] + bar_width(plot)) - x) / 2;
        if (plot->is_histogram)
            cairo_rectangle(cairo, x - half, y, fmax(2 * half - 1, 1), up->start - y);
        else if (!isfinite(y) || (i > 0 && is_after_gap(plot, curve, i)))
            cairo_new_sub_path(cairo);
        if (!plot->is_histogram && isfinite(y))
            cairo_line_to(cairo, x, y);
    }
    if (plot->is_histogram)
        cairo_fill(cairo);
    else
        cairo_stroke(cairo);
    for (int i = 0; !plot->is_histogram && (plot->is_by_date || curve->count <= MOST_DOTTED) &&
                    i < curve->count;
         i++) {
        if (isfinite(curve->y[i]))
            cairo_arc(cairo, along(across, curve->x[i]), along(up, curve->y[i]), pen->line / 6, 0,
                      2 * G_PI);
        cairo_fill(cairo);
    }
}

/* The title of the vertical axis, and then each curve's name by its colour, on up to a third of the
 * height. Gives its own. */
static double draw_key(const NadirPen *pen, const NadirPlot *plot, NadirPlotFrame frame)
{
    const double line = pen->line;
    nadir_set_rgb(pen->cairo, pen->ink, 1);
    double x = plot->y_title != NULL ? nadir_pen_write(pen, plot->y_title, 0, 0, 0, 0) + line : 0,
           y = 0;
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
        x = wraps ? 0 : x;
        y += wraps ? line : 0;
        nadir_set_rgb(pen->cairo, curve->rgb, 1);
        cairo_rectangle(pen->cairo, x, y + 0.4 * line, 0.7 * line, 0.2 * line);
        cairo_fill(pen->cairo);
        nadir_set_rgb(pen->cairo, pen->ink, 1);
        x += nadir_pen_write(pen, curve->name, x + line, y, 0, 0) + 1.8 * line;
    }
    return y + 1.4 * line;
}

static int find_nearest(const NadirCurve *curve, double x)
{
    int nearest = 0;
    for (int i = 1; i < curve->count; i++)
        nearest = fabs(curve->x[i] - x) < fabs(curve->x[nearest] - x) ? i : nearest;
    return nearest;
}

static double snap(const NadirPlot *plot, double x)
{
    return plot->curves->count > 0 && !isnan(x) ? plot->curves->x[find_nearest(plot->curves, x)]
                                                : x;
}

char *nadir_plot_read(const NadirPlot *plot, double x)
{
    x = snap(plot, x);
    GString *text = g_string_new(
        (plot->is_by_date ? name_day(x, (int)strlen("YYYY-MM-DD")) : nadir_readable(x)).text);
    for (int i = 0; i < plot->curve_count; i++) {
        const NadirCurve *curve = &plot->curves[i];
        const int index = find_nearest(curve, x);
        g_string_append_printf(
            text, "%s%s", i == 0 ? ":  " : ";  ",
            nadir_readable(curve->count > 0 && curve->x[index] == x ? curve->y[index] : NAN).text);
    }
    return g_string_free(text, FALSE);
}

static void fill_between(const NadirPen *pen, const NadirAxis *up, double left, double right,
                         double alpha)
{
    nadir_set_rgb(pen->cairo, pen->ink, alpha);
    if (right > left)
        cairo_rectangle(pen->cairo, left, up->end, right - left, up->start - up->end);
    cairo_fill(pen->cairo);
}

NadirAxis nadir_plot_draw(const NadirPen *pen, const NadirPlot *plot, NadirPlotFrame frame)
{
    const double line = pen->line;
    NadirAxis across =
                  plot->to > plot->from ? (NadirAxis){plot->from, plot->to} : find_axis(plot, NULL),
              up = find_axis(plot, &across);
    up.end = draw_key(pen, plot, frame);
    up.start = frame.height - 2.1 * line;
    const Ticks rows = tick_numbers(&up, fmin((up.start - up.end) / (3 * line), 4));
    for (int i = 0; i < rows.count; i++)
        across.start = fmax(across.start, nadir_pen_measure(pen, rows.labels[i].text) + 0.4 * line);
    across.end = frame.width - 0.6 * line;
    const Ticks columns = plot->is_by_date ? tick_dates(&across, frame.width / (6 * line))
                                           : tick_numbers(&across, frame.width / (7.5 * line));
    draw_axes(pen, &across, &columns, &up, &rows);
    g_autofree char *reading = isnan(frame.pointed) ? NULL : nadir_plot_read(plot, frame.pointed);
    nadir_pen_write(pen, reading != NULL ? reading : plot->x_title, (across.start + across.end) / 2,
                    frame.height, 0.5, 1);

    cairo_save(pen->cairo);
    cairo_rectangle(pen->cairo, across.start, up.end, across.end - across.start, up.start - up.end);
    cairo_clip(pen->cairo);
    fill_between(pen, &up, along(&across, plot->shaded_from), along(&across, plot->shaded_to),
                 0.08);
    cairo_set_line_width(pen->cairo, line / 10);
    cairo_set_line_join(pen->cairo, CAIRO_LINE_JOIN_ROUND);
    for (int i = 0; i < plot->curve_count; i++)
        draw_curve(pen, plot, &plot->curves[i], &across, &up);
    for (int i = 0; plot->marked_x != NULL && i < MAX(plot->marked_count, 1); i++)
        fill_between(pen, &up, along(&across, plot->marked_x[i]) - line / 15,
                     along(&across, plot->marked_x[i]) + line / 15, 1);
    const double pointer = along(&across, snap(plot, frame.pointed));
    fill_between(pen, &up, pointer - 0.5, pointer + 0.5, 0.6);
    cairo_restore(pen->cairo);
    return across;
}

NadirPlot nadir_plot_copy(NadirArena *arena, const NadirPlot *plot)
{
    NadirCurve *curves = nadir_arena_alloc(arena, NadirCurve, plot->curve_count);
    for (int i = 0; i < plot->curve_count; i++) {
        const NadirCurve *curve = &plot->curves[i];
        const size_t size = curve->count * sizeof(double);
        curves[i] = (NadirCurve){nadir_arena_string(arena, curve->name),
                                 nadir_arena_copy(arena, curve->x, size),
                                 nadir_arena_copy(arena, curve->y, size), curve->count,
                                 curve->rgb != 0 ? curve->rgb : nadir_series_colour(i)};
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
