#include "ui/controls/drawing.h"

guint32 nadir_rgb_from_rgba(GdkRGBA colour)
{
    return (guint32)(lroundf(255 * colour.red) << 16 | lroundf(255 * colour.green) << 8 |
                     lroundf(255 * colour.blue));
}

GdkRGBA nadir_rgba_from_rgb(guint32 rgb)
{
    return (GdkRGBA){.red = (float)(rgb >> 16) / 255,
                     .green = (float)(rgb >> 8 & 255) / 255,
                     .blue = (float)(rgb & 255) / 255,
                     .alpha = 1};
}

guint32 nadir_channel_colour(int channel)
{
    static const guint32 colours[] = {0xe5484d, 0x2fb872, 0x3d8ef0};
    return colours[channel];
}

static guint32 text_colour_of(GtkWidget *widget)
{
    GdkRGBA ink;
    gtk_style_context_get_color(gtk_widget_get_style_context(widget), &ink);
    return nadir_rgb_from_rgba(ink);
}

void nadir_set_widget_colour(cairo_t *cairo, GtkWidget *widget, double alpha)
{
    nadir_set_rgb(cairo, text_colour_of(widget), alpha);
}

guint32 nadir_outline_colour(guint index)
{
    static const guint32 colours[] = {0xffe14d, 0x4de1ff, 0xff7ad9, 0xff9f40, 0xb4ff5c};
    return colours[index % G_N_ELEMENTS(colours)];
}

NadirPen nadir_pen_for_widget(cairo_t *cairo, GtkWidget *widget)
{
    PangoLayout *layout = gtk_widget_create_pango_layout(widget, NULL);
    g_autoptr(PangoAttrList) attributes = pango_attr_list_new();
    pango_attr_list_insert(attributes, pango_attr_scale_new(0.8));
    pango_layout_set_attributes(layout, attributes);
    return nadir_pen_new(cairo, layout, text_colour_of(widget));
}

double nadir_draw_text(cairo_t *cairo, GtkWidget *widget, const char *text, double x, double y,
                       double x_align, double y_align)
{
    g_auto(NadirPen) pen = nadir_pen_for_widget(cairo, widget);
    return nadir_pen_write(&pen, text, x, y, x_align, y_align);
}

double nadir_text_width(GtkWidget *widget, const char *text)
{
    g_auto(NadirPen) pen = nadir_pen_for_widget(NULL, widget);
    return nadir_pen_measure(&pen, text);
}

static void draw_swatch(GtkDrawingArea *area, cairo_t *cairo, int width, int height, gpointer rgb)
{
    cairo_rectangle(cairo, 0.5, 0.5, width - 1, height - 1);
    nadir_set_rgb(cairo, GPOINTER_TO_UINT(rgb), 1);
    cairo_fill_preserve(cairo);
    nadir_set_widget_colour(cairo, GTK_WIDGET(area), 0.35);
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
