#include "figure/legend.h"

#include "base/error.h"
#include "figure/labels.h"
#include "figure/page-private.h"
#include "raster/ground.h"
#include "raster/transformer.h"

double nadir_draw_colour_bar(const NadirPen *pen, const NadirPaint *paint, double width)
{
    const int stops = 64;
    const int max_ticks = 12;
    const double height = 0.9 * pen->line_height;
    const double tick = 0.2 * pen->line_height;
    const double low = paint->stretch.low[0];
    const double high = paint->stretch.high[0];
    cairo_t *cairo = pen->cairo;
    cairo_pattern_t *colours = cairo_pattern_create_linear(0, 0, width, 0);
    for (int i = 0; i <= stops; i++) {
        const uint8_t *rgba = paint->palette.rgba[i * (NADIR_PALETTE_SIZE - 1) / stops];
        cairo_pattern_add_color_stop_rgb(colours, (double)i / stops, rgba[0] / 255.0,
                                         rgba[1] / 255.0, rgba[2] / 255.0);
    }
    cairo_rectangle(cairo, 0, 0, width, height);
    cairo_set_source(cairo, colours);
    cairo_fill_preserve(cairo);
    cairo_pattern_destroy(colours);
    nadir_set_rgb(cairo, pen->text_rgb, 1);
    cairo_set_line_width(cairo, pen->line_height / 20);
    cairo_stroke(cairo);

    const double step =
        nadir_round_step(fabs(high - low) / CLAMP(width / (6.5 * pen->line_height), 2.2, 4));
    const double first = ceil(fmin(low, high) / step);
    double last_centre = INFINITY;
    double last_half = 0;
    for (int i = 0; i < max_ticks && (first + i) * step <= fmax(low, high); i++) {
        const NadirReadable value = nadir_readable((first + i) * step);
        const double x = ((first + i) * step - low) / (high - low) * width;
        const double half = nadir_pen_measure(pen, value.text) / 2;
        cairo_move_to(cairo, x, height);
        cairo_rel_line_to(cairo, 0, tick);
        cairo_stroke(cairo);
        const double centre = CLAMP(x, half, width - half);
        if (fabs(centre - last_centre) < half + last_half + pen->line_height / 2)
            continue; /* the label would touch the one before */
        nadir_pen_write(pen, value.text, centre, height + tick, 0.5, 0);
        last_centre = centre;
        last_half = half;
    }
    return height + tick + pen->line_height;
}

double nadir_draw_swatches(const NadirPen *pen, const NadirSwatch *swatches, int count,
                           double width)
{
    const double line = pen->line_height;
    const double indent = 1.5 * line;
    double widest = 0;
    for (int i = 0; i < count; i++)
        widest = fmax(widest, nadir_pen_measure(pen, swatches[i].text));
    const double column_width = fmin(indent + widest + line, width);
    const int rows = nadir_divide_up(count, MAX((int)(width / column_width), 1));
    double y = 0;
    double height = 0;
    for (int i = 0; i < count; i++) {
        const int column = i / rows;
        if (i % rows == 0)
            y = 0;
        cairo_rectangle(pen->cairo, column * column_width, y + 0.1 * line, 1.1 * line, 0.8 * line);
        nadir_set_rgb(pen->cairo, swatches[i].rgb, 1);
        cairo_fill_preserve(pen->cairo);
        nadir_set_rgb(pen->cairo, pen->text_rgb, 1);
        cairo_set_line_width(pen->cairo, 0.3);
        cairo_stroke(pen->cairo);
        y += nadir_pen_write_wrapped(pen, swatches[i].text, column * column_width + indent, y,
                                     column_width - indent) +
             0.15 * line;
        height = fmax(height, y);
    }
    return height;
}

static void draw_scale_bar(const NadirPen *pen, const NadirPage *page, double right,
                           double max_length)
{
    const double metres_per_point = page->metres_across / page->map_width;
    const double metres = nadir_round_step(max_length * metres_per_point);
    const double length = metres / metres_per_point;
    const double left = right - length;
    const double top = 1.1 * pen->line_height;
    const double metres_per_unit = metres >= 1000 ? 1000 : 1;
    /* A length that begins with 1 or 2 has two parts, and one that begins with 5 has five. */
    const int parts = nadir_round_step(metres * 0.99) == metres / 2 ? 2 : 5;
    cairo_set_line_width(pen->cairo, 0.5);
    for (int i = 0; i < parts; i += 2)
        cairo_rectangle(pen->cairo, left + i * length / parts, top, length / parts, 3);
    cairo_fill(pen->cairo);
    cairo_rectangle(pen->cairo, left, top, length, 3);
    cairo_stroke(pen->cairo);
    g_autofree char *text = g_strdup_printf(metres_per_unit > 1 ? _("%s km") : _("%s m"),
                                            nadir_readable(metres / metres_per_unit).text);
    nadir_pen_write(pen, "0", left, 0, 0.5, 0);
    nadir_pen_write(pen, text, right, 0, 0.5, 0);
}

static void draw_north_arrow(const NadirPen *pen, const NadirPage *page, double x)
{
    const NadirGrid shown = nadir_grid_crop(page->arena, page->grid, page->area);
    int handedness;
    const double half = 0.75 * pen->line_height;
    const double north_radians = nadir_ground_north(&shown, &handedness) * G_PI / 180;
    cairo_t *cairo = pen->cairo;
    nadir_pen_write(pen, C_("compass", "N"), x - 0.9 * half, pen->line_height, 1, 0.5);
    cairo_save(cairo);
    cairo_translate(cairo, x, pen->line_height);
    cairo_rotate(cairo, north_radians);
    cairo_move_to(cairo, 0, -half);
    cairo_line_to(cairo, 0.45 * half, half);
    cairo_line_to(cairo, 0, 0.55 * half);
    cairo_line_to(cairo, -0.45 * half, half);
    cairo_fill(cairo);
    cairo_restore(cairo);
}

double nadir_draw_scale_and_north(const NadirPen *pen, const NadirPage *page, double width)
{
    if (isnan(page->metres_across))
        return 0;
    nadir_set_rgb(pen->cairo, pen->text_rgb, 1);
    draw_scale_bar(
        pen, page, width - 4.5 * pen->line_height,
        fmin(width - 5 * pen->line_height, fmin(page->map_width / 2, NADIR_LONGEST_SCALE_BAR)));
    if (nadir_grid_to_degrees(page->grid, &(NadirPosition){page->area.x, page->area.y}, 1))
        draw_north_arrow(pen, page, width - 0.6 * pen->line_height);
    return 2 * pen->line_height;
}
