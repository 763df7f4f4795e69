#include "ui/controls/drawing.h"

void nadir_set_rgb(cairo_t *cairo, guint32 rgb, double alpha)
{
    cairo_set_source_rgba(cairo, (rgb >> 16 & 255) / 255.0, (rgb >> 8 & 255) / 255.0,
                          (rgb & 255) / 255.0, alpha);
}

void nadir_set_ink(cairo_t *cairo, GtkWidget *widget, double alpha)
{
    GdkRGBA ink;
    gtk_style_context_get_color(gtk_widget_get_style_context(widget), &ink);
    cairo_set_source_rgba(cairo, ink.red, ink.green, ink.blue, ink.alpha * alpha);
}

guint32 nadir_set_colour(guint index)
{
    static const guint32 colours[] = {0xffe14d, 0x4de1ff, 0xff7ad9, 0xff9f40, 0xb4ff5c};
    return colours[index % G_N_ELEMENTS(colours)];
}

guint32 nadir_series_colour(int index)
{
    static const guint32 colours[] = {0x3d8ef0, 0xf08a24, 0x2fb872, 0xe5484d,
                                      0xb36ae2, 0x1fb5c4, 0xd4b106, 0xe668b3};
    return colours[index % G_N_ELEMENTS(colours)];
}

static PangoLayout *new_layout(GtkWidget *widget, const char *text, int *width, int *height)
{
    PangoLayout *layout = gtk_widget_create_pango_layout(widget, text);
    g_autoptr(PangoAttrList) attributes = pango_attr_list_new();
    pango_attr_list_insert(attributes, pango_attr_scale_new(0.8));
    pango_layout_set_attributes(layout, attributes);
    pango_layout_get_pixel_size(layout, width, height);
    return layout;
}

double nadir_draw_text(cairo_t *cairo, GtkWidget *widget, const char *text, double x, double y,
                       double across, double down)
{
    int width, height;
    g_autoptr(PangoLayout) layout = new_layout(widget, text, &width, &height);
    cairo_move_to(cairo, round(x - across * width), round(y - down * height));
    pango_cairo_show_layout(cairo, layout);
    cairo_new_path(cairo);
    return width;
}

double nadir_text_width(GtkWidget *widget, const char *text)
{
    int width, height;
    g_object_unref(new_layout(widget, text, &width, &height));
    return width;
}

double nadir_round_step(double most)
{
    double power = pow(10, floor(log10(most)));
    return power * (most >= 5 * power ? 5 : 1 + (most >= 2 * power));
}

void nadir_draw_colour_bar(cairo_t *cairo, GtkWidget *widget, const NadirPaint *paint, double width)
{
    const double height = 14, low = paint->stretch.low[0], high = paint->stretch.high[0];
    cairo_save(cairo);
    for (int x = 0; x < (int)width; x++) {
        const uint8_t *rgba = paint->palette.rgba[(int)(x / width * NADIR_PALETTE_SIZE)];
        nadir_set_rgb(cairo, rgba[0] << 16 | rgba[1] << 8 | rgba[2], 1);
        cairo_rectangle(cairo, x, 0, 1, height);
        cairo_fill(cairo);
    }
    cairo_restore(cairo);

    double step = nadir_round_step(fabs(high - low) / 2.2), first = ceil(fmin(low, high) / step);
    for (int i = 0; i < 8 && (first + i) * step <= fmax(low, high); i++) {
        double value = (first + i) * step, x = (value - low) / (high - low) * (width - 1);
        double half = nadir_text_width(widget, nadir_figure(value).text) / 2;
        cairo_rectangle(cairo, round(x), height, 1, 3);
        cairo_fill(cairo);
        nadir_draw_text(cairo, widget, nadir_figure(value).text, CLAMP(x, half, width - half),
                        height + 4, 0.5, 0);
    }
}

static void draw_swatch(GtkDrawingArea *area, cairo_t *cairo, int width, int height, gpointer rgb)
{
    cairo_rectangle(cairo, 0.5, 0.5, width - 1, height - 1);
    nadir_set_rgb(cairo, GPOINTER_TO_UINT(rgb), 1);
    cairo_fill_preserve(cairo);
    nadir_set_ink(cairo, GTK_WIDGET(area), 0.35);
    cairo_set_line_width(cairo, 1);
    cairo_stroke(cairo);
}

GtkWidget *nadir_swatch_new(guint32 rgb)
{
    GtkWidget *swatch =
        g_object_new(GTK_TYPE_DRAWING_AREA, "content-width", 14, "content-height", 14, "valign",
                     GTK_ALIGN_CENTER, "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(swatch), draw_swatch, GUINT_TO_POINTER(rgb),
                                   NULL);
    return swatch;
}
