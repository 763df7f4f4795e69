#include "figure/keys.h"

#include "base/error.h"
#include "figure/page-private.h"
#include "figure/wording.h"
#include "raster/ground.h"
#include "raster/transformer.h"

double nadir_draw_colour_bar(const NadirPen *pen, const NadirPaint *paint, double width)
{
    const int stops = 64;
    const double height = 0.9 * pen->line, tick = 0.2 * pen->line, low = paint->stretch.low[0],
                 high = paint->stretch.high[0];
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
    nadir_set_rgb(cairo, pen->ink, 1);
    cairo_set_line_width(cairo, pen->line / 20);
    cairo_stroke(cairo);

    const double step =
                     nadir_round_step(fabs(high - low) / CLAMP(width / (6.5 * pen->line), 2.2, 4)),
                 first = ceil(fmin(low, high) / step);
    for (int i = 0; i < 12 && (first + i) * step <= fmax(low, high); i++) {
        const NadirReadable value = nadir_readable((first + i) * step);
        const double x = ((first + i) * step - low) / (high - low) * width,
                     half = nadir_pen_measure(pen, value.text) / 2;
        cairo_move_to(cairo, x, height);
        cairo_rel_line_to(cairo, 0, tick);
        cairo_stroke(cairo);
        nadir_pen_write(pen, value.text, CLAMP(x, half, width - half), height + tick, 0.5, 0);
    }
    return height + tick + pen->line;
}

double nadir_draw_classes(const NadirPen *pen, const NadirLegend *legend, double width)
{
    const double line = pen->line, indent = 1.5 * line;
    double widest = 0;
    for (int i = 0; i < legend->count; i++) {
        g_autofree char *title = nadir_class_title(&legend->classes[i]);
        widest = fmax(widest, nadir_pen_measure(pen, title));
    }
    const double pitch = fmin(indent + widest + line, width);
    const int rows = nadir_divide_up(legend->count, MAX((int)(width / pitch), 1));
    double y = 0, height = 0;
    for (int i = 0, column = 0; i < legend->count; i++, column = i / rows) {
        y = i % rows == 0 ? 0 : y;
        cairo_rectangle(pen->cairo, column * pitch, y + 0.1 * line, 1.1 * line, 0.8 * line);
        nadir_set_rgb(pen->cairo, legend->classes[i].rgb, 1);
        cairo_fill_preserve(pen->cairo);
        nadir_set_rgb(pen->cairo, pen->ink, 1);
        cairo_set_line_width(pen->cairo, 0.3);
        cairo_stroke(pen->cairo);
        g_autofree char *title = nadir_class_title(&legend->classes[i]);
        y += nadir_pen_write_wrapped(pen, title, column * pitch + indent, y, pitch - indent) +
             0.15 * line;
        height = fmax(height, y);
    }
    return height;
}

static void draw_scale_bar(const NadirPen *pen, const NadirPage *page, double right, double most)
{
    const double per_point = page->metres_across / page->map_width,
                 metres = nadir_round_step(most * per_point);
    const double length = metres / per_point, left = right - length, top = 1.1 * pen->line,
                 unit = metres >= 1000 ? 1000 : 1;
    const int parts = nadir_round_step(metres * 0.99) == metres / 2 ? 2 : 5;
    cairo_set_line_width(pen->cairo, 0.5);
    for (int i = 0; i < parts; i += 2)
        cairo_rectangle(pen->cairo, left + i * length / parts, top, length / parts, 3);
    cairo_fill(pen->cairo);
    cairo_rectangle(pen->cairo, left, top, length, 3);
    cairo_stroke(pen->cairo);
    g_autofree char *text =
        g_strdup_printf(unit > 1 ? _("%s km") : _("%s m"), nadir_readable(metres / unit).text);
    nadir_pen_write(pen, "0", left, 0, 0.5, 0);
    nadir_pen_write(pen, text, right, 0, 0.5, 0);
}

static void draw_north_arrow(const NadirPen *pen, const NadirPage *page, double x)
{
    const NadirGrid shown = nadir_grid_crop(page->arena, page->grid, page->area);
    int handedness;
    const double half = 0.75 * pen->line,
                 north = nadir_ground_north(&shown, &handedness) * G_PI / 180;
    cairo_t *cairo = pen->cairo;
    nadir_pen_write(pen, C_("compass", "N"), x - 0.9 * half, pen->line, 1, 0.5);
    cairo_save(cairo);
    cairo_translate(cairo, x, pen->line);
    cairo_rotate(cairo, north);
    cairo_move_to(cairo, 0, -half);
    cairo_line_to(cairo, 0.45 * half, half);
    cairo_line_to(cairo, 0, 0.55 * half);
    cairo_line_to(cairo, -0.45 * half, half);
    cairo_fill(cairo);
    cairo_restore(cairo);
}

double nadir_draw_bearings(const NadirPen *pen, const NadirPage *page, double width)
{
    if (isnan(page->metres_across))
        return 0;
    nadir_set_rgb(pen->cairo, pen->ink, 1);
    draw_scale_bar(pen, page, width - 4.5 * pen->line,
                   fmin(width - 5 * pen->line, fmin(page->map_width / 2, NADIR_LONGEST_SCALE_BAR)));
    if (nadir_grid_to_degrees(page->grid, &(NadirPosition){page->area.x, page->area.y}, 1))
        draw_north_arrow(pen, page, width - 0.6 * pen->line);
    return 2 * pen->line;
}
