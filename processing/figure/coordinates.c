/* A map's frame, with ticks where round longitudes and latitudes cross it, and their lines. A scene
 * without them gets its own coordinates, or its pixels. */
#include "base/error.h"
#include "figure/labels.h"
#include "figure/page-private.h"
#include "raster/transformer.h"

enum {
    ARCSECONDS_PER_DEGREE = 3600,
    SAMPLES = 65, /* along an edge */
    MAX_TICKS = 60,
    LATTICE = 33, /* positions along each side, between which lines are straight */
};

typedef struct {
    double values[SAMPLES];
    gboolean is_vertical, is_in_degrees;
} Edge;

/* From pixels, in place. Gives whether they have become degrees. */
static gboolean convert_to_coordinates(const NadirPage *page, NadirPosition *positions, int count)
{
    g_autofree NadirPosition *degrees = g_memdup2(positions, count * sizeof *positions);
    if (page->options->coordinates == NADIR_COORDINATES_DEGREES &&
        nadir_grid_to_degrees(page->grid, degrees, count)) {
        memcpy(positions, degrees, count * sizeof *positions);
        return TRUE;
    }
    for (int i = 0; page->grid->has_transform && i < count; i++) {
        double map[2];
        nadir_grid_to_map(page->grid, positions[i].x, positions[i].y, map);
        positions[i] = (NadirPosition){map[0], map[1]};
    }
    return FALSE;
}

/* Samples the bottom or the left edge, or with `is_far` the top or the right one. */
static Edge sample_edge(const NadirPage *page, gboolean is_vertical, gboolean is_far)
{
    const NadirRect area = page->area;
    NadirPosition positions[SAMPLES];
    for (int i = 0; i < SAMPLES; i++) {
        const double fraction = i / (SAMPLES - 1.0);
        if (is_vertical)
            positions[i] = (NadirPosition){is_far ? nadir_rect_right(area) : area.x,
                                           area.y + fraction * area.height};
        else
            positions[i] = (NadirPosition){area.x + fraction * area.width,
                                           is_far ? area.y : nadir_rect_bottom(area)};
    }
    Edge edge = {.is_vertical = is_vertical,
                 .is_in_degrees = convert_to_coordinates(page, positions, SAMPLES)};
    for (int i = 0; i < SAMPLES; i++) {
        edge.values[i] = is_vertical ? positions[i].y : positions[i].x;
        /* Longitudes are unwrapped, so that they do not jump at the antimeridian. */
        if (i > 0 && edge.is_in_degrees && !is_vertical && isfinite(edge.values[i - 1]))
            edge.values[i] =
                edge.values[i - 1] + remainder(edge.values[i] - edge.values[i - 1], 360);
    }
    return edge;
}

static double choose_step(const Edge *edge, double max_ticks)
{
    static const int arcseconds[] = {1,    2,    5,     10,    15,    30,     60,
                                     120,  180,  300,   600,   900,   1200,   1800,
                                     3600, 7200, 18000, 36000, 72000, 108000, 216000};
    double span = 0;
    for (int i = 1; i < SAMPLES; i++)
        span += fmax(fabs(edge->values[i] - edge->values[i - 1]), 0);
    const double min_step = span / fmax(max_ticks, 1.5);
    if (!edge->is_in_degrees)
        return fmax(nadir_round_step(2.5 * min_step), 1e-9);
    guint index = 0;
    while (index + 1 < G_N_ELEMENTS(arcseconds) &&
           arcseconds[index] < min_step * ARCSECONDS_PER_DEGREE)
        index++;
    return (double)arcseconds[index] / ARCSECONDS_PER_DEGREE;
}

static char *format_tick(const Edge *edge, double value, double step)
{
    if (!edge->is_in_degrees)
        return g_strdup(nadir_readable(value).text);
    const long signed_seconds = lround(remainder(value, 360) * ARCSECONDS_PER_DEGREE);
    const long arcseconds = labs(signed_seconds);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%ld°", arcseconds / ARCSECONDS_PER_DEGREE);
    if (step < 1)
        g_string_append_printf(text, "%02ld′", arcseconds / 60 % 60);
    if (step < 0.9 / 60)
        g_string_append_printf(text, "%02ld″", arcseconds % 60);
    const char *hemispheres[2][2] = {{C_("compass", "E"), C_("compass", "W")},
                                     {C_("compass", "N"), C_("compass", "S")}};
    if (arcseconds % (180L * ARCSECONDS_PER_DEGREE) != 0)
        g_string_append(text, hemispheres[edge->is_vertical][signed_seconds < 0]);
    return g_string_free(text, FALSE);
}

/* Along x from 0 to `length`, with ticks and labels towards `outwards` in y. */
static void draw_ticks(const NadirPen *pen, const Edge *edge, double step, double length,
                       int outwards, gboolean has_labels)
{
    const double tick = 2.5;
    int count = 0;
    for (int i = 1; i < SAMPLES; i++) {
        const double from = edge->values[i - 1];
        const double to = edge->values[i];
        const double first = ceil(fmin(from, to) / step);
        if (!isfinite(from + to))
            continue;
        for (int j = 0; (first + j) * step < fmax(from, to) && count < MAX_TICKS; j++) {
            count++;
            const double fraction =
                (i - 1 + ((first + j) * step - from) / (to - from)) / (SAMPLES - 1);
            const double x = length * (edge->is_vertical ? 1 - fraction : fraction);
            cairo_move_to(pen->cairo, x, 0);
            cairo_rel_line_to(pen->cairo, 0, outwards * tick);
            cairo_stroke(pen->cairo);
            g_autofree char *text = format_tick(edge, (first + j) * step, step);
            if (has_labels && fmin(x, length - x) > nadir_pen_measure(pen, text) / 2 - 2)
                nadir_pen_write(pen, text, x, outwards * (tick + 0.5), 0.5, outwards < 0);
        }
    }
}

/* Adds to the path the line on which a cell has a value, by marching squares. */
static void trace_contour(cairo_t *cairo, const NadirPosition corners[4], const double values[4],
                          double level)
{
    gboolean has_start = FALSE;
    for (int i = 0; i < 4; i++) {
        const int next = (i + 1) % 4;
        if ((values[i] <= level) == (values[next] <= level))
            continue;
        const double fraction = (level - values[i]) / (values[next] - values[i]);
        const double x = corners[i].x + fraction * (corners[next].x - corners[i].x);
        const double y = corners[i].y + fraction * (corners[next].y - corners[i].y);
        if (has_start)
            cairo_line_to(cairo, x, y);
        else
            cairo_move_to(cairo, x, y);
        has_start = !has_start;
    }
}

/* `first` is the index in the lattice of the cell's upper left corner. */
static void trace_cell(cairo_t *cairo, const NadirPage *page, const NadirPosition *lattice,
                       int first, const Edge *edge, double step)
{
    const int indices[4] = {first, first + 1, first + LATTICE + 1, first + LATTICE};
    NadirPosition corners[4];
    double values[4];
    double low = INFINITY;
    double high = -INFINITY;
    for (int i = 0; i < 4; i++) {
        const int column = indices[i] % LATTICE;
        const int row = indices[i] / LATTICE;
        corners[i] = (NadirPosition){page->map_width * column / (LATTICE - 1),
                                     page->map_height * row / (LATTICE - 1)};
        values[i] = edge->is_vertical ? lattice[indices[i]].y : lattice[indices[i]].x;
        if (!isfinite(values[i]))
            return;
        if (edge->is_in_degrees && !edge->is_vertical)
            values[i] = values[0] + remainder(values[i] - values[0], 360);
        low = fmin(low, values[i]);
        high = fmax(high, values[i]);
    }
    const double first_line = ceil(low / step);
    for (int i = 0; i < MAX_TICKS && (first_line + i) * step < high; i++)
        trace_contour(cairo, corners, values, (first_line + i) * step);
}

/* Draws the lines that belong to the ticks of an edge: light on dark, so that they show on any
 * ground. */
static void draw_lines(cairo_t *cairo, const NadirPage *page, const Edge *edge, double step)
{
    const NadirRect area = page->area;
    NadirPosition lattice[LATTICE * LATTICE];
    for (int row = 0; row < LATTICE; row++)
        for (int column = 0; column < LATTICE; column++)
            lattice[row * LATTICE + column] =
                (NadirPosition){area.x + column / (LATTICE - 1.0) * area.width,
                                area.y + row / (LATTICE - 1.0) * area.height};
    convert_to_coordinates(page, lattice, LATTICE * LATTICE);
    for (int row = 0; row < LATTICE - 1; row++)
        for (int column = 0; column < LATTICE - 1; column++)
            trace_cell(cairo, page, lattice, row * LATTICE + column, edge, step);
    cairo_save(cairo);
    nadir_set_rgb(cairo, 0, 0.45);
    cairo_set_line_width(cairo, 0.7);
    cairo_stroke_preserve(cairo);
    nadir_set_rgb(cairo, 0xffffff, 0.8);
    cairo_set_line_width(cairo, 0.3);
    cairo_stroke(cairo);
    cairo_restore(cairo);
}

static double count_ticks(const NadirPen *pen, double length)
{
    return fmin(length / (5.5 * pen->line_height), 6);
}

void nadir_draw_graticule(const NadirPen *pen, const NadirPage *page)
{
    if (page->options->graticule != NADIR_GRATICULE_LINES)
        return;
    const Edge bottom = sample_edge(page, FALSE, FALSE);
    const Edge left = sample_edge(page, TRUE, FALSE);
    draw_lines(pen->cairo, page, &bottom, choose_step(&bottom, count_ticks(pen, page->map_width)));
    draw_lines(pen->cairo, page, &left, choose_step(&left, count_ticks(pen, page->map_height)));
}

/* Only the bottom or the left edge can have labels. */
static void draw_opposite_edges(const NadirPen *pen, const NadirPage *page, gboolean is_vertical,
                                gboolean has_labels)
{
    cairo_t *cairo = pen->cairo;
    const double length = is_vertical ? page->map_height : page->map_width;
    const Edge near = sample_edge(page, is_vertical, FALSE);
    const Edge far = sample_edge(page, is_vertical, TRUE);
    const double step = choose_step(&near, count_ticks(pen, length));
    const int outwards = is_vertical ? -1 : 1;
    cairo_save(cairo);
    cairo_translate(cairo, 0, page->map_height);
    cairo_rotate(cairo, is_vertical ? -G_PI_2 : 0);
    draw_ticks(pen, &near, step, length, outwards, has_labels);
    cairo_translate(cairo, 0, is_vertical ? page->map_width : -page->map_height);
    draw_ticks(pen, &far, step, length, -outwards, FALSE);
    cairo_restore(cairo);
}

void nadir_draw_coordinates(const NadirPen *pen, const NadirPage *page, gboolean labels_left,
                            gboolean labels_below)
{
    cairo_t *cairo = pen->cairo;
    nadir_set_rgb(cairo, pen->text_rgb, 1);
    cairo_set_line_width(cairo, 0.5);
    cairo_rectangle(cairo, 0, 0, page->map_width, page->map_height);
    cairo_stroke(cairo);
    if (page->options->graticule == NADIR_GRATICULE_NONE)
        return;
    draw_opposite_edges(pen, page, FALSE, labels_below);
    draw_opposite_edges(pen, page, TRUE, labels_left);
}
