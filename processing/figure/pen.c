#include "figure/pen.h"

#include "base/number.h"

#include <math.h>

NadirPen nadir_pen_new(cairo_t *cairo, PangoLayout *layout, guint32 text_rgb)
{
    int height;
    pango_layout_set_text(layout, "0", -1);
    pango_layout_get_size(layout, NULL, &height);
    return (NadirPen){.cairo = cairo,
                      .layout = layout,
                      .text_rgb = text_rgb,
                      .line_height = pango_units_to_double(height)};
}

NadirPen nadir_pen_for_paper(cairo_t *cairo, double size, gboolean is_bold, GString *svg)
{
    PangoContext *context = pango_font_map_create_context(pango_cairo_font_map_get_default());
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    pango_cairo_context_set_font_options(context, options);
    cairo_font_options_destroy(options);
    pango_context_set_round_glyph_positions(context, FALSE);

    g_autoptr(PangoFontDescription) font =
        pango_font_description_from_string("Helvetica,Arial,Sans");
    pango_font_description_set_absolute_size(font, size * PANGO_SCALE);
    pango_font_description_set_weight(font, is_bold ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL);
    PangoLayout *layout = pango_layout_new(context);
    g_object_unref(context);
    pango_layout_set_font_description(layout, font);
    NadirPen pen = nadir_pen_new(cairo, layout, 0);
    pen.svg = svg;
    return pen;
}

void nadir_pen_clear(NadirPen *pen)
{
    g_clear_object(&pen->layout);
}

/* Gives the size of the text. A negative `max_width` keeps it on its lines. */
static PangoRectangle lay_out(const NadirPen *pen, const char *text, double max_width)
{
    g_autofree char *valid = g_utf8_make_valid(text != NULL ? text : "", -1);
    for (char *at = valid; *at != '\0'; at++)
        if (g_ascii_iscntrl(*at) && *at != '\n')
            *at = ' ';
    pango_layout_set_text(pen->layout, valid, -1);
    pango_layout_set_wrap(pen->layout, PANGO_WRAP_WORD_CHAR);
    pango_layout_set_width(pen->layout, max_width < 0 ? -1 : pango_units_from_double(max_width));
    PangoRectangle size;
    pango_layout_get_extents(pen->layout, NULL, &size);
    return size;
}

static const char *svg_text_anchor(double x_align)
{
    if (x_align < 0.25)
        return "start";
    if (x_align > 0.75)
        return "end";
    return "middle";
}

/* The anchor keeps a line in its place if the viewer has another font. */
static void append_line(const NadirPen *pen, const PangoLayoutLine *line, double x, double y,
                        double x_align)
{
    const PangoFontDescription *font = pango_layout_get_font_description(pen->layout);
    cairo_matrix_t matrix;
    cairo_get_matrix(pen->cairo, &matrix);
    cairo_matrix_translate(&matrix, x, y);
    const double terms[] = {matrix.xx, matrix.yx, matrix.xy, matrix.yy, matrix.x0, matrix.y0};
    double red = 0;
    double green = 0;
    double blue = 0;
    cairo_pattern_get_rgba(cairo_get_source(pen->cairo), &red, &green, &blue, NULL);
    g_autofree char *text =
        g_markup_escape_text(pango_layout_get_text(pen->layout) + line->start_index, line->length);
    g_string_append(pen->svg, "<text transform=\"matrix(");
    for (guint i = 0; i < G_N_ELEMENTS(terms); i++)
        g_string_append_printf(pen->svg, " %s",
                               nadir_number_text(round(terms[i] * 1e3) / 1e3).text);
    g_string_append_printf(
        pen->svg,
        ")\" font-family=\"Helvetica, Arial, sans-serif\" font-size=\"%s\" font-weight=\"%d\" "
        "text-anchor=\"%s\" fill=\"#%02lx%02lx%02lx\">%s</text>\n",
        nadir_number_text(pango_units_to_double(pango_font_description_get_size(font))).text,
        pango_font_description_get_weight(font), svg_text_anchor(x_align), lround(255 * red),
        lround(255 * green), lround(255 * blue), text);
}

static void show(const NadirPen *pen, double x, double top, double width, double x_align)
{
    if (pen->svg == NULL) {
        cairo_move_to(pen->cairo, x - x_align * width, top);
        pango_cairo_show_layout(pen->cairo, pen->layout);
        cairo_new_path(pen->cairo);
        return;
    }
    g_autoptr(PangoLayoutIter) lines = pango_layout_get_iter(pen->layout);
    do
        append_line(pen, pango_layout_iter_get_line_readonly(lines), x,
                    top + pango_units_to_double(pango_layout_iter_get_baseline(lines)), x_align);
    while (pango_layout_iter_next_line(lines));
}

double nadir_pen_write(const NadirPen *pen, const char *text, double x, double y, double x_align,
                       double y_align)
{
    const PangoRectangle size = lay_out(pen, text, -1);
    show(pen, x, y - y_align * pango_units_to_double(size.height),
         pango_units_to_double(size.width), x_align);
    return pango_units_to_double(size.width);
}

double nadir_pen_write_wrapped(const NadirPen *pen, const char *text, double x, double y,
                               double width)
{
    const PangoRectangle size = lay_out(pen, text, width);
    show(pen, x, y, width, 0);
    return pango_units_to_double(size.height);
}

double nadir_pen_measure(const NadirPen *pen, const char *text)
{
    return pango_units_to_double(lay_out(pen, text, -1).width);
}

void nadir_set_rgb(cairo_t *cairo, guint32 rgb, double alpha)
{
    cairo_set_source_rgba(cairo, (rgb >> 16 & 255) / 255.0, (rgb >> 8 & 255) / 255.0,
                          (rgb & 255) / 255.0, alpha);
}

guint32 nadir_series_colour(int index)
{
    static const guint32 colours[] = {0x3d8ef0, 0xf08a24, 0x2fb872, 0xe5484d,
                                      0xb36ae2, 0x1fb5c4, 0xd4b106, 0xe668b3};
    return colours[index % G_N_ELEMENTS(colours)];
}

double nadir_round_step(double maximum)
{
    double power = pow(10, floor(log10(maximum)));
    if (maximum >= 5 * power)
        return power * 5;
    if (maximum >= 2 * power)
        return power * 2;
    return power;
}
